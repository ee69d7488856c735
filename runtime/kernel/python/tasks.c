// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the tasks of asyncio, and their names and coroutines.
 *
 * Each interpreter has several collections of tasks. One is a WeakSet in asyncio.tasks, which has
 * them all up to Python 3.13. From 3.14 on it keeps only those of classes written in Python, and
 * the others are in circular lists: one for each thread, and one for those whose thread has ended.
 *
 * A script takes one task with each call, so that no call is long. Its place in the walk is a
 * number: the address of a list's node, or a set's address packed with the index of a slot.
 */
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/python/coroutines.h"

enum {
	WALK_FAILED = -1,
	MOST_BASES = 16, /* between a task's class and Task */
	SET_SLOT_SIZE = 16,
	INTEGER_SIZE_SHIFT = 3, /* an integer's tag has its count of digits above three flags */
	INTEGER_DIGIT_BITS = 30,

	/* A place in a set has this bit, then the index, and then the set's address in words. */
	IN_SET = 1,
	INDEX_BITS = 18,
	SET_SHIFT = 1 + INDEX_BITS,
};

static u64 set_of(u64 place)
{
	return (place >> SET_SHIFT) * sizeof(u64);
}

static u32 index_of(u64 place)
{
	return place >> 1 & (BIT(INDEX_BITS) - 1);
}

/* Returns the type _asyncio.Task if the object is an instance of it, and otherwise 0. */
static u64 native_task_type(struct python_process *process, u64 object)
{
	u64 type = python_type_of(process, object);

	for (u32 i = 0; type && i < MOST_BASES; i++) {
		if (spile_python_type_is_named(process, type, "_asyncio.Task"))
			return type;
		type = python_field(process, type, TYPE_BASE);
	}
	return 0;
}

/* Returns the referent in a slot of a set of weak references, or 0 if there is none. */
static u64 task_in_slot(struct python_process *process, u64 table, u32 index)
{
	const u64 reference = spile_python_word(process, table + index * SET_SLOT_SIZE);
	u64 task;

	/* A deleted slot holds a dummy, and a dead reference leads to None. */
	if (!spile_python_type_is_named(process, python_type_of(process, reference),
					"weakref.ReferenceType") &&
	    !spile_python_type_is_named(process, python_type_of(process, reference), "weakref"))
		return 0;
	task = python_field(process, reference, WRAPPED_OBJECT);
	return spile_python_type_is_named(process, python_type_of(process, task), "NoneType") ?
		       0 :
		       task;
}

/* Returns the place of the set's first task from an index on, or 0, or WALK_FAILED. */
static s64 next_in_set(struct python_process *process, u64 set, u32 index)
{
	const u64 last = python_field(process, set, SET_MASK);
	const u64 table = python_field(process, set, SET_TABLE);

	for (; index <= last; index++) {
		const s64 place = set / sizeof(u64) << SET_SHIFT | index << 1 | IN_SET;

		if (place < 0 || set_of(place) != set || index_of(place) != index ||
		    process->has_failed || !spile_python_may_go_on(process))
			return WALK_FAILED;
		if (task_in_slot(process, table, index))
			return place;
	}
	return 0;
}

/* Returns the set behind the WeakSet of tasks, or 0. It is a failure if asyncio has none. */
static u64 find_set(struct python_process *process, u64 interpreter)
{
	const u64 module = spile_python_module(process, interpreter, "asyncio.tasks");
	const u64 weak_set = spile_python_attribute(process, module, "_scheduled_tasks") ?:
				     spile_python_attribute(process, module, "_all_tasks");
	const u64 set = spile_python_attribute(process, weak_set, "data");

	if (spile_python_type_is_named(process, python_type_of(process, set), "set"))
		return set;
	process->has_failed |= !!module;
	return 0;
}

/* A search for the first task in the collections that follow one that has been finished. */
struct search {
	struct python_process *process;
	u64 finished; /* the address of a set or of a list's head, or 0 once that is passed */
};

static bool has_its_turn(struct search *search, u64 collection)
{
	const bool is_passed = !search->finished;

	if (collection == search->finished)
		search->finished = 0;
	return is_passed && collection;
}

static s64 first_in_list(struct search *search, u64 head)
{
	const s64 node = has_its_turn(search, head) ? spile_python_word(search->process, head) : 0;

	if (node < 0 || node & IN_SET)
		return WALK_FAILED;
	return node == head ? 0 : node;
}

