// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/process.h"

#include "arch_cpu.h"
#include "runtime/kernel/memory/user_memory.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/processes.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/uaccess.h>

enum {
	MOST_CANDIDATES = 2, /* a program may have an interpreter, and load another */
	WORK_FOR_A_WORD = 45,
	WORK_PER_BYTE = 12, /* of a name or a table of lines, with its decoding */
	WORK_PER_MAPPING = 12,
};

bool spile_python_read(struct python_process *process, void *to, u64 address, u32 size)
{
	const bool is_read = address >= PAGE_SIZE && spile_read_user(process->c, to, address, size);

	spile_charge(process->c, size * WORK_PER_BYTE);
	process->has_failed |= !is_read;
	return is_read;
}

static noinline u64 copy_word(struct python_process *process, u64 address)
{
	u64 word;

	return spile_python_read(process, &word, address, sizeof(word)) ? word : 0;
}

u64 spile_python_word(struct python_process *process, u64 address)
{
	bool is_read = false;
	u64 word;

	spile_charge(process->c, WORK_FOR_A_WORD);
	if (likely(process->is_current && address >= PAGE_SIZE)) {
		pagefault_disable();
		is_read = !get_user(word, (const u64 __user *)address);
		pagefault_enable();
	}
	return likely(is_read) ? word : copy_word(process, address);
}

static bool holds_loop(const struct mapping *mapping, const struct python_image *image)
{
	return image->interpreter.version &&
	       mapping->bias + image->interpreter.loop[0].start - mapping->start <
		       mapping->end - mapping->start;
}

static bool holds_task_offsets(const struct mapping *mapping, const struct python_image *image)
{
	return image->extension.tasks.task_node;
}

/* Finds the mappings of CPython's files that pass a test. */
static __always_inline u32 list_candidates(struct spile_context *c,
					   bool (*is_wanted)(const struct mapping *,
							     const struct python_image *),
					   struct mapping *found)
{
	const struct mm_struct *memory = spile_memory_of(c);
	const struct code_map *map;
	u32 count = 0;

	if (!memory || (c->task == current && !spile_has_program(c)))
		return 0;
	rcu_read_lock();
	map = spile_code_map_of(c->task, memory);
	spile_charge(c, map->count * WORK_PER_MAPPING);
	for (const struct mapping *at = map->mappings;
	     at < map->mappings + map->count && count < MOST_CANDIDATES; at++) {
		const struct python_image *python = smp_load_acquire(&at->image->python);

		if (python && is_wanted(at, python))
			found[count++] = *at;
	}
	rcu_read_unlock();
	return count;
}

/*
 * In an NMI the first read is by copy_from_user_nofault(), which notices if another process's page
 * tables are loaded. Once that has succeeded, get_user() is safe.
 */
bool spile_python_open(struct spile_context *c, struct python_process *process)
{
	struct mapping found[MOST_CANDIDATES];
	const u32 count =
		READ_ONCE(spile_images_have_python) ? list_candidates(c, holds_loop, found) : 0;

	for (u32 i = 0; i < count; i++) {
		const struct spile_python *python = &found[i].image->python->interpreter;
		const u64 interpreters = found[i].bias + python->interpreters;

		*process = (struct python_process){ c,
						    python,
						    &python->layout,
						    &found[i].image->python->extension.objects,
						    found[i].bias,
						    found[i].image->number,
						    c->task == current };
		if ((in_nmi() ? copy_word : spile_python_word)(process, interpreters))
			return true;
	}
	return false;
}

const struct spile_python_tasks *spile_python_task_offsets(struct python_process *process)
{
	struct mapping found[MOST_CANDIDATES];

	return list_candidates(process->c, holds_task_offsets, found) ?
		       &found[0].image->python->extension.tasks :
		       NULL;
}

