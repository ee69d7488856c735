/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stack that a handler is working on. The tapset calls one function that fills it, and hands
 * that one's result to another that prints it, names it or keeps it.
 */
#pragma once

#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/walk.h"

#include <linux/kallsyms.h>

enum {
	WORK_TO_KEEP_A_FRAME = 60,
	WORK_TO_UNWIND_A_KERNEL_FRAME = 700,
	WORK_TO_UNWIND_A_USER_FRAME = 400,
	WORK_PER_STEP_OF_FRAME_DATA = 35,
	WORK_TO_NAME_A_FRAME = 1000,
	/* A module's symbols are searched one by one. */
	WORK_TO_NAME_A_KERNEL_FRAME = 20000,
};

struct stack {
	struct row_cache *cache; /* NULL if the script takes no user stack */
	char symbol[KSYM_SYMBOL_LEN];
	enum spile_stack_ending ending;
	u32 count;
	struct spile_frame frames[]; /* room for the kernel's and a program's */
};

/* Each CPU has two, the second for a hit within the pause of another. */
extern struct stack *(*spile_stacks_by_cpu)[2];

static inline struct stack *stack_of(const struct spile_context *c)
{
	return spile_stacks_by_cpu[c->cpu][c->is_within_pause];
}

static inline struct stack *stack_emptied(const struct spile_context *c)
{
	struct stack *stack = stack_of(c);

	stack->count = 0;
	stack->ending = SPILE_STACK_WHOLE;
	return stack;
}

/* `most` is a script's, and negative for all. */
static inline u32 stack_depth_for(int64_t most)
{
	return min_t(u64, most, spile_script.most_frames);
}

/* One that is as deep as the script asked was not cut short. */
static inline void stack_end(struct stack *stack, enum spile_stack_ending ending, int64_t most)
{
	if (ending != SPILE_STACK_WHOLE &&
	    (ending != SPILE_STACK_TOO_DEEP || most != stack_depth_for(most)))
		stack->ending = ending;
}

/* Fills it with the addresses in the text, all owned by `owner`, and all but the first taken for
 * return addresses. */
struct stack *spile_parse_stack(const struct spile_context *c, const struct spile_string *text,
				u32 owner);

/* user_stack.c. The second adds to the handler's stack, and may be given room for each new frame's
 * stack pointer. */
bool spile_has_program(const struct spile_context *c);
void spile_walk_user_stack(struct spile_context *c, int64_t most, u64 *stack_pointers);

/* table.c: gives equal texts one number, or 0 if there is no room. `text` is aligned, and is padded
 * here with NULs up to a multiple of 16 bytes. */
u32 spile_keep_text(char *text, u32 length);
const char *spile_kept_text(u32 number);
void spile_require_stack_id(struct spile_context *c, int64_t id);

/* table.c: what addresses meant when a script was given them. These do nothing if there is no
 * table. */
void spile_remember_addresses(const struct spile_frame *frames, u32 count,
			      enum spile_stack_ending ending);
bool spile_recall_addresses(struct spile_frame *frames, u32 count, enum spile_stack_ending *ending);
