/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits that keep a build within the memory of lib/cli/memory_limit.h. Each is checked as
 * early as it can be known, so that a refusal is quick. docs/safety.md lists them.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/syntax/tree.h"

/* The values for a memory limit of 1 GB. Pass each through memory_limit_scale(). */
enum {
	MOST_TOKENS = 1000000,
	MOST_OVERLOADS = 4096,
	MOST_NODES = 1000000,
	/* A handler and a site each count as this many nodes, beside their code. */
	NODES_PER_HANDLER = 12,
	NODES_PER_SITE = 2,
	LARGEST_TRANSLATION_MB = 320,
};

/* From here on, the process ends with a message if the arena or the stack passes its limit. That
 * covers whatever growth the counts miss, in any pass. */
void size_limits_enforce(struct compilation *compilation);

/* Call this before adding code to the program. Returns false, having reported it once, if the
 * program would be too large. */
bool size_limits_admit(struct compilation *compilation, struct location at, uint64_t nodes);
