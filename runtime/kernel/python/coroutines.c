// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/coroutines.h"

#include "runtime/kernel/python/frames.h"

enum {
	MOST_WRAPPERS = 3, /* around one generator */
	READING_TRIES = 3,
	INSTRUCTION_SIZE = 2,
	YIELD_FROM = 72, /* the opcode at which an await waits, up to Python 3.10 */
	/* From this argument up, the RESUME that follows a yield is that of an await. */
	RESUME_AFTER_YIELD_FROM = 2,
};

static const char *const generator_types[] = { "coroutine", "generator", "async_generator", NULL };
static const char *const wrapper_types[] = { "coroutine_wrapper", "async_generator_asend",
					     "async_generator_athrow", "anext_awaitable", NULL };

/* What one reading found of a chain. */
struct chain {
	u32 length;
	u64 fingerprint; /* of its frames and their places */
};

static bool has_type_among(struct python_process *process, u64 object, const char *const *names)
{
	const u64 type = python_type_of(process, object);

	while (*names && !spile_python_type_is_named(process, type, *names))
		names++;
	return *names;
}

/* Returns the coroutine or generator that an awaited object is or drives, or 0. */
static u64 unwrap(struct python_process *process, u64 object)
{
	for (u32 i = 0; i <= MOST_WRAPPERS; i++) {
		if (has_type_among(process, object, generator_types))
			return object;
		if (!has_type_among(process, object, wrapper_types))
			break;
		object = python_field(process, object, WRAPPED_OBJECT);
	}
	return 0;
}

static u64 frame_of(struct python_process *process, u64 generator)
{
	const struct spile_python_objects *objects = process->objects;

	return objects->generators < SPILE_PYTHON_EMBEDDED_FRAME ?
		       python_field(process, generator, objects->generator_frame) :
		       generator + objects->header_size + objects->generator_frame;
}

/* Returns the state as the interpreter numbers it. */
static s8 raw_state(struct python_process *process, u64 generator, u64 frame)
{
	const struct spile_python_objects *objects = process->objects;

	return objects->generators == SPILE_PYTHON_STATE_IN_FRAME ?
		       spile_python_word(process, frame + objects->generator_state) :
		       python_field(process, generator, objects->generator_state);
}

static enum spile_coroutine_state state_of(struct python_process *process, u64 generator, u64 frame)
{
	const struct spile_python_objects *objects = process->objects;
	s8 state;

	if (!frame)
		return SPILE_COROUTINE_DONE;
	if (objects->generators == SPILE_PYTHON_NO_STATE) {
		if (!spile_python_word(process, frame + objects->frame_stack_top))
			return SPILE_COROUTINE_RUNNING;
		return spile_python_place(process, frame).position < 0 ?
			       SPILE_COROUTINE_NOT_STARTED :
			       SPILE_COROUTINE_SUSPENDED;
	}
	state = raw_state(process, generator, frame);
	if (state <= objects->state_created)
		return SPILE_COROUTINE_NOT_STARTED;
	if (state < objects->state_running)
		return SPILE_COROUTINE_SUSPENDED;
	return state == objects->state_running ? SPILE_COROUTINE_RUNNING : SPILE_COROUTINE_DONE;
}

/* At a plain yield, the top of the stack may be any generator, such as the one that a loop reads.
 */
static bool is_awaiting(struct python_process *process, u64 generator, u64 frame,
			struct frame_place place)
{
	const struct spile_python_objects *objects = process->objects;
	const u64 next = place.position + INSTRUCTION_SIZE;
	u64 bytes;

	if (objects->generators >= SPILE_PYTHON_STATE_TELLS_AWAIT)
		return raw_state(process, generator, frame) > objects->state_created + 1;
	if (objects->generators == SPILE_PYTHON_EMBEDDED_FRAME)
		return (u8)spile_python_word(process, place.code +
							      process->layout->code_instructions +
							      next + 1) >= RESUME_AFTER_YIELD_FROM;
	bytes = spile_python_word(process, place.code + objects->code_bytecode);
	return (u8)spile_python_word(process, bytes + process->layout->bytes_data + next) ==
	       YIELD_FROM;
}

static u64 awaited_by(struct python_process *process, u64 frame)
{
	const struct spile_python_objects *objects = process->objects;
	u64 top = spile_python_word(process, frame + objects->frame_stack_top);

	if (objects->generators == SPILE_PYTHON_STATE_IN_FRAME)
		top = spile_python_word(process, frame + objects->frame_stack) +
		      (u32)top * sizeof(u64);
	else if (objects->generators == SPILE_PYTHON_EMBEDDED_FRAME ||
		 objects->generators == SPILE_PYTHON_STATE_TELLS_AWAIT)
		top = frame + objects->frame_stack + (u32)top * sizeof(u64);
	return spile_python_word(process, top - objects->awaited_depth * sizeof(u64)) &
	       ~(u64)REFERENCE_TAGS;
}

/*
 * Follows the chain from its outer end. The first reading has a `length` of 0. The second is given
 * the length that the first found, and so knows where in the stack each frame goes. The result is
 * empty unless every link is suspended.
 */
static struct chain read_chain(struct python_process *process, u64 coroutine, u32 length,
			       struct stack *stack)
{
	struct code_reader *reader = spile_python_reader(process);
	struct chain chain = { 0 };

	for (u64 generator = unwrap(process, coroutine); generator; chain.length++) {
		const u64 frame = frame_of(process, generator);
		const u32 level = length - 1 - chain.length;
		struct frame_place place;

		if (!spile_python_may_go_on(process) ||
		    state_of(process, generator, frame) != SPILE_COROUTINE_SUSPENDED)
			return (struct chain){ 0 };
		place = spile_python_place(process, frame);
		if (level < spile_script.most_frames &&
		    spile_read_code(reader, place.code, place.position, &stack->frames[level]) !=
			    CODE_READ)
			return (struct chain){ 0 };
		chain.fingerprint =
			spile_mix(spile_mix(chain.fingerprint, frame), place.code + place.position);
		generator = is_awaiting(process, generator, frame, place) ?
				    unwrap(process, awaited_by(process, frame)) :
				    0;
	}
	return chain;
}

enum spile_coroutine_state spile_coroutine_state(struct python_process *process, u64 coroutine)
{
	const u64 generator = unwrap(process, coroutine);
	enum spile_coroutine_state state;

	if (!generator)
		return SPILE_COROUTINE_UNREADABLE;
	process->has_failed = false;
	state = state_of(process, generator, frame_of(process, generator));
	return process->has_failed ? SPILE_COROUTINE_UNREADABLE : state;
}

void spile_read_awaits(struct python_process *process, u64 coroutine, struct stack *stack)
{
	for (u32 tries = 0; tries < READING_TRIES; tries++) {
		struct chain first, second;

		process->has_failed = false;
		first = read_chain(process, coroutine, 0, stack);
		/* A read that failed would pass for the end of the chain. */
		if (!first.length || process->has_failed)
			continue;
		second = read_chain(process, coroutine, first.length, stack);
		if (second.length != first.length || second.fingerprint != first.fingerprint)
			continue;
		stack->count = min(first.length, spile_script.most_frames);
		if (stack->count < first.length)
			stack->ending = SPILE_STACK_TOO_DEEP;
		return;
	}
}
