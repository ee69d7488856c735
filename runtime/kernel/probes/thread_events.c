// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel can let a new thread inherit events, but then fails the program's clone() if one
 * cannot be made, and gives no way to find a thread's own copy. So each thread has a record here
 * instead.
 *
 * Making an event can sleep, and the hooks on fork and exec cannot. They only claim a record, and
 * the thread makes its own events before it next runs in user space. So it misses nothing. When the
 * kernel frees a task, its record is marked, and a worker releases the events.
 *
 * The records are a hash table in which a task may have any of the WINDOW places after its hash.
 * Claims take a raw lock, and lookups take none. A record's events change only under the mutex.
 */
#include "runtime/kernel/probes/thread_events.h"

#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/hash.h>
#include <linux/kref.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

enum {
	HASH_BITS_USED = 13,
	WINDOW = 32,
	RECORD_COUNT = (1 << HASH_BITS_USED) + WINDOW,
	BYTES_PER_EVENT = 2 * sizeof(struct perf_event),
};

/* The `task` of a record whose events are yet to be released. */
#define ENDED ((struct task_struct *)1)

struct record {
	/* This holds no reference. It can also be ENDED, or NULL if the record is free. */
	struct task_struct *task;
	struct perf_event **events; /* by probe, or NULL */
	struct task_struct *surveyed; /* a reference to the task, during the survey at the start */
	struct thread_events *owner;
	struct deferred deferred;
	bool is_queued;
};

struct thread_events {
	const struct spile_probe_group *group;
	const struct thread_event_kind *kind;
	struct hook hooks[3];
	struct work_struct reaper;
	raw_spinlock_t claims;
	struct mutex mutex;
	bool has_stopped;
	/* The users are the provider and each queued record, whose work can outlast the run. */
	struct kref users;
	struct record records[RECORD_COUNT];
};

static struct record *find_in_window(struct thread_events *all, const struct task_struct *of,
				     const struct task_struct *holding)
{
	struct record *first = &all->records[hash_ptr(of, HASH_BITS_USED)];

	for (struct record *record = first; record < first + WINDOW; record++)
		if (smp_load_acquire(&record->task) == holding)
			return record;
	return NULL;
}

static bool is_wanted(const struct thread_events *all, const struct spile_probe *probe,
		      const struct task_struct *task, const struct mm_struct *memory)
{
	return memory && !(task->flags & PF_KTHREAD) && all->kind->is_for(probe, task, memory);
}

/* Returns the task's record, which is new if it has none and some probe is for it. */
static struct record *claim(struct thread_events *all, struct task_struct *task)
{
	struct record *record = find_in_window(all, task, task);
	unsigned long flags;

	for (u32 i = 0; !record && i < all->group->count; i++) {
		if (!is_wanted(all, &all->group->probes[i], task, task->mm))
			continue;
		raw_spin_lock_irqsave(&all->claims, flags);
		record = find_in_window(all, task, task) ?: find_in_window(all, task, NULL);
		if (record)
			WRITE_ONCE(record->task, task);
		raw_spin_unlock_irqrestore(&all->claims, flags);
		if (!record)
			spile_note_arming(&all->group->probes[i], -EUSERS);
	}
	return record;
}

static void release_events(const struct thread_events *all, struct record *record)
{
	struct perf_event **events = xchg(&record->events, NULL);

	for (u32 i = 0; events && i < all->group->count; i++)
		if (events[i])
			perf_event_release_kernel(events[i]);
	kfree(events);
}

/* With no `memory`, the event is only a trial, and never counts. */
static struct perf_event *make_event(const struct thread_events *all,
				     const struct spile_probe *probe, struct task_struct *task,
				     const struct mm_struct *memory)
{
	struct perf_event_attr attributes = { .size = sizeof(attributes) };

	if (!spile_can_spare(BYTES_PER_EVENT))
		return ERR_PTR(-ENOMEM);
	all->kind->set_attributes(probe, memory, &attributes);
	attributes.disabled = !memory;
	return perf_event_create_kernel_counter(&attributes, -1, task, all->kind->on_event,
						(void *)probe);
}

/* Each failure is noted against its probe, except that of a thread that is ending. */
static int make_events(const struct thread_events *all, struct record *record,
		       struct task_struct *task)
{
	struct perf_event **events = kcalloc(all->group->count, sizeof(*events), GFP_KERNEL);
	struct mm_struct *memory = get_task_mm(task);
	int result = 0;

	for (u32 i = 0; i < all->group->count; i++) {
		const struct spile_probe *probe = &all->group->probes[i];
		struct perf_event *event;

		if (!is_wanted(all, probe, task, memory))
			continue;
		event = events ? make_event(all, probe, task, memory) : ERR_PTR(-ENOMEM);
		if (!IS_ERR(event))
			events[i] = event;
		else if (!(task->flags & PF_EXITING))
			result = spile_note_arming(probe, PTR_ERR(event)) ?: result;
	}
	if (memory)
		mmput(memory);
	smp_store_release(&record->events, events);
	return result;
}

/*
 * Events that this machine cannot have fail the run at its start, though no thread may be due yet.
 */
static int try_events(const struct thread_events *all)
{
	struct record trial = { .events = kcalloc(all->group->count, sizeof(*trial.events),
						  GFP_KERNEL) };
	int result = trial.events ? 0 : -ENOMEM;

	for (u32 i = 0; !result && i < all->group->count; i++) {
		struct perf_event *event = make_event(all, &all->group->probes[i], current, NULL);

		if (IS_ERR(event))
			result = spile_note_arming(&all->group->probes[i], PTR_ERR(event));
		else
			trial.events[i] = event;
	}
	release_events(all, &trial);
	return result;
}

