// SPDX-License-Identifier: GPL-2.0-or-later
/* Compares the software doubles with the processor's and the C library's, on seeded values. */
#include "runtime/common/soft_float.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint64_t checks, failures;

static double value_of(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static void judge(bool agrees, const char *what, uint64_t a, uint64_t b)
{
	checks++;
	if (!agrees && failures++ < 20)
		printf("%s differs on %a and %a\n", what, value_of(a), value_of(b));
}

static bool same(uint64_t bits, double wanted)
{
	return isnan(wanted) ?
		       isnan(value_of(bits)) :
		       value_of(bits) == wanted && !signbit(value_of(bits)) == !signbit(wanted);
}

/* Few digits make ties, and the extreme exponents make the special values. */
static uint64_t pick(GRand *source)
{
	static const uint64_t fields[] = { 0,	 1,    2,    1020, 1022, 1023, 1024,
					   1030, 1075, 1085, 1086, 2046, 2047 };
	const uint64_t bits = (uint64_t)g_rand_int(source) << 32 | g_rand_int(source);

	if (g_rand_boolean(source))
		return bits;
	return (bits & ~SPILE_FLOAT_INFINITY & ~0ULL << g_rand_int_range(source, 0, 54)) |
	       fields[g_rand_int_range(source, 0, G_N_ELEMENTS(fields))] << 52;
}

static void check_text(uint64_t a, uint32_t decimals)
{
	char text[512] = "", wanted[512];
	struct spile_writer writer = { text, text + sizeof(text) - 1, false };
	uint64_t parsed;

	spile_float_write(&writer, a, decimals);
	snprintf(wanted, sizeof(wanted), "%.*f", (int)decimals, value_of(a));
	judge(!strcmp(text, wanted), "writing", a, 0);
	snprintf(wanted, sizeof(wanted), "%.17g", value_of(a));
	judge(spile_float_parse(wanted, &parsed) && parsed == a, "parsing", a, 0);
}

int main(void)
{
	double (*const rounders[])(double) = { rint, trunc, floor, ceil, round };
	g_autoptr(GRand) source = g_rand_new_with_seed(1);

	for (uint32_t i = 0; i < 200000; i++) {
		const uint64_t a = pick(source), b = pick(source);
		const double x = value_of(a), y = value_of(b), whole = rounders[i % 5](x);
		float single;

		memcpy(&single, &a, sizeof(single));
		judge(same(spile_float_add(a, b), x + y), "+", a, b);
		judge(same(spile_float_multiply(a, b), x * y), "*", a, b);
		judge(same(spile_float_divide(a, b), x / y), "/", a, b);
		judge(same(spile_float_remainder(a, b), (double)remainderl(x, y)), "remainder", a,
		      b);
		judge(same(spile_float_root(a), sqrt(x)), "root", a, 0);
		judge(same(spile_float_from_integer((int64_t)a), (double)(int64_t)a),
		      "from integer", a, 0);
		judge(same(spile_float_from_single((uint32_t)a), single), "from single", a, 0);
		judge(same(spile_float_from_single(spile_float_to_single(a)), (float)x),
		      "to single", a, 0);
		/* This one is within a float's range, and often halfway between two. */
		const uint64_t near = spile_float_from_single((uint32_t)a) ^ (b & 0x30000001);

		judge(same(spile_float_from_single(spile_float_to_single(near)),
			   (float)value_of(near)),
		      "to single", near, 0);
		judge(spile_float_to_integer(a, i % 5) ==
			      (fabs(whole) < 0x1p63 ? (int64_t)whole : INT64_MIN),
		      "to integer", a, 0);
		if (isfinite(x) && i % 4 == 0)
			check_text(a, i % 61);
	}
	printf("%" PRIu64 " checks, %" PRIu64 " differ\n", checks, failures);
	return failures != 0;
}
