/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program counts its own events, and builds.py writes the code that defines and prints the
 * counters. A function whose name starts with "called_" is never inlined.
 */
#pragma once

#define HIDDEN __attribute__((visibility("hidden")))
#define NEVER_INLINED __attribute__((__noinline__))
#define ALWAYS_INLINED static inline __attribute__((__always_inline__))

#define COUNT(name)                                       \
	do {                                              \
		extern HIDDEN volatile long count_##name; \
		count_##name++;                           \
	} while (0)

#ifdef __KERNEL__
#define MARK(name, value) sink(value)
#define THROUGH_PLT(name, arguments) opaque(0)
#else
#define _SDT_HAS_SEMAPHORES 1
#include <stdlib.h>
#include <sys/sdt.h>
#include <unistd.h>

/* The mark is behind its semaphore, as a real program's is, but the count is not. */
#define MARK(name, value)                                                         \
	do {                                                                      \
		extern HIDDEN volatile long mark_##name;                          \
		extern HIDDEN volatile unsigned short counted_##name##_semaphore; \
		mark_##name++;                                                    \
		if (counted_##name##_semaphore)                                   \
			STAP_PROBE1(counted, name, value);                        \
	} while (0)

#define THROUGH_PLT(name, arguments)                    \
	({                                              \
		extern HIDDEN volatile long plt_##name; \
		plt_##name++;                           \
		name arguments;                         \
	})
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* These are in a file that is built alone, so no compiler knows what they do. */
int opaque(int value);
void sink(long value);
__attribute__((__cold__)) void complain(int value);

int run_calls(int rounds);
int run_inlined(int rounds);
int run_classes(int rounds);
int across_files(int n);
int split_across_files(int n);

static inline int in_header(int n)
{
	COUNT(in_header);
	return n & 1 ? opaque(n) : n / 2;
}

#ifdef __cplusplus
}
#endif