static s64 first_in_interpreter(struct search *search, u64 interpreter)
{
	struct python_process *process = search->process;
	const struct spile_python_tasks *offsets = spile_python_task_offsets(process);
	const u64 set = find_set(process, interpreter);
	s64 place = has_its_turn(search, set) ? next_in_set(process, set, 0) : 0;
	u64 thread;

	if (place || process->objects->task_coroutine_gap)
		return place;
	if (!offsets)
		return spile_python_module(process, interpreter, "_asyncio") ? WALK_FAILED : 0;
	place = first_in_list(search, interpreter + offsets->interpreter_tasks);
	thread = spile_python_word(process, interpreter + process->layout->interpreter_threads);
	while (!place && thread && spile_python_may_go_on(process)) {
		place = first_in_list(search, thread + offsets->thread_tasks);
		thread = spile_python_word(process, thread + process->layout->thread_next);
	}
	return place;
}

/* Returns the task that has a list's node, or 0 if the node is no task's, as a head is not. */
static u64 task_of_node(struct python_process *process, u64 node)
{
	const struct spile_python_tasks *offsets = spile_python_task_offsets(process);

	return offsets && native_task_type(process, node - offsets->task_node) ?
		       node - offsets->task_node :
		       0;
}

int64_t spile_python_next_task(struct spile_context *c, int64_t place)
{
	struct python_process process;
	struct search search = { &process };
	s64 next = 0;

	if (!spile_python_open_objects(c, &process))
		return place ? WALK_FAILED : 0;
	if (place & IN_SET) {
		search.finished = set_of(place);
		next = next_in_set(&process, set_of(place), index_of(place) + 1);
	} else if (place) {
		/* A task that has ended since the last call is in no list, and leads nowhere. */
		search.finished = spile_python_word(&process, place);
		if ((s64)search.finished <= 0 || search.finished & IN_SET)
			return WALK_FAILED;
		if (task_of_node(&process, search.finished))
			return search.finished;
		process.has_failed = false;
	}
	if (next)
		return next;
	for_each_interpreter(&process, interpreter) {
		next = first_in_interpreter(&search, interpreter);
		if (next)
			break;
	}
	return process.has_failed || search.finished ? WALK_FAILED : next;
}

int64_t spile_python_task_at(struct spile_context *c, int64_t place)
{
	struct python_process process;

	if (!spile_python_open_objects(c, &process))
		return 0;
	if (!(place & IN_SET))
		return task_of_node(&process, place);
	return task_in_slot(&process, python_field(&process, set_of(place), SET_TABLE),
			    index_of(place));
}

struct task_parts {
	u64 coroutine, name;
};

static struct task_parts parts_of(struct python_process *process, u64 task)
{
	const u64 type = native_task_type(process, task);
	const struct spile_python_tasks *offsets;
	u64 coroutine_at;

	if (!type)
		return (struct task_parts){ spile_python_attribute(process, task, "_coro"),
					    spile_python_attribute(process, task, "_name") };
	offsets = spile_python_task_offsets(process);
	if (offsets)
		return (struct task_parts){ spile_python_word(process,
							      task + offsets->task_coroutine),
					    spile_python_word(process, task + offsets->task_name) };
	/* The size of a Future has changed within releases, so it is taken from its type. */
	coroutine_at = task +
		       python_field(process, python_field(process, type, TYPE_BASE), TYPE_SIZE) +
		       process->objects->task_coroutine_gap;
	return (struct task_parts){ spile_python_word(process, coroutine_at),
				    spile_python_word(process, coroutine_at + sizeof(u64)) };
}

/* From Python 3.12 on, a task that was given no name holds only its number until it is asked. */
static void write_numbered_name(struct python_process *process, struct spile_writer *writer,
				u64 number)
{
	const u64 digits = python_field(process, number, INTEGER_FIRST_DIGIT);
	const bool has_two = python_field(process, number, INTEGER_TAG) >> INTEGER_SIZE_SHIFT > 1;
	char name[sizeof("Task-") + 20];

	snprintf(name, sizeof(name), "Task-%llu",
		 (u32)digits + (has_two ? digits >> 32 << INTEGER_DIGIT_BITS : 0));
	spile_write_text(writer, name);
}

void spile_python_task_name(struct spile_context *c, struct spile_string *result, int64_t task)
{
	struct spile_writer writer = string_open(c, result, 0);
	struct python_process process;

	if (spile_python_open_objects(c, &process)) {
		const u64 name = parts_of(&process, task).name;

		if (python_is(&process, name, TYPE_IS_INTEGER))
			write_numbered_name(&process, &writer, name);
		else
			spile_python_write_string(&process, &writer, name);
	}
	string_close(result, &writer);
}

int64_t spile_python_task_state(struct spile_context *c, int64_t task)
{
	struct python_process process;

	if (!spile_python_open_objects(c, &process))
		return SPILE_COROUTINE_UNREADABLE;
	return spile_coroutine_state(&process, parts_of(&process, task).coroutine);
}

int64_t spile_python_task_stack(struct spile_context *c, int64_t task)
{
	struct stack *stack = stack_emptied(c);
	struct python_process process;

	if (spile_python_open_objects(c, &process))
		spile_read_awaits(&process, parts_of(&process, task).coroutine, stack);
	return stack->count;
}
