// SPDX-License-Identifier: GPL-2.0-or-later
/* Doubles from decimal text, and to it. */
#include "runtime/common/soft_float.h"

enum {
	LARGEST_STEP = 27, /* the highest power of five that fits 64 bits */
	BEYOND_ANY_EXPONENT = 100000,
	MOST_DECIMALS = 60,
	/* This many words hold the largest double times ten to the MOST_DECIMALS. */
	BIG_WORDS = 40,
	BILLION = 1000000000,
};

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

/* Skips a sign, and returns whether it was a minus. */
static bool take_sign(const char **text)
{
	return (**text == '+' || **text == '-') && *(*text)++ == '-';
}

static struct spile_float scale_by_tens(struct spile_float number, int32_t tens)
{
	while (number.digits && tens && number.exponent > -2000 && number.exponent < 2000) {
		const int32_t step = tens > LARGEST_STEP  ? LARGEST_STEP :
				     tens < -LARGEST_STEP ? -LARGEST_STEP :
							    tens,
			      size = step < 0 ? -step : step;
		uint64_t fives = 1;

		for (int32_t i = 0; i < size; i++)
			fives *= 5;

		const struct spile_float factor = spile_float_normalize(fives, size, false);

		number = step < 0 ? spile_float_quotient(number, factor) :
				    spile_float_product(number, factor);
		tens -= step;
	}
	return number;
}

bool spile_float_parse(const char *text, uint64_t *bits)
{
	const bool is_negative = take_sign(&text);
	bool has_digits = false, is_past_point = false, has_more = false;
	uint64_t digits = 0;
	int32_t tens = 0, exponent = 0;

	for (; is_digit(*text) || (*text == '.' && !is_past_point); text++) {
		if (*text == '.') {
			is_past_point = true;
		} else if (digits < (uint64_t)BILLION * BILLION) {
			digits = digits * 10 + (uint64_t)(*text - '0');
			tens -= is_past_point;
		} else {
			has_more |= *text != '0';
			tens += !is_past_point;
		}
		has_digits |= *text != '.';
	}
	if (*text == 'e' || *text == 'E') {
		text++;

		const bool shrinks = take_sign(&text);

		for (has_digits &= is_digit(*text); is_digit(*text); text++)
			exponent = exponent < BEYOND_ANY_EXPONENT ? exponent * 10 + *text - '0' :
								    exponent;
		tens += shrinks ? -exponent : exponent;
	}
	*bits = spile_float_pack(scale_by_tens(
		spile_float_normalize((unsigned __int128)digits << 1 | has_more, -1, is_negative),
		tens));
	return has_digits && !*text;
}

/* A large unsigned integer, with its least significant word first. */
struct big {
	uint32_t words[BIG_WORDS];
};

static void multiply_and_add(struct big *number, uint32_t factor, uint64_t carry)
{
	for (uint32_t i = 0; i < BIG_WORDS; i++, carry >>= 32) {
		carry += (uint64_t)number->words[i] * factor;
		number->words[i] = (uint32_t)carry;
	}
}

/* Returns the remainder. */
static uint32_t divide(struct big *number, uint32_t divisor)
{
	uint64_t rest = 0;

	for (uint32_t i = BIG_WORDS; i--; rest %= divisor) {
		rest = rest << 32 | number->words[i];
		number->words[i] = (uint32_t)(rest / divisor);
	}
	return (uint32_t)rest;
}

/* Multiplies by two to the `twos`, and rounds to a whole number. */
static void scale_by_twos(struct big *number, int32_t twos)
{
	bool is_inexact = false;

	for (int32_t step; twos > 0; twos -= step) {
		step = twos < 31 ? twos : 31;
		multiply_and_add(number, 1U << step, 0);
	}
	for (int32_t step; twos < -1; twos += step) {
		step = twos > -32 ? -twos - 1 : 31;
		is_inexact |= divide(number, 1U << step) != 0;
	}
	if (twos && divide(number, 2))
		multiply_and_add(number, 1, is_inexact || number->words[0] & 1);
}

void spile_float_write(struct spile_writer *writer, uint64_t bits, uint32_t decimals)
{
	const struct spile_float x = spile_float_unpack(bits);
	struct big number = { { (uint32_t)x.digits, (uint32_t)(x.digits >> 32) } };
	uint32_t groups[BIG_WORDS + 2];
	bool has_begun = false;

	if (x.is_negative && !spile_float_is_nan(bits))
		spile_write_char(writer, '-');
	if (!spile_float_is_finite(bits)) {
		spile_write_text(writer, spile_float_is_nan(bits) ? "nan" : "inf");
		return;
	}
	decimals = decimals < MOST_DECIMALS ? decimals : MOST_DECIMALS;
	for (uint32_t i = 0; i < decimals; i++)
		multiply_and_add(&number, 10, 0);
	scale_by_twos(&number, x.exponent);
	for (uint32_t i = 0; i < BIG_WORDS + 2; i++)
		groups[i] = divide(&number, BILLION);
	for (uint32_t place = 9 * (BIG_WORDS + 2), unit = 1; place--;) {
		unit = unit == 1 ? BILLION / 10 : unit / 10;

		const uint32_t digit = groups[place / 9] / unit % 10;

		has_begun |= digit || place == decimals;
		if (has_begun)
			spile_write_char(writer, (char)('0' + digit));
		if (decimals && place == decimals)
			spile_write_char(writer, '.');
	}
}
