#include "runtime/kernel/data/string.h"

typedef uint64_t __attribute__((may_alias)) word;

/* The length and the text are taken together. This is the word that holds the NUL. */
static uint32_t last_word(const struct spile_string *string)
{
	return (sizeof(*string) + string->length) / sizeof(word);
}

/* The bits of that word that come before the NUL. */
static uint64_t last_mask(const struct spile_string *string)
{
	return (1ULL << (sizeof(*string) + string->length) % sizeof(word) * 8) - 1;
}

void spile_string_copy(struct spile_string *to, const struct spile_string *from)
{
	const uint32_t last = last_word(from);

	for (uint32_t i = 0; i <= last; i++)
		((word *)to)[i] = ((const word *)from)[i];
}

bool spile_string_equal(const struct spile_string *a, const struct spile_string *b)
{
	const word *left = (const word *)a, *right = (const word *)b;
	const uint32_t last = last_word(a);

	/* Strings of different lengths differ in their first word. */
	for (uint32_t i = 0; i < last; i++)
		if (left[i] != right[i])
			return false;
	return !((left[last] ^ right[last]) & last_mask(a));
}

uint64_t spile_string_hash(const struct spile_string *string, uint64_t hash)
{
	const word *words = (const word *)string;
	const uint32_t last = last_word(string);

	for (uint32_t i = 0; i < last; i++)
		hash = spile_mix(hash, words[i]);
	return spile_mix(hash, words[last] & last_mask(string));
}

int32_t spile_string_compare(const struct spile_string *a, const struct spile_string *b)
{
	const uint8_t *left = (const uint8_t *)a->text, *right = (const uint8_t *)b->text;

	while (*left && *left == *right) {
		left++;
		right++;
	}
	return *left - *right;
}

void spile_append(const struct spile_context *c, struct spile_string *to,
		  const struct spile_string *from)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_write_bytes(&writer, from->text, from->length);
	string_close(to, &writer);
}

void spile_append_number(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, int64_t value)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_format_number(&writer, conversion, value);
	string_close(to, &writer);
}

void spile_append_string(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, const struct spile_string *from)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_format_bytes(&writer, conversion, from->text, from->length);
	string_close(to, &writer);
}

void spile_string_end_at_nul(struct spile_string *string)
{
	string->length = 0;
	while (string->text[string->length])
		string->length++;
}

void spile_string_close_marked(struct spile_string *string, struct spile_writer *writer)
{
	for (char *dot = writer->at; writer->cut && dot > string->text && writer->at - dot < 3;)
		*--dot = '.';
	string_close(string, writer);
}

void spile_write_decimal(struct spile_writer *writer, int64_t value)
{
	spile_format_number(writer, spile_plain_conversion('d', 0), value);
}

void spile_write_hex(struct spile_writer *writer, uint64_t value)
{
	spile_format_number(writer, spile_plain_conversion('p', 0), (int64_t)value);
}
