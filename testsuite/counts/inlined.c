// SPDX-License-Identifier: GPL-2.0-or-later
/* Inlined functions whose code compilers copy, merge or reorder. */
#include "counted.h"

ALWAYS_INLINED int plain(int n)
{
	COUNT(plain);
	return opaque(n) + 1;
}

ALWAYS_INLINED int inner(int n)
{
	COUNT(inner);
	MARK(inlined, n);
	return n * 5;
}

ALWAYS_INLINED int outer(int n)
{
	COUNT(outer);
	return n % 2 ? inner(n) : inner(opaque(n)) + inner(3);
}

ALWAYS_INLINED void unrolled(int n)
{
	COUNT(unrolled);
	sink(n);
}

ALWAYS_INLINED int partly_unrolled(int n)
{
	COUNT(partly_unrolled);
	return n * n;
}

ALWAYS_INLINED int loop_condition(int n)
{
	COUNT(loop_condition);
	return opaque(n) < 5;
}

ALWAYS_INLINED int empty_loop_condition(volatile int *left)
{
	COUNT(empty_loop_condition);
	return --*left > 0;
}

ALWAYS_INLINED void unswitched(int n, int mode)
{
	COUNT(unswitched);
	if (mode)
		sink(n);
	else
		opaque(-n);
}

ALWAYS_INLINED void threaded(int n)
{
	COUNT(threaded);
	(void)n;
}

ALWAYS_INLINED void in_two_branches(void)
{
	COUNT(in_two_branches);
	sink(0);
}

ALWAYS_INLINED int returns_early(int n)
{
	COUNT(returns_early);
	if (n % 2)
		return 0;
	if (n % 3)
		return opaque(n);
	sink(n);
	return 1;
}

ALWAYS_INLINED int has_loop(int n)
{
	int sum = 0;

	COUNT(has_loop);
	for (int i = 0; i < n; i++)
		sum += opaque(i);
	return sum;
}

ALWAYS_INLINED void with_cold_part(int n)
{
	COUNT(with_cold_part);
	if (n % 3 == 0)
		complain(n);
}

ALWAYS_INLINED void in_cold_part(int n)
{
	COUNT(in_cold_part);
	sink(n);
}

/* These start with a loop, so their callers count for them. */
ALWAYS_INLINED void starts_with_do(volatile int *left)
{
	do
		sink(--*left);
	while (*left > 0);
}

ALWAYS_INLINED void starts_with_while(volatile int *left)
{
	while (*left < 4)
		sink(++*left);
}

ALWAYS_INLINED void starts_with_short_loop(volatile int *left)
{
	for (int i = 0; i < 3; i++)
		*left += i;
}

static NEVER_INLINED int called_in_two_files(int n)
{
	COUNT(called_in_two_files);
	return opaque(n + 1) * 13;
}

NEVER_INLINED int called_with_loops(int n, int mode)
{
	volatile int left = n;
	int sum = 0;

	COUNT(called_with_loops);
	for (int i = 0; i < 3; i++)
		unrolled(i);
#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		sum += partly_unrolled(i);
	for (int i = n; loop_condition(i); i++)
		sink(i);
	while (empty_loop_condition(&left))
		;
	for (int i = 0; i < n; i++)
		unswitched(i, mode);
	return sum;
}

NEVER_INLINED void called_with_branches(int n)
{
	COUNT(called_with_branches);
	if (n > 3)
		sink(1);
	threaded(n);
	if (n > 3)
		sink(2);
	if (opaque(n) % 2) {
		sink(3);
		in_two_branches();
	} else {
		opaque(4);
		in_two_branches();
#ifdef __clang__
		/* clang's DWARF has no trace of calls that it merges, so these are kept apart. */
		asm volatile("");
#endif
	}
	if (n == 2) {
		complain(n);
		in_cold_part(n);
	}
}

NEVER_INLINED void called_with_inner_loops(int n)
{
	volatile int left = n + 2;

	COUNT(called_with_inner_loops);
	COUNT(starts_with_do);
	starts_with_do(&left);
	COUNT(starts_with_while);
	starts_with_while(&left);
	COUNT(starts_with_short_loop);
	starts_with_short_loop(&left);
}

int run_inlined(int rounds)
{
	int sum = 0;

	for (int i = 0; i < rounds; i++) {
		sum += plain(i) + plain(sum) + outer(i) + has_loop(i) + in_header(i + 1);
		sum += returns_early(i) + returns_early(i + 1);
		sum += across_files(i) + split_across_files(i) + split_across_files(opaque(i));
		sum += called_with_loops(i, opaque(i) % 2) + called_in_two_files(i);
		with_cold_part(i);
		called_with_branches(i);
		called_with_inner_loops(i);
	}
	return sum;
}
