// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes timed events as records. runtime/common/timed.h has their format.
 *
 * An event names a thread only by its id, so a thread is introduced first, by an event with its
 * names. A table remembers a fingerprint of each introduction. A new name, a reused id or a lost
 * record changes the fingerprint, and the thread is then introduced again. Only an introduction
 * writes the table, so CPUs share its lines. A collision costs one more introduction.
 */
#include "runtime/common/timed.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/library.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/mm.h>
#include <linux/string.h>

enum {
	FINGERPRINTS = 8192
};

static u64 fingerprints[FINGERPRINTS];
static atomic_t losses_told __read_mostly;

/* Storing through this, unlike memcpy(), writes each field straight to the ring. */
struct unaligned_item {
	struct spile_timed_item item;
} __packed;

static __always_inline char *start_event(struct spile_context *c, struct spile_timed_item item)
{
	char *at = spile_item_start(c, SPILE_TIMED_FORMAT, sizeof(item) + item.text_size);

	if (!at)
		return NULL;
	item.cpu = raw_smp_processor_id();
	((struct unaligned_item *)at)->item = item;
	return at + sizeof(item);
}

/* If this record is lost too, the count rises again, and the next event tells of both. */
static noinline void tell_of_loss(struct spile_context *c, s64 time)
{
	struct ring *ring = c->ring;

	if (!start_event(c, (struct spile_timed_item){ SPILE_TIMED_LOSS, .time = time,
						       .first = ring->lost_records }))
		return;
	ring->losses_told = ring->lost_records;
	atomic_inc(&losses_told);
}

static __always_inline s64 time_of_event(struct spile_context *c)
{
	const s64 time = spile_monotonic_time(c);

	if (unlikely(c->ring->losses_told != c->ring->lost_records))
		tell_of_loss(c, time);
	return time;
}

void spile_timed_event(struct spile_context *c, int64_t kind, int64_t thread, int64_t other,
		       int64_t first, int64_t second, int64_t stack_id,
		       const struct spile_string *text)
{
	const u32 size = min_t(u32, text->length, SPILE_LONGEST_TIMED_TEXT);
	char *at = start_event(c, (struct spile_timed_item){ kind, size, 0, thread, other,
							     time_of_event(c), first, second,
							     stack_id });

	if (at && size)
		memcpy(at, text->text, size);
}

void spile_timed_exec(struct spile_context *c, int64_t old_thread)
{
	const struct task_struct *task = c->task;
	const struct mm_struct *memory = spile_memory_of(c);
	const u64 start = memory ? READ_ONCE(memory->arg_start) : 0,
		  whole = memory ? READ_ONCE(memory->arg_end) - start : 0;
	const u32 size = min_t(u64, whole, SPILE_LONGEST_TIMED_TEXT);
	char *at = start_event(c, (struct spile_timed_item){ SPILE_TIMED_EXEC, size, 0, task->pid,
							     old_thread, time_of_event(c),
							     .first = whole > size });

	if (at && !spile_read_user(c, at, start, size))
		memset(at, 0, size);
}

static u64 mix_name(u64 hash, const char *name)
{
	for (u32 i = 0; i < TASK_COMM_LEN; i += sizeof(u64)) {
		u64 word;

		__builtin_memcpy(&word, name + i, sizeof(word));
		hash = (rol64(hash, 29) ^ word) * 0x9e3779b97f4a7c15;
	}
	return hash;
}

static __always_inline u64 fingerprint_of(const struct task_struct *task)
{
	const u64 identity = task->start_time + task->pid + atomic_read(&losses_told);

	return mix_name(mix_name(identity, task->comm), task->group_leader->comm);
}

/* Once a thread has been released, RCU no longer keeps its leader and its parent. */
int64_t spile_needs_introduction(struct spile_context *c)
{
	const struct task_struct *task = c->task;
	bool is_needed;

	rcu_read_lock();
	is_needed = task->pid && pid_alive(task) &&
		    READ_ONCE(fingerprints[(u32)task->pid % FINGERPRINTS]) != fingerprint_of(task);
	rcu_read_unlock();
	return is_needed;
}

/* Returns the size of the two names, or 0 for a thread that has been released. */
static u32 read_names(const struct task_struct *task, char names[static 2 * TASK_COMM_LEN],
		      s64 *parent, u64 *fingerprint)
{
	u32 size = 0;

	rcu_read_lock();
	if (pid_alive(task)) {
		*fingerprint = fingerprint_of(task);
		*parent = rcu_dereference(task->real_parent)->tgid;
		memcpy(names, task->group_leader->comm, TASK_COMM_LEN);
		size = strnlen(names, TASK_COMM_LEN - 1);
		names[size++] = '\0';
		memcpy(names + size, task->comm, TASK_COMM_LEN);
		size += strnlen(names + size, TASK_COMM_LEN - 1);
	}
	rcu_read_unlock();
	return size;
}

/* The names are copied first, since a sleepable handler may wait for room in its ring. */
void spile_introduce(struct spile_context *c, int64_t is_reported)
{
	const struct task_struct *task = c->task;
	struct spile_timed_item item = {
		SPILE_TIMED_THREAD,
		.thread = task->pid,
		.other = task->tgid,
		.time = time_of_event(c),
		.first = (is_reported ? SPILE_THREAD_IS_REPORTED : 0) |
			 (task->flags & PF_KTHREAD ? SPILE_THREAD_IS_KERNELS : 0),
	};
	char names[2 * TASK_COMM_LEN];
	u64 fingerprint = 0;
	s64 parent = 0;
	char *at;

	item.text_size = read_names(task, names, &parent, &fingerprint);
	item.second = parent;
	at = item.text_size ? start_event(c, item) : NULL;
	if (!at)
		return;
	memcpy(at, names, item.text_size);
	WRITE_ONCE(fingerprints[(u32)task->pid % FINGERPRINTS], fingerprint);
}
