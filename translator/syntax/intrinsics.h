/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The translator's view of runtime/common/intrinsics.def. */
#pragma once

#include "translator/syntax/tree.h"

/* How an intrinsic behaves, and what it needs. The passes cannot see this, as it has no body. */
enum intrinsic_trait {
	/* A call whose result is unused may be removed. */
	TRAIT_PURE = 1 << 0,
	/* The intrinsic can raise an error, so each call is followed by a check. */
	TRAIT_FAILS = 1 << 1,
	/* The intrinsic charges its own work to the hit, as do all that fill a stack. */
	TRAIT_SLOW = 1 << 2,
	/* Only Spile's own tapset and generated code can see its name. */
	TRAIT_INTERNAL = 1 << 3,
	/* A script needs -g to call it. */
	TRAIT_GURU = 1 << 4,
	/* Its result points to a task_struct that is sure to be there. */
	TRAIT_CURRENT_TASK = 1 << 5,
	/* A handler that calls it is a trigger, and so also runs before recording starts. */
	TRAIT_TRIGGERS = 1 << 6,

	/* The rest make the module keep or link something, which other scripts do not pay for. */
	TRAIT_READS_MATCH = 1 << 7, /* the text and the pattern of the last =~ */
	TRAIT_READS_NAMES = 1 << 8, /* the names of each probe */
	TRAIT_FOLLOWS_TARGET = 1 << 9, /* the set of the target's descendants */
	TRAIT_STACK = 1 << 10, /* a buffer of frames for each handler */
	TRAIT_USER_STACK = 1 << 11, /* each process's mappings, and their unwind tables */
	TRAIT_STACK_TABLE = 1 << 12, /* the table of stacks by id */
	TRAIT_SYMBOLS = 1 << 13, /* programs' symbols, in the kernel's memory */
	TRAIT_LINES = 1 << 14, /* programs' line tables, in the kernel's memory */
	TRAIT_KERNEL_LINES = 1 << 15, /* the kernel's own line table */
	TRAIT_PYTHON = 1 << 16, /* the reader of Python's frames */
	TRAIT_PROFILES = 1 << 17, /* spile-run's profiles */
	TRAIT_READS_CLOCK = 1 << 18, /* a copy of the kernel's timekeeping */

	/*
	 * If a script both gets user addresses and hands them back to be named, the stack table
	 * remembers which file each came from, since the process may be gone by then.
	 */
	TRAIT_GIVES_ADDRESSES = 1 << 19,
	TRAIT_TAKES_ADDRESSES = 1 << 20,
	/* It needs user stacks and symbols only if some probe can stop a program's own code. */
	TRAIT_PROBED_PROGRAM = 1 << 21,
	/* It sends timed events, for which the run needs a capture or a report. */
	TRAIT_TIMELINE = 1 << 22,

	/* A handler that calls it also runs while the start is awaited, though it is no trigger. */
	TRAIT_RUNS_EARLY = 1 << 27,
	/* A handler that calls it tests the cgroup itself, so a narrowed run gives it every hit. */
	TRAIT_HANDLER_CHOOSES = 1 << 28,
	/* The same holds for all the handlers of a script that calls it. */
	TRAIT_SCRIPT_CHOOSES = 1 << 29,

	/* Two calls in one hit may well give different results, as those of a clock do. */
	TRAIT_VARIES = 1 << 30,
};

enum intrinsic_id {
#define INTRINSIC(result, symbol, ...) INTRINSIC_##symbol,
#define INLINE_INTRINSIC INTRINSIC
#define INTRINSIC_VARIANT(name, ...) INTRINSIC_##name,
#include "runtime/common/intrinsics.def"
	INTRINSIC_COUNT
};

struct intrinsic_parameter {
	const char *name;
	enum value_type type;
	const char *shared_enum; /* the tag of the enum whose values it takes, or NULL */
};

/* The C function behind an intrinsic. The variants of an intrinsic share it. */
struct intrinsic_signature {
	const char *symbol;
	enum value_type result; /* TYPE_UNKNOWN if it has none */
	uint32_t parameter_count;
	const struct intrinsic_parameter *parameters;
};

struct intrinsic {
	const char *name; /* as @runtime gives it */
	const struct intrinsic_signature *signature;
	uint32_t traits; /* bits of enum intrinsic_trait */
};

extern const struct intrinsic intrinsics[INTRINSIC_COUNT];

/* Returns NULL if no intrinsic has the name. */
const struct intrinsic *intrinsic_find(const char *name);
/* Whether a declaration has the result and the parameter types of the intrinsic. */
bool intrinsic_fits(const struct intrinsic *intrinsic, const struct function *function);
/* Makes the declaration that the table's row stands for, with the intrinsic as its body. */
struct function *intrinsic_declare(struct arena *arena, const struct intrinsic *intrinsic);

static inline struct effects intrinsic_effects(const struct intrinsic *intrinsic)
{
	return (struct effects){ .observable = !(intrinsic->traits & TRAIT_PURE),
				 .lasts = !(intrinsic->traits & TRAIT_PURE),
				 .can_fail = intrinsic->traits & TRAIT_FAILS };
}

/* A function that is not an intrinsic has no traits. */
static inline uint32_t function_traits(const struct function *function)
{
	return function->intrinsic ? function->intrinsic->traits : 0;
}

struct shared_enumerator {
	const char *name;
	int64_t value;
	const char *shared_enum; /* the tag of its enum */
};

/* Fills in `enumerator`, or returns false if no shared enum has one of that name. */
bool shared_enumerator_find(const char *name, struct shared_enumerator *enumerator);