static void destroy(struct kref *users)
{
	kvfree(container_of(users, struct thread_events, users));
}

static void renew_own_events(struct deferred *deferred)
{
	struct record *record = container_of(deferred, struct record, deferred);
	struct thread_events *all = record->owner;

	mutex_lock(&all->mutex);
	if (!all->has_stopped) {
		release_events(all, record);
		make_events(all, record, current);
	}
	WRITE_ONCE(record->is_queued, false);
	mutex_unlock(&all->mutex);
	kref_put(&all->users, destroy);
}

/* The task is the current one, or has yet to run. */
static void queue_renewal(struct thread_events *all, struct task_struct *task)
{
	struct record *record = claim(all, task);

	if (!record || record->is_queued)
		return;
	record->owner = all;
	record->deferred.run = renew_own_events;
	record->is_queued = spile_defer_to(task, &record->deferred);
	if (record->is_queued)
		kref_get(&all->users);
}

static void on_fork(void *all, struct task_struct *parent, struct task_struct *child)
{
	queue_renewal(all, child);
}

static void on_exec(void *all, struct task_struct *task, pid_t old_pid, void *program)
{
	queue_renewal(all, task);
}

/* The events outlast the task's exit, so that process.end can still read them. */
static void on_free(void *data, struct task_struct *task)
{
	struct thread_events *all = data;
	struct record *record = find_in_window(all, task, task);

	if (!record)
		return;
	WRITE_ONCE(record->task, ENDED);
	schedule_work(&all->reaper);
}

static void reap(struct work_struct *work)
{
	struct thread_events *all = container_of(work, struct thread_events, reaper);

	for (struct record *record = all->records; record < all->records + RECORD_COUNT; record++) {
		if (READ_ONCE(record->task) != ENDED)
			continue;
		mutex_lock(&all->mutex);
		release_events(all, record);
		smp_store_release(&record->task, NULL);
		mutex_unlock(&all->mutex);
	}
}

/* The command of -c waits in a fork of spile-run, and gets its events once it is executed. */
static bool awaits_exec(const struct task_struct *task)
{
	return task->flags & PF_FORKNOEXEC && thread_group_leader((struct task_struct *)task) &&
	       rcu_dereference(task->real_parent)->tgid == current->tgid;
}

/* Gives events to the threads that exist. RCU keeps each from being freed before its claim. */
static int survey(struct thread_events *all)
{
	struct task_struct *process, *task;
	int result = 0;

	mutex_lock(&all->mutex);
	rcu_read_lock();
	for_each_process_thread(process, task) {
		struct record *record;

		task_lock(task);
		record = awaits_exec(task) ? NULL : claim(all, task);
		task_unlock(task);
		if (record && !record->surveyed)
			record->surveyed = get_task_struct(task);
	}
	rcu_read_unlock();
	for (struct record *record = all->records; record < all->records + RECORD_COUNT; record++) {
		task = record->surveyed;
		if (!task)
			continue;
		record->surveyed = NULL;
		if (!result && !record->events)
			result = make_events(all, record, task);
		put_task_struct(task);
	}
	mutex_unlock(&all->mutex);
	return result;
}

int spile_thread_events_start(const struct spile_probe_group *group,
			      const struct thread_event_kind *kind, struct thread_events **result)
{
	int failure = spile_watch_start();
	struct thread_events *all = failure ? NULL : spile_allocate_zeroed(1, sizeof(*all));

	if (!all)
		return failure ?: -ENOMEM;
	all->group = group;
	all->kind = kind;
	all->hooks[0] = (struct hook){ "sched_process_free", on_free, .data = all };
	all->hooks[1] = (struct hook){ "sched_process_fork", on_fork, .data = all };
	all->hooks[2] = (struct hook){ "sched_process_exec", on_exec, .data = all };
	INIT_WORK(&all->reaper, reap);
	raw_spin_lock_init(&all->claims);
	mutex_init(&all->mutex);
	kref_init(&all->users);
	smp_store_release(result, all);
	failure = try_events(all);
	for (u32 i = 0; !failure && i < ARRAY_SIZE(all->hooks); i++)
		failure = spile_hook_attach(&all->hooks[i]);
	return failure ?: survey(all);
}

void spile_thread_events_stop(struct thread_events *all)
{
	if (all) {
		spile_hooks_detach(all->hooks, ARRAY_SIZE(all->hooks));
		cancel_work_sync(&all->reaper);
		mutex_lock(&all->mutex);
		all->has_stopped = true;
		for (u32 i = 0; i < RECORD_COUNT; i++)
			release_events(all, &all->records[i]);
		mutex_unlock(&all->mutex);
		kref_put(&all->users, destroy);
	}
	spile_watch_stop();
}

struct perf_event *spile_thread_event(struct thread_events *all, u32 index, bool *is_coming)
{
	const struct record *record = find_in_window(all, current, current);
	struct perf_event **events = record ? smp_load_acquire(&record->events) : NULL;

	*is_coming = record && READ_ONCE(record->is_queued) &&
		     is_wanted(all, &all->group->probes[index], current, current->mm);
	return events ? events[index] : NULL;
}
