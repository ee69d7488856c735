// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/processes.h"

#include "arch_cpu.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/unwind/atomic_memory.h"

#include <linux/hashtable.h>

enum {
	MOST_MAPPINGS = 2000, /* of one process */
};

struct process {
	struct hlist_node node;
	pid_t id;
	bool is_scanned;
	u64 memory; /* the address space's id, which grows at each exec */
	struct code_map __rcu *map;
};

static DEFINE_READ_MOSTLY_HASHTABLE(processes, 10);
static COMPAT_DEFINE_PROBE_LOCK(lock);
static struct code_map empty __read_mostly; /* its users are not counted */

static struct process *find(pid_t id)
{
	struct process *process;

	hash_for_each_possible_rcu(processes, process, node, id, lockdep_is_held(&lock))
		if (process->id == id)
			return process;
	return NULL;
}

const struct code_map *spile_code_map_of(const struct task_struct *task,
					 const struct mm_struct *memory)
{
	const struct process *process = find(task->tgid);

	return process && READ_ONCE(process->memory) == arch_address_space_id(memory) ?
		       rcu_dereference(process->map) :
		       &empty;
}

static struct code_map *map_of(const struct process *process)
{
	return rcu_dereference_protected(process->map, lockdep_is_held(&lock));
}

static void set_map(struct process *process, struct code_map *map)
{
	struct code_map *old = map_of(process);

	if (map != &empty)
		map->users++;
	rcu_assign_pointer(process->map, map);
	if (old && old != &empty && !--old->users)
		spile_atomic_free_rcu(old);
}

static struct process *find_or_add(pid_t id)
{
	struct process *process = find(id);

	if (process)
		return process;
	process = spile_atomic_alloc(sizeof(*process));
	if (process) {
		process->id = id;
		set_map(process, &empty);
		hash_add_rcu(processes, &process->node, id);
	}
	return process;
}

static void drop(struct process *process)
{
	set_map(process, &empty);
	hash_del_rcu(&process->node);
	spile_atomic_free_rcu(process);
}

/* Appends the part of the mapping that lies between `from` and `to`, if it has an image. */
static void append(struct code_map *map, struct mapping mapping, u64 from, u64 to)
{
	mapping.start = max(mapping.start, from);
	mapping.end = min(mapping.end, to);
	if (mapping.image && mapping.start < mapping.end)
		map->mappings[map->count++] = mapping;
}

/*
 * A JIT compiler calls mprotect() all the time, and a change that alters nothing must not allocate.
 */
static bool would_change(const struct code_map *map, struct mapping added)
{
	for (const struct mapping *old = map->mappings; old < map->mappings + map->count; old++)
		if (old->start < added.end && added.start < old->end)
			return old->image != added.image || old->bias != added.bias ||
			       old->start > added.start || old->end < added.end;
	return added.image;
}

/* Returns a copy of `old` with the mapping laid over it, or the empty map if there is no room. */
static struct code_map *with_mapping(const struct code_map *old, struct mapping added)
{
	struct code_map *map =
		old->count < MOST_MAPPINGS ?
			spile_atomic_alloc(struct_size(map, mappings, old->count + 2)) :
			NULL;

	if (!map)
		return &empty;
	for (u32 i = 0; i < old->count; i++)
		append(map, old->mappings[i], 0, added.start);
	append(map, added, 0, U64_MAX);
	for (u32 i = 0; i < old->count; i++)
		append(map, old->mappings[i], added.end, U64_MAX);
	return map;
}

/*
 * An update for an older address space than the one on record comes from a scan that raced with an
 * exec, and is ignored.
 */
void spile_process_map(const struct task_struct *task, const struct mm_struct *memory,
		       struct mapping mapping)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find_or_add(task->tgid);
	if (process && process->memory < arch_address_space_id(memory)) {
		set_map(process, &empty);
		WRITE_ONCE(process->memory, arch_address_space_id(memory));
	}
	if (process && process->memory == arch_address_space_id(memory) &&
	    would_change(map_of(process), mapping))
		set_map(process, with_mapping(map_of(process), mapping));
	compat_probe_unlock(&lock);
}

void spile_process_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct process *from, *process;

	compat_probe_lock(&lock);
	from = find(parent->tgid);
	process = find_or_add(child->tgid);
	if (process) {
		set_map(process, from ? map_of(from) : &empty);
		WRITE_ONCE(process->memory, arch_address_space_id(child->mm));
		process->is_scanned = from && from->is_scanned;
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

bool spile_process_is_scanned(const struct task_struct *task)
{
	const struct process *process = find(task->tgid);

	return process && READ_ONCE(process->is_scanned);
}

void spile_process_mark_scanned(const struct task_struct *task)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find(task->tgid);
	if (process)
		WRITE_ONCE(process->is_scanned, true);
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
