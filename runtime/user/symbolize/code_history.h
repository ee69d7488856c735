/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All the functions that a JIT compiler has ever named, each with when it did so. Later ones may
 * lie where earlier ones did. "When" is a place in a perf map, or a time in a jitdump.
 */
#pragma once

#include <stdint.h>

struct jit_function {
	uint64_t start, size, when;
	const struct jit_function *next; /* for the history's own use */
	char name[];
};

/* What was at an address. It holds for each moment from `from` to `to`, and both are included. */
struct code_finding {
	const struct jit_function *function; /* NULL if none was ever named there */
	const struct jit_function *rival; /* another that it may as well have been, or NULL */
	uint64_t from, to;
};

struct code_history *code_history_create(void);
void code_history_destroy(struct code_history *history);
/* Passes over an empty function, and one that wraps around. */
void code_history_add(struct code_history *history, uint64_t start, uint64_t size, uint64_t when,
		      const char *name);
/*
 * Finds the function that was named last by `when`. A compiler may write a name after its code has
 * begun to run, so failing that it finds the one that was named first afterwards.
 */
struct code_finding code_history_find(const struct code_history *history, uint64_t address,
				      uint64_t when);
