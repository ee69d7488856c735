// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions that compilers split, clone, move or leave by odd ways. */
#include "counted.h"

/* gcc splits this after its test, and then inlines the part back. */
int called_split_and_joined(int n)
{
	COUNT(called_split_and_joined);
	if (n < 0)
		return 0;
	sink(n);
	sink(n + 1);
	sink(n + 2);
	return opaque(n);
}

#define LONG_BODY(n)                                     \
	for (int i = 0; i < (n); i++) {                  \
		sink(opaque(i) * 3 + opaque((n) ^ i));   \
		sink(opaque(i + 1) * 5 - opaque(i * i)); \
		sink(opaque(i + 2) * 7 + opaque(i / 3)); \
		sink(opaque(i + 3) * 9 - opaque(i % 5)); \
	}

/* The test is inlined into callers, which then call the part, as the function itself does. */
int split_and_shared(int n)
{
	COUNT(split_and_shared);
	if (__builtin_expect(n % 3 != 0, 1))
		return 1;
	LONG_BODY(n)
	return n;
}

/* Only the part has a symbol. */
static int split_and_private(int n)
{
	COUNT(split_and_private);
	if (__builtin_expect(n % 4 != 0, 1))
		return 2;
	LONG_BODY(n)
	return opaque(n);
}

int split_across_files(int n)
{
	COUNT(split_across_files);
	if (__builtin_expect(n % 2, 1))
		return 3;
	LONG_BODY(n)
	return -n;
}

static NEVER_INLINED int called_with_constants(int n, int mode)
{
	COUNT(called_with_constants);
	for (int i = 0; i < n; i++)
		sink(mode == 1 ? i * 3 : mode == 2 ? opaque(i) : i / mode);
	return mode;
}

struct pair {
	int left, right, unused[4];
};

static NEVER_INLINED int called_with_members(const struct pair *pair, int unused)
{
	COUNT(called_with_members);
	(void)unused;
	return opaque(pair->left) + pair->right;
}

NEVER_INLINED int called_with_cold_part(int n)
{
	COUNT(called_with_cold_part);
	if (n % 5 == 0) {
		complain(n);
		complain(n + 1);
		return opaque(n) + 7;
	}
	return n + 1;
}

NEVER_INLINED int called_by_jump(int n)
{
	COUNT(called_by_jump);
	return n * 3;
}

NEVER_INLINED int called_and_jumps(int n)
{
	COUNT(called_and_jumps);
	return n % 2 ? called_by_jump(n + 1) : opaque(n);
}

NEVER_INLINED int called_with_table(int n)
{
	COUNT(called_with_table);
	switch (n % 7) {
	case 0:
		return opaque(1) + 1;
	case 1:
		return n * 9;
	case 2:
		sink(n);
		return 4;
	case 3:
		return opaque(n) - n;
	case 4:
		return called_by_jump(n);
	case 5:
		sink(-n);
		return opaque(5) * 3;
	default:
		return 0;
	}
}

NEVER_INLINED int called_odd(int n);

NEVER_INLINED int called_even(int n)
{
	COUNT(called_even);
	return n ? called_odd(n - 1) : 1;
}

NEVER_INLINED int called_odd(int n)
{
	COUNT(called_odd);
	return n ? called_even(n - 1) : 0;
}

NEVER_INLINED void called_recursively(int n)
{
	COUNT(called_recursively);
	if (n > 0) {
		called_recursively(n - 1);
		called_recursively(n - 2);
	}
	sink(n);
}

/* Compilers inline this into itself. The sink() keeps either call from becoming a loop. */
static int recursive(int n)
{
	COUNT(recursive);
	if (n < 2)
		return n;

	const int sum = recursive(n - 1) + recursive(n - 2);

	sink(sum);
	return sum;
}

/* Its first instruction is the head of its loop, so its caller counts for it. */
NEVER_INLINED void called_to_loop(volatile int *left)
{
	do
		--*left;
	while (*left > 0);
}

NEVER_INLINED int called_to_loop_two_ways(volatile int *left)
{
	for (;;) {
		if (--*left % 2)
			continue;
		if (left[1]++ > 5)
			return *left;
	}
}

NEVER_INLINED int called_by_two_names(int n)
{
	COUNT(called_by_two_names);
	return n + 2;
}

int second_name(int n) __attribute__((alias("called_by_two_names")));

/* inlined.c has another function of this name, and both add to one counter. */
static NEVER_INLINED int called_in_two_files(int n)
{
	COUNT(called_in_two_files);
	return opaque(n) + 11;
}

NEVER_INLINED void called_to_do_nothing(void)
{
	COUNT(called_to_do_nothing);
}

NEVER_INLINED int called_with_marks(int n)
{
	COUNT(called_with_marks);
	MARK(plain, n);
	if (n % 3) {
		sink(n);
		MARK(in_two_branches, 1);
	} else {
		sink(-n);
		MARK(in_two_branches, 1);
	}
	for (int i = 0; i < 3; i++)
		MARK(in_loop, i);
	return n;
}

NEVER_INLINED int called_to_call_out(int n)
{
	COUNT(called_to_call_out);
	if (n % 2)
		return THROUGH_PLT(getppid, ());
	return THROUGH_PLT(getpgrp, ()) > 0;
}

int across_files(int n)
{
	COUNT(across_files);
	return opaque(n) + 1;
}

int (*volatile pointers[])(int) = { called_split_and_joined, split_and_shared, second_name };

int run_calls(int rounds)
{
	int sum = 0;

	for (int i = 0; i < rounds; i++) {
		const struct pair pair = { .left = i, .right = opaque(i) };
		volatile int left[2] = { i + 3 };

		sum += pointers[0](i - 2) + pointers[1](i) + pointers[2](i);
		sum += split_and_shared(opaque(i)) + split_and_shared(opaque(i + 1));
		sum += split_and_private(opaque(i)) + split_and_private(opaque(i + 2));
		sum += split_and_private(opaque(2 * i));
		sum += called_with_constants(i, 1) + called_with_constants(i, 2);
		sum += called_with_members(&pair, i) + called_with_cold_part(i);
		sum += called_and_jumps(i) + called_with_table(i) + called_even(i);
		sum += recursive(i % 5) + called_by_two_names(i) + called_in_two_files(i);
		sum += called_with_marks(i) + called_to_call_out(i) + in_header(i);
		called_recursively(i % 4);
		called_to_do_nothing();
		COUNT(called_to_loop);
		called_to_loop(left);
		COUNT(called_to_loop_two_ways);
		sum += called_to_loop_two_ways(left);
	}
	return sum;
}
