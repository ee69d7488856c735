#include "runtime/common/writer.h"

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

void spile_escaper_flush(struct spile_escaper *escaper, struct spile_writer *writer)
{
	for (uint32_t i = 0; i < escaper->count; i++)
		spile_write_escaped(writer, escaper->held[i]);
	escaper->count = 0;
}

static void write_character_code(struct spile_escaper *escaper, struct spile_writer *writer)
{
	uint32_t code = escaper->held[0] & (0x7fU >> escaper->count);

	for (uint32_t i = 1; i < escaper->count; i++)
		code = code << 6 | (escaper->held[i] & 0x3f);
	spile_write_text(writer, code > 0xffff ? "\\U" : "\\u");
	for (int32_t shift = code > 0xffff ? 28 : 12; shift >= 0; shift -= 4)
		spile_write_char(writer, "0123456789ABCDEF"[code >> shift & 15]);
	escaper->count = 0;
}

void spile_escaper_add(struct spile_escaper *escaper, struct spile_writer *writer, uint8_t byte)
{
	if (escaper->count && (byte & 0xc0) == 0x80) {
		const uint32_t length = escaper->held[0] < 0xe0 ? 2 :
					escaper->held[0] < 0xf0 ? 3 :
								  4;

		escaper->held[escaper->count++] = byte;
		if (escaper->count == length)
			write_character_code(escaper, writer);
		return;
	}
	spile_escaper_flush(escaper, writer);
	if (byte >= 0xc2 && byte <= 0xf4)
		escaper->held[escaper->count++] = byte;
	else if (!byte)
		spile_write_text(writer, "\\0");
	else
		spile_write_escaped(writer, byte);
}

/* 0 unless a whole character that is no control starts there. */
static uint32_t printable_length(const uint8_t *bytes, uint32_t room)
{
	const uint32_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	const uint8_t lowest_second = bytes[0] == 0xc2 || bytes[0] == 0xe0 ? 0xa0 :
				      bytes[0] == 0xf0			   ? 0x90 :
									     0x80;

	if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
		return bytes[0] >= ' ' && bytes[0] <= '~';
	if (length > room || bytes[1] < lowest_second)
		return 0;
	for (uint32_t i = 1; i < length; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

void spile_write_printable(struct spile_writer *writer, const char *bytes, uint32_t length)
{
	for (uint32_t at = 0; at < length && !writer->cut;) {
		const uint32_t size = printable_length((const uint8_t *)bytes + at, length - at);

		if (size > (uint64_t)(writer->end - writer->at))
			writer->cut = true;
		else if (size)
			spile_write_bytes(writer, bytes + at, size);
		else
			spile_write_escaped(writer, (uint8_t)bytes[at]);
		at += size ?: 1;
	}
}
