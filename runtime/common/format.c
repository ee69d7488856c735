// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/format.h"

static const char lower_digits[] = "0123456789abcdef";
static const char upper_digits[] = "0123456789ABCDEF";

static void pad_before(struct spile_writer *writer, struct spile_conversion conversion,
		       int32_t length)
{
	if (!(conversion.flags & SPILE_FORMAT_LEFT) && conversion.width > length)
		spile_write_repeated(writer, ' ', conversion.width - length);
}

static void pad_after(struct spile_writer *writer, struct spile_conversion conversion,
		      int32_t length)
{
	if (conversion.flags & SPILE_FORMAT_LEFT)
		spile_write_repeated(writer, ' ', conversion.width - length);
}

static void write_padded(struct spile_writer *writer, struct spile_conversion conversion,
			 const char *bytes, uint32_t length)
{
	pad_before(writer, conversion, (int32_t)length);
	spile_write_bytes(writer, bytes, length);
	pad_after(writer, conversion, (int32_t)length);
}

/* Fills a buffer backwards from `end`, and returns the first digit. */
static char *put_digits(char *end, uint64_t value, uint16_t letter)
{
	const char *digits = letter == 'X' ? upper_digits : lower_digits;
	const uint32_t bits = letter == 'o' ? 3 : 4;

	if (letter == 'd' || letter == 'i' || letter == 'u') {
		do
			*--end = (char)('0' + value % 10);
		while (value /= 10);
		return end;
	}
	do
		*--end = digits[value & ((1U << bits) - 1)];
	while (value >>= bits);
	return end;
}

static const char *prefix_for(struct spile_conversion conversion, int64_t value)
{
	const bool alternate = conversion.flags & SPILE_FORMAT_ALTERNATE;

	switch (conversion.letter) {
	case 'd':
	case 'i':
		if (value < 0)
			return "-";
		if (conversion.flags & SPILE_FORMAT_PLUS)
			return "+";
		return conversion.flags & SPILE_FORMAT_SPACE ? " " : "";
	case 'p':
		return "0x";
	case 'x':
		return alternate ? "0x" : "";
	case 'X':
		return alternate ? "0X" : "";
	case 'o':
		return alternate ? "0" : "";
	default:
		return "";
	}
}

static void format_integer(struct spile_writer *writer, struct spile_conversion conversion,
			   int64_t value)
{
	char buffer[24];
	char *const end = buffer + sizeof(buffer);
	const char *prefix = prefix_for(conversion, value);
	const uint64_t magnitude = prefix[0] == '-' ? -(uint64_t)value : (uint64_t)value;
	const char *digits = put_digits(end, magnitude, conversion.letter);
	const int32_t digit_count = (int32_t)(end - digits);
	const int32_t bare_length = digit_count + (prefix[0] ? 1 + !!prefix[1] : 0);
	int32_t zeros = conversion.precision > digit_count ? conversion.precision - digit_count : 0;

	if (conversion.flags & SPILE_FORMAT_ZEROS && conversion.width > bare_length + zeros)
		zeros = conversion.width - bare_length;
	pad_before(writer, conversion, bare_length + zeros);
	spile_write_text(writer, prefix);
	if (zeros)
		spile_write_repeated(writer, '0', zeros);
	spile_write_bytes(writer, digits, (uint32_t)digit_count);
	pad_after(writer, conversion, bare_length + zeros);
}

static void format_character(struct spile_writer *writer, struct spile_conversion conversion,
			     char character)
{
	char buffer[4] = { 0 };
	struct spile_writer text = { buffer, buffer + sizeof(buffer), false };

	if (conversion.flags & SPILE_FORMAT_ALTERNATE && character == '\'')
		spile_write_text(&text, "\\'");
	else if (conversion.flags & SPILE_FORMAT_ALTERNATE && character != '"')
		spile_write_escaped(&text, (uint8_t)character);
	else
		spile_write_char(&text, character);
	write_padded(writer, conversion, buffer, (uint32_t)(text.at - buffer));
}

static bool is_integer_size(int32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/*
 * %b writes the value's low bytes, and pads them to the width with NULs. Their number is the
 * precision or else the width, if that is 1, 2, 4 or 8. It takes the machine to be little-endian.
 */
static void format_binary(struct spile_writer *writer, struct spile_conversion conversion,
			  int64_t value)
{
	const int32_t size = is_integer_size(conversion.precision) ? conversion.precision :
			     is_integer_size(conversion.width)	   ? conversion.width :
								     (int32_t)sizeof(value);
	const bool pads_after = conversion.flags & SPILE_FORMAT_LEFT;

	spile_write_repeated(writer, '\0', pads_after ? 0 : conversion.width - size);
	spile_write_bytes(writer, (const char *)&value, (uint32_t)size);
	spile_write_repeated(writer, '\0', pads_after ? conversion.width - size : 0);
}

void spile_format_number(struct spile_writer *writer, struct spile_conversion conversion,
			 int64_t value)
{
	if (conversion.letter == 'c')
		format_character(writer, conversion, (char)value);
	else if (conversion.letter == 'b')
		format_binary(writer, conversion, value);
	else
		format_integer(writer, conversion, value);
}

static void write_hex_dump(struct spile_writer *writer, struct spile_conversion conversion,
			   const char *bytes, uint32_t length)
{
	pad_before(writer, conversion, (int32_t)length * 2);
	for (uint32_t i = 0; i < length; i++) {
		spile_write_char(writer, lower_digits[(uint8_t)bytes[i] >> 4]);
		spile_write_char(writer, lower_digits[bytes[i] & 15]);
	}
	pad_after(writer, conversion, (int32_t)length * 2);
}

void spile_format_bytes(struct spile_writer *writer, struct spile_conversion conversion,
			const char *bytes, uint32_t length)
{
	if (conversion.letter == 's' && conversion.precision >= 0 &&
	    length > (uint32_t)conversion.precision)
		length = (uint32_t)conversion.precision;
	if (conversion.letter == 'M')
		write_hex_dump(writer, conversion, bytes, length);
	else
		write_padded(writer, conversion, bytes, length);
	/* In SystemTap, the flag 0 asks for a NUL after the text. */
	if (conversion.flags & SPILE_FORMAT_ZEROS)
		spile_write_char(writer, '\0');
}
