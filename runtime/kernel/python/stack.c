// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives a handler its thread's Python frames, by themselves or among the native ones. */
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/remote_task.h"
#include "runtime/kernel/python/frames.h"
#include "runtime/kernel/unwind/stack.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/memory.h"

/* Each CPU's room for the two stacks before they are merged. */
static struct workspace {
	struct python_stack *python;
	struct spile_frame *native;
} * workspaces;

static int create(void)
{
	workspaces = spile_allocate_zeroed(nr_cpu_ids, sizeof(*workspaces));
	return workspaces ? 0 : -ENOMEM;
}

static int allocate_for_cpu(struct spile_context *c)
{
	struct workspace *space = &workspaces[c->cpu];
	const u32 most = spile_script.most_frames;

	space->python = spile_allocate_for_cpu(c, struct_size(space->python, frames, most));
	space->native = spile_allocate_for_cpu(c, most * sizeof(*space->native));
	return space->python && space->native ? 0 : -ENOMEM;
}

static void destroy(void)
{
	kvfree(workspaces);
}

const struct spile_facility spile_python_stacks = { .create = create,
						    .add_cpu = allocate_for_cpu,
						    .destroy = destroy };

struct code_reader *spile_python_reader(struct python_process *process)
{
	struct code_reader *reader = &workspaces[process->c->cpu].python->reader;

	spile_code_reader_start(reader, process);
	return reader;
}

/* Whether a native frame is in the interpreter's evaluation loop. */
static bool is_in_loop(const struct python_process *process, struct spile_frame frame)
{
	const u32 offset = frame.offset - spile_frame_lag(frame);

	if ((frame.owner & ~SPILE_FRAME_EXACT) != (SPILE_FRAME_IN_IMAGE | process->image))
		return false;
	for (u32 i = 0; i < SPILE_PYTHON_LOOP_PARTS; i++)
		if (offset - process->python->loop[i].start < process->python->loop[i].size)
			return true;
	return false;
}

/*
 * Pairs each Python frame with a native call of the evaluation loop. The innermost call may not
 * have entered its frame yet, or may have left it, so complete stacks are matched from their outer
 * ends.
 */
static void anchor_by_counting(const struct python_process *process, const struct workspace *space,
			       const u64 *stack_pointers, u32 native_count, bool are_whole)
{
	struct python_stack *python = space->python;
	s32 spare = -python->count;
	u32 next = 0;

	for (u32 i = 0; i < native_count; i++)
		spare += is_in_loop(process, space->native[i]);
	spare = are_whole ? spare : 0;
	for (u32 i = 0; i < native_count && next < python->count; i++) {
		if (!is_in_loop(process, space->native[i]))
			continue;
		if (spare > 0) {
			spare--;
			continue;
		}
		for (; spare < 0; spare++)
			python->frames[next++].anchor = stack_pointers[i];
		python->frames[next++].anchor = stack_pointers[i];
	}
}

static void push(struct stack *stack, u32 end, struct spile_frame frame)
{
	if (stack->count < end)
		stack->frames[stack->count++] = frame;
	else
		stack->ending = SPILE_STACK_TOO_DEEP;
}

/* Python frames replace the native frame that holds their anchor. Any that match none come last. */
static void merge(struct stack *stack, const struct workspace *space, u32 native_count)
{
	const struct python_stack *python = space->python;
	const u64 *pointers = stack->walker->stack_pointers;
	const u32 end = stack->count + spile_script.most_frames;
	u32 next = 0;

	for (u32 i = 0; i < native_count; i++) {
		const u64 size = i + 1 < native_count && pointers[i + 1] > pointers[i] ?
					 pointers[i + 1] - pointers[i] :
					 1;
		const u32 first = next;

		while (next < python->count && python->frames[next].anchor - pointers[i] < size)
			push(stack, end, python->frames[next++].frame);
		if (next == first)
			push(stack, end, space->native[i]);
	}
	while (next < python->count)
		push(stack, end, python->frames[next++].frame);
	if (python->ending != SPILE_STACK_WHOLE)
		stack->ending = python->ending;
}

static void add_frames(struct spile_context *c, struct python_process *process, bool with_native)
{
	const struct workspace *space = &workspaces[c->cpu];
	struct stack *stack = stack_of(c);
	const u32 first = stack->count;
	u32 native_count;

	if (with_native)
		spile_walk_user_stack(c, -1);
	native_count = stack->count - first;
	memcpy(space->native, stack->frames + first, native_count * sizeof(*space->native));
	stack->count = first;
	spile_read_python_frames(process, space->python);
	if (process->layout->frames == SPILE_PYTHON_OBJECTS)
		anchor_by_counting(process, space, stack->walker->stack_pointers, native_count,
				   stack->ending == SPILE_STACK_WHOLE &&
					   space->python->ending == SPILE_STACK_WHOLE);
	merge(stack, space, native_count);
}

/* Another thread's frames count only if it did not run while they were read. */
static void add_remote_frames(struct spile_context *c, struct python_process *process,
			      bool with_native)
{
	struct stack *stack = stack_of(c);
	const enum spile_stack_ending ending = stack->ending;
	const u32 first = stack->count;

	for (u32 tries = 0; tries < REMOTE_WALK_TRIES; tries++) {
		const u64 switches = context_switch_stamp(c->task);

		if (!switches)
			continue;
		add_frames(c, process, with_native);
		if (switches == context_switch_stamp(c->task))
			return;
		stack->count = first;
		stack->ending = ending;
	}
}

int64_t spile_add_python_stack(struct spile_context *c, int64_t filled, int64_t with_native)
{
	const struct stack *stack = filled ? stack_of(c) : stack_emptied(c);
	struct python_process process;

	if (spile_python_open(c, &process))
		(process.is_current ? add_frames : add_remote_frames)(c, &process, with_native);
	else if (with_native)
		spile_walk_user_stack(c, -1);
	return stack->count;
}

int64_t spile_keep_one_frame(struct spile_context *c, int64_t filled, int64_t level)
{
	struct stack *stack = stack_of(c);

	stack->count = (u64)level < stack->count;
	if (stack->count)
		stack->frames[0] = stack->frames[level];
	return stack->count;
}
