// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/driver/size_limits.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "translator/syntax/walk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
	/* One part in this many of the stack is kept for argv, the environment and leaf calls. */
	STACK_RESERVE_DIVISOR = 4,
	LARGEST_STACK = 256 << 20,
};

static uint64_t stack_size(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_STACK, &limit) ? LARGEST_STACK : MIN(limit.rlim_cur, LARGEST_STACK);
}

/* No pass can go on without memory or stack, so these two end the process from where they are. */
static G_GNUC_NORETURN void refuse_for_memory(void)
{
	notice("a script may take %" PRIu64
	       " MB to translate, and this one takes more: " MEMORY_LIMIT_HINT,
	       memory_limit_scale(LARGEST_TRANSLATION_MB));
	exit(EXIT_FAILURE);
}

static G_GNUC_NORETURN void refuse_for_stack(void)
{
	notice("calls and statements may nest as deep as a stack of %" PRIu64
	       " MB allows, and these go further: ulimit -s raises that",
	       stack_size() >> 20);
	exit(EXIT_FAILURE);
}

void size_limits_enforce(struct compilation *compilation)
{
	arena_set_limit(compilation->arena, memory_limit_scale(LARGEST_TRANSLATION_MB) << 20,
			refuse_for_memory);
	walk_limit_stack(stack_size() - stack_size() / STACK_RESERVE_DIVISOR, refuse_for_stack);
}

bool size_limits_admit(struct compilation *compilation, struct location at, uint64_t nodes)
{
	const uint64_t most = memory_limit_scale(MOST_NODES);

	compilation->node_count += nodes;
	/* An error that is deferred may never be reported, so a later call reports this one. */
	if (compilation->node_count > most && !compilation->is_too_large &&
	    !compilation->diagnostics.deferred) {
		compilation->is_too_large = true;
		semantic_error(
			compilation, at,
			"a script may have %" PRIu64
			" statements and expressions once its aliases and wildcards are expanded, "
			"and this one has more",
			most)
			->hint = MEMORY_LIMIT_HINT;
	}
	return !compilation->is_too_large;
}
