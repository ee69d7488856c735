/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stack that a handler is working on, which is a buffer of frames for each CPU.
 *
 * A tapset function makes two calls. The first fills the buffer, with the kernel's frames, a
 * program's, Python's or a stored stack's, and returns their count. The second prints, names or
 * stores what is in the buffer. It takes the first's result as `filled`, which only fixes the order
 * of the two.
 */
#pragma once

#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/walk.h"

#include <linux/kallsyms.h>

/* Estimates in instructions, for spile_charge(). */
enum {
	WORK_TO_KEEP_A_FRAME = 60,
	WORK_TO_UNWIND_A_KERNEL_FRAME = 700,
	WORK_TO_UNWIND_A_USER_FRAME = 400,
	WORK_PER_STEP_OF_FRAME_DATA = 35,
	WORK_TO_NAME_A_FRAME = 1000,
	/* A module's symbols are searched one by one. */
	WORK_TO_NAME_A_KERNEL_FRAME = 20000,
};

/* A CPU's memory for unwinding programs. */
struct user_walker {
	struct row_cache cache;
	struct walk walk; /* its `cache` and `stack_pointers` are always these */
	u64 stack_pointers[]; /* of the frames that the last walk added */
};

struct stack {
	struct user_walker *walker; /* NULL if the script takes no user stack */
	struct arch_step_cache *kernel_steps;
	char symbol[KSYM_SYMBOL_LEN]; /* room to name a kernel frame in */
	const void *latest_task; /* whose stack got `latest_id`, the last id that was given here */
	int64_t latest_id;
	enum spile_stack_ending ending;
	u32 count;
	struct spile_frame frames[]; /* room for the kernel's and a program's */
};

/* Each CPU has two stacks. The second is for a hit that comes while another hit is paused. */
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

/* Returns how many frames to take when a script asks for `most`. A negative number asks for all. */
static inline u32 stack_depth_for(int64_t most)
{
	return min_t(u64, most, spile_script.most_frames);
}

static inline void stack_add_kernel_frame(struct stack *stack, u64 address, bool is_exact)
{
	stack->frames[stack->count++] =
		(struct spile_frame){ .address = address,
				      .owner = is_exact ? SPILE_FRAME_EXACT : 0 };
}

/* Records why a walk ended. A stack that is as deep as the script asked for was not cut short. */
static inline void stack_end(struct stack *stack, enum spile_stack_ending ending, int64_t most)
{
	if (ending != SPILE_STACK_WHOLE &&
	    (ending != SPILE_STACK_TOO_DEEP || most != stack_depth_for(most)))
		stack->ending = ending;
}

/*
 * Fills the handler's stack from a string of hexadecimal addresses. Each frame gets `owner`, and
 * all but the first are taken for return addresses.
 */
struct stack *spile_parse_stack(const struct spile_context *c, const struct spile_string *text,
				u32 owner);

/* Whether the handler's task is the current one, and has a program whose stack can be walked. */
bool spile_has_program(const struct spile_context *c);
/* Appends the program's frames to the handler's stack, and sets its walker's `stack_pointers`. */
void spile_walk_user_stack(struct spile_context *c, int64_t most);

/*
 * Interns a text in the stack table. Equal texts get one number, which is 0 if there is no room.
 * `text` must be aligned, and have room to be padded with NULs to a multiple of 16 bytes.
 */
u32 spile_keep_text(char *text, u32 length);
const char *spile_kept_text(u32 number);
/*
 * Interns a struct owner, which is cut into `count` pieces. Returns its id, or 0 if there is no
 * room, as there is for only so many that are threads.
 */
u32 spile_keep_owner(const struct spile_frame *pieces, u32 count, bool is_thread);
/* Returns NULL if the id is no owner's. */
const struct owner *spile_kept_owner(int64_t id);
/*
 * Raises an error unless the id is a stored stack's, 0 for an empty stack or -1 for a full table.
 */
void spile_require_stack_id(struct spile_context *c, int64_t id);

/*
 * A script may hand a user address back after its process has gone. These two record the image and
 * offset that each address had when the script got it, and look those up again. Recalling returns
 * false for addresses that are not on record. Neither does anything if the script has no stack
 * table.
 */
void spile_remember_addresses(const struct spile_frame *frames, u32 count,
			      enum spile_stack_ending ending);
bool spile_recall_addresses(struct spile_frame *frames, u32 count, enum spile_stack_ending *ending);
