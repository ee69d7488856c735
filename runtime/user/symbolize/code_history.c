// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Functions are put in classes by the power of two that their size is below, and each class cuts
 * the addresses into blocks of that size. So an address can only be in a function that starts in
 * its own block or the one before, and a block has more than two only if it has been used again.
 */
#include "runtime/user/symbolize/code_history.h"

#include "lib/base/arena.h"

#include <string.h>

enum {
	SIZE_CLASSES = 48
};

struct code_history {
	struct arena *arena;
	GHashTable *blocks[SIZE_CLASSES]; /* by number, each with its latest function; or NULL */
};

struct code_history *code_history_create(void)
{
	struct arena *arena = arena_create();
	struct code_history *history = ARENA_NEW(arena, struct code_history);

	history->arena = arena;
	return history;
}

void code_history_destroy(struct code_history *history)
{
	for (uint32_t class = 0; class < SIZE_CLASSES; class ++)
		g_clear_pointer(&history->blocks[class], g_hash_table_unref);
	arena_destroy(history->arena);
}

void code_history_add(struct code_history *history, uint64_t start, uint64_t size, uint64_t when,
		      const char *name)
{
	const uint32_t class = g_bit_storage(size);

	if (!size || start + size < start || class >= SIZE_CLASSES)
		return;

	GHashTable *blocks = history->blocks[class] =
		history->blocks[class] ?: g_hash_table_new(NULL, NULL);
	void *block = GSIZE_TO_POINTER(start >> class);
	struct jit_function *function =
		arena_alloc(history->arena, sizeof(*function) + strlen(name) + 1);

	*function = (struct jit_function){ start, size, when, g_hash_table_lookup(blocks, block) };
	memcpy(function->name, name, strlen(name) + 1);
	g_hash_table_insert(blocks, block, function);
}

/* The functions at an address: the last that was named by some moment, and the first two after. */
struct candidates {
	const struct jit_function *before, *after, *later;
};

static void consider(struct candidates *found, const struct jit_function *function, uint64_t when)
{
	if (function->when <= when) {
		if (!found->before || function->when > found->before->when)
			found->before = function;
	} else if (!found->after || function->when <= found->after->when) {
		found->later = found->after;
		found->after = function;
	} else if (!found->later || function->when < found->later->when) {
		found->later = function;
	}
}

struct code_finding code_history_find(const struct code_history *history, uint64_t address,
				      uint64_t when)
{
	struct candidates found = { NULL, NULL, NULL };

	for (uint32_t class = 0; class < SIZE_CLASSES; class ++)
		for (uint64_t back = 0; history->blocks[class] && back < 2; back++)
			for (const struct jit_function *function = g_hash_table_lookup(
				     history->blocks[class],
				     GSIZE_TO_POINTER((address >> class) - back));
			     function; function = function->next)
				if (address - function->start < function->size)
					consider(&found, function, when);
	return (struct code_finding){ found.before ?: found.after,
				      found.before ? NULL : found.later,
				      found.before ? found.before->when : 0,
				      found.after ? found.after->when - 1 : UINT64_MAX };
}
