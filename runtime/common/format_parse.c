// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits a printf format into literal text and conversions. */
#include "runtime/common/format.h"

static int32_t position_in(const char *set, char character)
{
	for (int32_t i = 0; set[i]; i++)
		if (set[i] == character)
			return i;
	return -1;
}

static const char *parse_amount(const char *at, int16_t *amount)
{
	*amount = SPILE_FORMAT_UNSET;
	if (*at == '*') {
		*amount = SPILE_FORMAT_FROM_ARGUMENT;
		return at + 1;
	}
	for (; *at >= '0' && *at <= '9'; at++)
		*amount = spile_format_clamp(spile_format_clamp(*amount) * 10 + (*at - '0'));
	return at;
}

static const char *parse_conversion(const char *at, struct spile_conversion *conversion)
{
	/* The flags are in the order of enum spile_format_flag. As in SystemTap, a conversion has
	 * at most one, so the 0 of "%#08x" is part of the width. */
	const int32_t flag = position_in("-0+ #", *at);

	if (flag >= 0) {
		conversion->flags = (uint16_t)(1 << flag);
		at++;
	}
	at = parse_amount(at, &conversion->width);
	conversion->precision = SPILE_FORMAT_UNSET;
	if (*at == '.')
		at = parse_amount(at + 1, &conversion->precision);
	if (*at == 'l')
		at++;
	if (position_in("bcdimMopsuxX", *at) < 0)
		return NULL;
	conversion->letter = (uint8_t)*at;
	return at + 1;
}

const char *spile_format_next(const char *format, struct spile_format_piece *piece)
{
	*piece = (struct spile_format_piece){ .text = NULL };
	if (format[0] == '%' && format[1] != '%')
		return parse_conversion(format + 1, &piece->conversion);
	if (format[0] == '%') {
		format++;
		piece->length = 1;
	}
	piece->text = format;
	while (format[piece->length] && format[piece->length] != '%')
		piece->length++;
	return format + piece->length;
}
