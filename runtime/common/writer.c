// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/writer.h"

/* Returns how many of that many bytes fit, and notes a cut if not all do. */
static uint32_t fit(struct spile_writer *writer, uint32_t length)
{
	if (length <= (uint64_t)(writer->end - writer->at))
		return length;
	writer->cut = true;
	return (uint32_t)(writer->end - writer->at);
}

void spile_write_bytes(struct spile_writer *writer, const char *bytes, uint32_t length)
{
	length = fit(writer, length);
	__builtin_memcpy(writer->at, bytes, length);
	writer->at += length;
}

void spile_write_text(struct spile_writer *writer, const char *text)
{
	while (*text)
		spile_write_char(writer, *text++);
}

void spile_write_repeated(struct spile_writer *writer, char character, int32_t count)
{
	if (count <= 0)
		return;

	const uint32_t length = fit(writer, (uint32_t)count);

	__builtin_memset(writer->at, character, length);
	writer->at += length;
}

void spile_write_escaped(struct spile_writer *writer, uint8_t byte)
{
	if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
		spile_write_char(writer, (char)byte);
		return;
	}
	spile_write_char(writer, '\\');
	if (byte == '"' || byte == '\\') {
		spile_write_char(writer, (char)byte);
	} else if (byte >= '\a' && byte <= '\r') {
		spile_write_char(writer, "abtnvfr"[byte - '\a']);
	} else {
		for (int32_t shift = 6; shift >= 0; shift -= 3)
			spile_write_char(writer, (char)('0' + (byte >> shift & 7)));
	}
}

uint32_t spile_write_escaped_character(struct spile_writer *writer, const char *bytes,
				       uint32_t room)
{
	uint32_t code;
	const uint32_t size = spile_decode_character(bytes, room, &code);

	if (size > 1) {
		spile_write_text(writer, code > 0xffff ? "\\U" : "\\u");
		for (int32_t shift = code > 0xffff ? 28 : 12; shift >= 0; shift -= 4)
			spile_write_char(writer, "0123456789ABCDEF"[code >> shift & 15]);
		return size;
	}
	if (*bytes)
		spile_write_escaped(writer, (uint8_t)*bytes);
	else
		spile_write_text(writer, "\\0");
	return 1;
}

bool spile_character_is_inert(uint32_t code)
{
	static const struct {
		uint16_t first, last;
	} active[] = {
		{ 0x0000, 0x001f }, /* the C0 controls */
		{ 0x007f, 0x009f }, /* DEL and the C1 controls */
		{ 0x061c, 0x061c }, /* the Arabic letter mark */
		{ 0x200e, 0x200f }, /* the left-to-right and right-to-left marks */
		{ 0x2028, 0x202e }, /* line and paragraph separators, embeddings and overrides */
		{ 0x2066, 0x206f }, /* isolates, and the deprecated controls of mirroring */
		{ 0xfdd0, 0xfdef }, /* noncharacters */
	};

	if (code >= ' ' && code <= '~')
		return true;
	for (uint32_t i = 0; i < sizeof(active) / sizeof(*active); i++)
		if (code >= active[i].first && code <= active[i].last)
			return false;
	/* The last two of each plane are noncharacters too. */
	return (code & 0xfffe) != 0xfffe;
}

uint32_t spile_decode_character(const char *bytes, uint32_t room, uint32_t *code)
{
	static const uint32_t lowest_by_size[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t first = (uint8_t)bytes[0];
	const uint32_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;

	*code = first;
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4 || size > room)
		return 0;
	*code &= 0x7fU >> size;
	for (uint32_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}

	const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return *code >= lowest_by_size[size] && *code <= 0x10ffff && !is_surrogate ? size : 0;
}

void spile_write_printable(struct spile_writer *writer, const char *bytes, uint32_t length)
{
	uint32_t at = 0;

	/* Most texts are plain ASCII, which needs no decoding. */
	while (at < length && bytes[at] >= ' ' && bytes[at] <= '~')
		at++;
	if (!writer->cut)
		spile_write_bytes(writer, bytes, at);
	while (at < length && !writer->cut) {
		char *const whole = writer->at;
		uint32_t code;
		const uint32_t size = spile_decode_character(bytes + at, length - at, &code);

		if (size && spile_character_is_inert(code)) {
			spile_write_bytes(writer, bytes + at, size);
			at += size;
		} else {
			spile_write_escaped(writer, (uint8_t)bytes[at++]);
		}
		if (writer->cut)
			writer->at = whole;
	}
}