static u64 gil_of(struct python_process *process, u64 interpreter)
{
	const u64 own = process->bias + process->python->gil;

	if (process->layout->interpreter_gil)
		return spile_python_word(process, interpreter + process->layout->interpreter_gil);
	return process->python->running ? spile_python_word(process, own) : own;
}

/* Returns the PyThreadState that holds the interpreter's GIL, or 0. */
static u64 gil_holder(struct python_process *process, u64 interpreter)
{
	u64 gil;

	if (process->python->running)
		return spile_python_word(process, process->bias + process->python->running);
	gil = gil_of(process, interpreter);
	return (s32)spile_python_word(process, gil + process->layout->gil_locked) > 0 ?
		       spile_python_word(process, gil + process->layout->gil_holder) :
		       0;
}

static u64 id_of(struct python_process *process, u64 thread)
{
	return thread ? spile_python_word(process, thread + process->layout->thread_id) : 0;
}

u64 spile_python_top_frame(struct python_process *process, u64 thread)
{
	const struct spile_python_layout *layout = process->layout;
	const u64 holder = layout->thread_call ?
				   spile_python_word(process, thread + layout->thread_call) :
				   thread;

	return spile_python_word(process, holder + layout->thread_frame);
}

/* A state that waits for its new thread has the id of the thread that made it, but no frame. */
static bool is_ours(struct python_process *process, u64 thread)
{
	return thread && id_of(process, thread) == arch_pthread_self(process->c->task) &&
	       spile_python_top_frame(process, thread);
}

u64 spile_python_thread(struct python_process *process)
{
	u32 tries = MOST_THREADS;

	for_each_interpreter(process, interpreter) {
		u64 thread = gil_holder(process, interpreter);

		if (is_ours(process, thread))
			return thread;
		thread = spile_python_word(process,
					   interpreter + process->layout->interpreter_threads);
		for (; thread && tries; tries--) {
			if (is_ours(process, thread))
				return thread;
			thread = spile_python_word(process, thread + process->layout->thread_next);
		}
	}
	return 0;
}

int64_t spile_python_version(struct spile_context *c)
{
	struct python_process process;

	return spile_python_open(c, &process) ? process.python->version : 0;
}

int64_t spile_python_thread_id(struct spile_context *c)
{
	return arch_pthread_self(c->task);
}

int64_t spile_python_uses_gil(struct spile_context *c)
{
	struct python_process process;

	if (!spile_python_open(c, &process))
		return false;
	if (!process.objects->is_free_threaded)
		return true;
	for_each_interpreter(&process, interpreter)
		if ((s32)spile_python_word(&process, gil_of(&process, interpreter) +
							     process.objects->gil_enabled))
			return true;
	return false;
}

/* Where each interpreter has a GIL of its own, one that this thread holds is preferred. */
int64_t spile_python_gil_holder(struct spile_context *c)
{
	struct python_process process;
	u64 holder = 0;

	if (!spile_python_open(c, &process))
		return 0;
	for_each_interpreter(&process, interpreter)
		if (holder != arch_pthread_self(c->task))
			holder = id_of(&process, gil_holder(&process, interpreter)) ?: holder;
	return holder;
}

/*
 * Whether this thread has just released the GIL. Where the GIL is a plain lock, only the thread
 * that releases it ever wakes its waiters.
 */
static bool has_given_up(struct python_process *process, u64 interpreter, u64 gil)
{
	return process->python->running ||
	       (!gil_holder(process, interpreter) &&
		id_of(process, spile_python_word(process, gil + process->layout->gil_holder)) ==
			arch_pthread_self(process->c->task));
}

int64_t spile_python_is_in_gil(struct spile_context *c, int64_t address, int64_t only_if_given_up)
{
	struct python_process process;

	if (!spile_python_open(c, &process))
		return false;
	for_each_interpreter(&process, interpreter) {
		const u64 gil = gil_of(&process, interpreter);

		if (gil && address - gil < process.layout->gil_size)
			return !only_if_given_up || has_given_up(&process, interpreter, gil);
	}
	return false;
}
