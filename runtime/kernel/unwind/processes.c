// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/processes.h"

#include "arch_cpu.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/unwind/atomic_memory.h"

#include <linux/hashtable.h>
#include <linux/uaccess.h>

enum {
	MOST_MAPPINGS = 2000, /* of one process */
};

struct process {
	struct hlist_node node;
	pid_t id;
	bool is_scanned;
	u64 memory; /* the address space's id, which grows at each exec */
	struct code_map __rcu *map;
	struct jit __rcu *jit;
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

struct process_code spile_code_of(const struct task_struct *task, const struct mm_struct *memory)
{
	const struct process *process = find(task->tgid);

	if (!process || READ_ONCE(process->memory) != arch_address_space_id(memory))
		return (struct process_code){ &empty };
	return (struct process_code){ rcu_dereference(process->map),
				      rcu_dereference(process->jit) };
}

static struct jit *jit_of(const struct process *process)
{
	return process ? rcu_dereference_protected(process->jit, lockdep_is_held(&lock)) : NULL;
}

/* The process takes over one of the jit's users. */
static void set_jit(struct process *process, struct jit *jit)
{
	struct jit *old = jit_of(process);

	rcu_assign_pointer(process->jit, jit);
	spile_jit_put(old);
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
	set_jit(process, NULL);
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
 * Returns the process that an update is for, or NULL. An update for an older address space than the
 * one on record comes from a scan that raced with an exec, and is ignored.
 */
static struct process *find_to_update(const struct task_struct *task,
				      const struct mm_struct *memory)
{
	struct process *process = find_or_add(task->tgid);

	if (process && process->memory < arch_address_space_id(memory)) {
		set_map(process, &empty);
		set_jit(process, NULL);
		WRITE_ONCE(process->memory, arch_address_space_id(memory));
	}
	return process && process->memory == arch_address_space_id(memory) ? process : NULL;
}

void spile_process_map(const struct task_struct *task, const struct mm_struct *memory,
		       struct mapping mapping)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find_to_update(task, memory);
	if (process && would_change(map_of(process), mapping))
		set_map(process, with_mapping(map_of(process), mapping));
	compat_probe_unlock(&lock);
}

void spile_process_add_generated_code(struct task_struct *task, const struct mm_struct *memory,
				      u64 start, u64 end)
{
	struct process *process;

	compat_probe_lock(&lock);
	process = find_to_update(task, memory);
	if (process && !jit_of(process))
		set_jit(process, spile_jit_add(task, memory, NULL));
	if (jit_of(process))
		spile_jit_add_code(jit_of(process), start, end);
	compat_probe_unlock(&lock);
}

void spile_process_add_jit_file(struct task_struct *task, const struct mm_struct *memory,
				enum spile_jit_file kind, struct file *file)
{
	struct process *process;
	struct jit *jit;

	compat_probe_lock(&lock);
	process = find_to_update(task, memory);
	jit = jit_of(process);
	if (process && !(jit && spile_jit_take_file(jit, task, kind, file))) {
		jit = spile_jit_add(task, memory, jit);
		if (jit && spile_jit_take_file(jit, task, kind, file))
			set_jit(process, jit);
	}
	compat_probe_unlock(&lock);
}

struct jit *spile_process_pin_jit(const struct task_struct *task, const struct mm_struct *memory)
{
	struct jit *jit;

	rcu_read_lock();
	compat_probe_lock(&lock);
	jit = spile_code_of(task, memory).jit;
	if (jit)
		spile_jit_pin(jit);
	compat_probe_unlock(&lock);
	rcu_read_unlock();
	return jit;
}

int spile_process_describe_jit(struct spile_jit __user *request)
{
	struct spile_jit answer;
	struct jit *jit;
	u32 number;

	if (get_user(number, &request->number))
		return -EFAULT;
	compat_probe_lock(&lock);
	jit = number < SPILE_FIRST_JIT ? jit_of(find(number)) : spile_jit_numbered(number);
	if (jit)
		spile_jit_pin(jit);
	compat_probe_unlock(&lock);
	if (!jit)
		return -ENOENT;
	spile_jit_describe(jit, &answer);
	return copy_to_user(request, &answer, sizeof(answer)) ? -EFAULT : 0;
}

void spile_process_fork(const struct task_struct *parent, const struct task_struct *child)
{
	struct process *from, *process;

	compat_probe_lock(&lock);
	from = find(parent->tgid);
	process = find_or_add(child->tgid);
	if (process) {
		set_map(process, from ? map_of(from) : &empty);
		if (jit_of(from))
			jit_of(from)->users++;
		set_jit(process, jit_of(from));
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
	spile_jits_destroy();
	compat_probe_unlock(&lock);
}
