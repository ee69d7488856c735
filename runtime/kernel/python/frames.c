// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/frames.h"
#include "runtime/kernel/core/long_hit.h"

enum {
	/*
	 * From this value up, a frame's `owner` marks a shim: FRAME_OWNED_BY_CSTACK in Python 3.12.
	 */
	FIRST_SHIM_OWNER = 3,
	/* For each frame that is shown, the chain may also have a shim and a hidden frame. */
	LINKS_PER_FRAME = 3,
};

/* Returns the address of the bytecode that a frame runs, which may be its thread's own copy. */
static u64 bytecode_of(struct python_process *process, u64 frame, u64 code)
{
	const struct spile_python_objects *objects = process->objects;
	const u32 copy =
		objects->code_copies ? spile_python_word(process, frame + objects->frame_copy) : 0;

	if (!copy)
		return code + process->layout->code_instructions;
	/* The array of the copies starts with its size. */
	return spile_python_word(process, spile_python_word(process, code + objects->code_copies) +
						  (1 + (u64)copy) * sizeof(u64));
}

struct frame_place spile_python_place(struct python_process *process, u64 frame)
{
	const struct spile_python_layout *layout = process->layout;
	const u64 code =
		spile_python_word(process, frame + layout->frame_code) & ~(u64)REFERENCE_TAGS;
	const u64 position = spile_python_word(process, frame + layout->frame_position);

	return (struct frame_place){ code, layout->position_unit ?
						   (s64)(s32)position * layout->position_unit :
						   position - bytecode_of(process, frame, code) };
}

/* Returns false if the frame does not lead to a code object. */
static bool add_frame(struct python_process *process, struct python_stack *stack, u64 frame)
{
	const struct frame_place place = spile_python_place(process, frame);
	struct python_frame *added = &stack->frames[stack->count];
	const enum code_result result =
		spile_read_code(&stack->reader, place.code, place.position, &added->frame);

	added->anchor = 0;
	stack->count += result == CODE_READ;
	return result != CODE_INVALID;
}

/* Gives the anchor to the frames that were added since the last one. */
static void anchor_latest(struct python_stack *stack, u64 anchor)
{
	for (u32 i = stack->count; i-- && !stack->frames[i].anchor;)
		stack->frames[i].anchor = anchor;
}

/* Follows the thread's chain of frames. Returns false if the chain is inconsistent. */
static bool follow_chain(struct python_process *process, struct python_stack *stack, u64 thread)
{
	const struct spile_python_layout *layout = process->layout;
	const bool is_marked = layout->frames == SPILE_PYTHON_MARKED;
	u64 call = is_marked ? spile_python_word(process, thread + layout->thread_call) : 0;
	u64 frame = spile_python_top_frame(process, thread);
	const s64 least_work_left = process->c->work_left - spile_work_for_one_call(process->c);

	for (u32 links = LINKS_PER_FRAME * spile_script.most_frames; frame && links; links--) {
		const u8 mark = layout->frame_mark ?
					spile_python_word(process, frame + layout->frame_mark) :
					0;

		if (!is_marked && mark >= FIRST_SHIM_OWNER)
			anchor_latest(stack, frame);
		else if (stack->count == spile_script.most_frames ||
			 process->c->work_left < least_work_left)
			break;
		else if (!add_frame(process, stack, frame))
			return false;
		frame = spile_python_word(process, frame + layout->frame_previous);
		if (is_marked && mark) {
			anchor_latest(stack, call);
			call = spile_python_word(process, call + layout->call_previous);
			if (frame &&
			    frame != spile_python_word(process, call + layout->thread_frame))
				return false;
		}
	}
	stack->ending = frame ? SPILE_STACK_TOO_DEEP : SPILE_STACK_WHOLE;
	return true;
}

void spile_read_python_frames(struct python_process *process, struct python_stack *stack)
{
	const u64 thread = spile_python_thread(process);

	stack->count = 0;
	stack->ending = SPILE_STACK_WHOLE;
	spile_code_reader_start(&stack->reader, process);
	if (thread && !follow_chain(process, stack, thread))
		stack->count = 0;
}
