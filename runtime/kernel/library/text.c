// SPDX-License-Identifier: GPL-2.0-or-later
/* The intrinsics that search, cut, escape and quote strings. */
#include "runtime/kernel/library/string.h"

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time.h>

#define CUT_MARK "\"..."

enum {
	WORK_PER_COMPARISON = 8
};

void spile_substring(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text, int64_t start, int64_t length)
{
	if (start < 0 || start >= text->length || length < 0)
		spile_string_end_at(result, 0);
	else
		string_set(result, text->text + start, min_t(s64, length, text->length - start));
}

int64_t spile_byte_at(struct spile_context *c, const struct spile_string *text, int64_t position)
{
	if ((u64)position < text->length)
		return (s8)text->text[position];
	spile_fail(c, "Position out of bounds");
	return 0;
}

/* Does as strstr(), and charges the hit for its comparisons. */
static const char *find(struct spile_context *c, const char *text,
			const struct spile_string *wanted)
{
	for (; wanted->length && (text = strchr(text, wanted->text[0])); text++) {
		u32 same = 1;

		while (same < wanted->length && text[same] == wanted->text[same])
			same++;
		spile_charge(c, WORK_PER_COMPARISON * (same + 2));
		if (same == wanted->length)
			break;
	}
	return text;
}

int64_t spile_position_of(struct spile_context *c, const struct spile_string *text,
			  const struct spile_string *wanted)
{
	const char *found = find(c, text->text, wanted);

	return found ? found - text->text : -1;
}

void spile_replace(struct spile_context *c, struct spile_string *result,
		   const struct spile_string *text, const struct spile_string *wanted,
		   const struct spile_string *replacement)
{
	struct spile_writer writer = string_open(c, result, 0);
	const char *rest = text->text;

	for (const char *found; wanted->length && (found = find(c, rest, wanted));
	     rest = found + wanted->length) {
		spile_write_bytes(&writer, rest, found - rest);
		spile_write_bytes(&writer, replacement->text, replacement->length);
	}
	spile_write_text(&writer, rest);
	string_close(result, &writer);
}

void spile_next_token(struct spile_context *c, struct spile_string *result,
		      const struct spile_string *text, const struct spile_string *delimiters)
{
	const char *token;

	if (text->length) {
		spile_string_copy(c->tokens, text);
		c->tokens_done = 0;
	}
	token = c->tokens->text + c->tokens_done;
	token += strspn(token, delimiters->text);
	string_set(result, token, strcspn(token, delimiters->text));
	spile_charge(c, WORK_PER_COMPARISON * (delimiters->length + 2) *
				(token + result->length - c->tokens->text - c->tokens_done));
	c->tokens_done =
		min_t(u32, token - c->tokens->text + result->length + 1, c->tokens->length);
}

int64_t spile_parse_number(struct spile_context *c, const struct spile_string *text, int64_t base)
{
	return simple_strtoll(text->text, NULL, base);
}

/* Writes a text with C's escapes, and stops before the first escape that does not fit whole. */
static void write_escaped_text(struct spile_writer *writer, const struct spile_string *text)
{
	for (u32 at = 0; at < text->length && !writer->cut;) {
		char *const whole = writer->at;

		at += spile_write_escaped_character(writer, text->text + at, text->length - at);
		if (writer->cut)
			writer->at = whole;
	}
}

void spile_escape(struct spile_context *c, struct spile_string *result,
		  const struct spile_string *text, int64_t most, int64_t quoted)
{
	const u32 marks = quoted ? strlen("\"" CUT_MARK) : 0;
	const u32 room =
		most > 0 ? min_t(s64, max_t(s64, most, marks), c->string_room) : c->string_room;
	struct spile_writer writer = { result->text, result->text + room, false };

	if (quoted)
		spile_write_char(&writer, '"');
	write_escaped_text(&writer, text);
	if (quoted && !writer.cut)
		spile_write_char(&writer, '"');
	if (quoted && writer.cut && room >= marks) {
		writer = (struct spile_writer){ result->text + 1, writer.end - strlen(CUT_MARK),
						false };
		write_escaped_text(&writer, text);
		writer.end += strlen(CUT_MARK);
		spile_write_text(&writer, CUT_MARK);
	}
	string_close(result, &writer);
}

