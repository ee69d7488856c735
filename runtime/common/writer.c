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
