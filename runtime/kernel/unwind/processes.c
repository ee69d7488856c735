// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/processes.h"

#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/unwind/atomic_memory.h"

#include <linux/hashtable.h>

enum {
	MOST_MAPPINGS = 2000, /* of one process */
};

struct process {
	struct hlist_node node;
	pid_t id;
	bool is_whole;
	u64 memory; /* tells one program of a process from the next */
	struct layout __rcu *layout;
};

static DEFINE_HASHTABLE(processes, 10);
static COMPAT_DEFINE_PROBE_LOCK(lock);
static struct layout empty;

static u64 serial_of(const struct mm_struct *memory)
{
	return memory->context.ctx_id;
}

static struct process *find(pid_t id)
{
	struct process *process;

	hash_for_each_possible_rcu(processes, process, node, id, lockdep_is_held(&lock))
		if (process->id == id)
			return process;
	return NULL;
}

const struct layout *spile_layout_of(const struct task_struct *task, const struct mm_struct *memory)
{
	const struct process *process = find(task->tgid);

	return process && READ_ONCE(process->memory) == serial_of(memory) ?
		       rcu_dereference(process->layout) :
		       &empty;
}

static struct layout *layout_of(const struct process *process)
{
	return rcu_dereference_protected(process->layout, lockdep_is_held(&lock));
}

static void set_layout(struct process *process, struct layout *layout)
{
	struct layout *old = layout_of(process);

	layout->users++;
	rcu_assign_pointer(process->layout, layout);
	if (old && old != &empty && !--old->users)
		spile_reserve_give_later(old);
}

static struct process *find_or_add(pid_t id)
{
	struct process *process = find(id);

	if (process)
		return process;
	process = spile_reserve_take(sizeof(*process));
	if (process) {
		process->id = id;
		set_layout(process, &empty);
		hash_add_rcu(processes, &process->node, id);
	}
	return process;
}

static void drop(struct process *process)
{
	set_layout(process, &empty);
	hash_del_rcu(&process->node);
	spile_reserve_give_later(process);
}

static void append(struct layout *layout, struct mapping mapping, u64 from, u64 to)
{
	mapping.start = max(mapping.start, from);
	mapping.end = min(mapping.end, to);
	if (mapping.image && mapping.start < mapping.end)
		layout->mappings[layout->count++] = mapping;
}

/* A JIT compiler changes its pages all the time, and that must cost no allocation. */
static bool would_change(const struct layout *layout, struct mapping new)
{
	for (const struct mapping *old = layout->mappings; old < layout->mappings + layout->count;
	     old++)
		if (old->start < new.end &&new.start < old->end)
			return old->image != new.image || old->bias != new.bias ||
			       old->start > new.start || old->end < new.end;
	return new.image;
}

/* With no room it gives the empty one: no names are better than wrong ones. */
static struct layout *with_mapping(const struct layout *old, struct mapping new)
{
	struct layout *layout =
		old->count < MOST_MAPPINGS ?
			spile_reserve_take(struct_size(layout, mappings, old->count + 2)) :
			NULL;

	if (!layout)
		return &empty;
	for (u32 i = 0; i < old->count; i++)
		append(layout, old->mappings[i], 0, new.start);
	append(layout, new, 0, U64_MAX);
	for (u32 i = 0; i < old->count; i++)
		append(layout, old->mappings[i], new.end, U64_MAX);
	return layout;
}

/* Nothing is done at an munmap: what is there no longer can hold no frame until it is mapped again.
 */
void spile_process_map(const struct task_struct *task, const struct mm_struct *memory,
		       struct mapping mapping)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find_or_add(task->tgid);
	if (process && process->memory < serial_of(memory)) {
		set_layout(process, &empty);
		WRITE_ONCE(process->memory, serial_of(memory));
	}
	if (process && process->memory == serial_of(memory) &&
	    would_change(layout_of(process), mapping))
		set_layout(process, with_mapping(layout_of(process), mapping));
	compat_probe_unlock(&lock);
}

void spile_process_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct process *from, *process;

	compat_probe_lock(&lock);
	from = find(parent->tgid);
	process = find_or_add(child->tgid);
	if (process) {
		set_layout(process, from ? layout_of(from) : &empty);
		WRITE_ONCE(process->memory, serial_of(child->mm));
		process->is_whole = from && from->is_whole;
	}
	compat_probe_unlock(&lock);
}

void spile_process_exit(const struct task_struct *task)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find(task->tgid);
	if (process)
		drop(process);
	compat_probe_unlock(&lock);
}

bool spile_process_is_whole(const struct task_struct *task)
{
	const struct process *process = find(task->tgid);

	return process && READ_ONCE(process->is_whole);
}

void spile_process_mark_whole(const struct task_struct *task)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find(task->tgid);
	if (process)
		WRITE_ONCE(process->is_whole, true);
	compat_probe_unlock(&lock);
}

void spile_processes_destroy(void)
{
	struct hlist_node *next;
	struct process *process;
	u32 bucket;

	compat_probe_lock(&lock);
	hash_for_each_safe(processes, bucket, next, process, node)
		drop(process);
	compat_probe_unlock(&lock);
}