void spile_date_text(struct spile_context *c, struct spile_string *result, int64_t seconds)
{
	struct tm date;

	spile_string_end_at(result, 0);
	if (seconds != (s32)seconds) {
		spile_fail(c, "Time too far in the %s to be converted",
			   seconds < 0 ? "past" : "future");
		return;
	}
	time64_to_tm(seconds, 0, &date);
	result->length =
		scnprintf(result->text, c->string_room + 1, "%.3s %.3s %2d %02d:%02d:%02d %ld",
			  &"SunMonTueWedThuFriSat"[3 * date.tm_wday],
			  &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * date.tm_mon], date.tm_mday,
			  date.tm_hour, date.tm_min, date.tm_sec, date.tm_year + 1900);
}

void spile_printable(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_printable(&writer, text->text, text->length);
	string_close(result, &writer);
}

/*
 * A field that does not fit is cut inside its quotes, so that the fields after it stay in their
 * columns.
 */
void spile_csv_field(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text)
{
	const char first = text->text[strspn(text->text, " ")];
	const bool is_formula = first && strchr("=+-@\t\r", first),
		   is_quoted = strpbrk(text->text, ",;\"\r\n\t");
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_text(&writer, is_quoted ? "\"" : "");
	spile_write_text(&writer, is_formula ? "'" : "");
	for (u32 at = 0, code; at < text->length;) {
		const u32 size =
			spile_decode_character(text->text + at, text->length - at, &code) ?: 1;
		const bool is_doubled = text->text[at] == '"';

		if (writer.end - writer.at < size + is_doubled + is_quoted)
			break;
		spile_write_repeated(&writer, '"', is_doubled);
		spile_write_bytes(&writer, text->text + at, size);
		at += size;
	}
	spile_write_text(&writer, is_quoted ? "\"" : "");
	string_close(result, &writer);
}

enum quoting {
	QUOTING_JSON,
	QUOTING_PROMETHEUS,
};

static void write_json_escape(struct spile_writer *writer, u32 code)
{
	struct spile_conversion four_digits = spile_plain_conversion('x', 0);

	four_digits.precision = 4;
	spile_write_text(writer, "\\u");
	spile_format_number(writer, four_digits, code);
}

/*
 * Writes one character, and returns how many bytes of input it used. A byte that the format has no
 * escape for is written as printable() shows it, with that backslash escaped in turn.
 */
static u32 write_quoted_character(struct spile_writer *writer, const char *bytes, u32 room,
				  enum quoting quoting)
{
	u32 code;
	const u32 size = spile_decode_character(bytes, room, &code);

	if (size && spile_character_is_inert(code)) {
		spile_write_repeated(writer, '\\', code == '"' || code == '\\');
		spile_write_bytes(writer, bytes, size);
		return size;
	}
	if (size && quoting == QUOTING_JSON) {
		if (code > 0xffff)
			write_json_escape(writer, 0xd800 + ((code - 0x10000) >> 10));
		write_json_escape(writer, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
		return size;
	}
	spile_write_repeated(writer, '\\', *bytes != '\n');
	spile_write_escaped(writer, *bytes);
	return 1;
}

/* A text that is too long is cut between characters, and keeps its quotes. */
static void quote(struct spile_context *c, struct spile_string *result,
		  const struct spile_string *text, enum quoting quoting)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_char(&writer, '"');
	for (u32 at = 0; at < text->length && !writer.cut;) {
		char *const whole = writer.at;

		at += write_quoted_character(&writer, text->text + at, text->length - at, quoting);
		if (writer.at == writer.end) {
			writer.at = whole;
			break;
		}
	}
	spile_write_char(&writer, '"');
	string_close(result, &writer);
}

void spile_json_string(struct spile_context *c, struct spile_string *result,
		       const struct spile_string *text)
{
	quote(c, result, text, QUOTING_JSON);
}

void spile_prometheus_string(struct spile_context *c, struct spile_string *result,
			     const struct spile_string *text)
{
	quote(c, result, text, QUOTING_PROMETHEUS);
}
