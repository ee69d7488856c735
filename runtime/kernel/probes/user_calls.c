// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/user_calls.h"

#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/hooks.h"

#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>

enum {
	WAYS = USER_CALLS_PER_SET,
	FEWEST_CALLS = 16384,
	USUAL_CALLS = 32768,
	MOST_CALLS = 1 << 19,
	/*
	 * The table grows beyond FEWEST_CALLS only within these sizes: by default, and for
	 * .maxactive.
	 */
	USUAL_BYTES = SZ_8M,
	MOST_BYTES = SZ_64M,
	CALLER_BITS = 65536,
};

/*
 * The lock is taken only in a task's own context, and held for one pass over the set. Threads have
 * different frames, and so mostly different sets, which must then share no cache line.
 */
struct call_set {
	raw_spinlock_t lock;
	u64 entries; /* how many calls it has had */
	unsigned long used; /* a bit for each way that has a call */
	pid_t processes[WAYS];
} ____cacheline_aligned;

/* Visits the ways that had calls as the loop began. */
#define for_each_used_way(way, set)                                                        \
	for (u32 way, left_ = READ_ONCE((set)->used); left_ && (way = __ffs(left_), true); \
	     left_ &= left_ - 1)

static_assert(WAYS <= BITS_PER_TYPE(u32));

/* A probe's calls that were dropped as dead. */
struct dropped_calls {
	atomic_t count;
	/*
	 * Set once the program copies stacks. Dropped calls may then be alive, and return
	 * unnoticed, so they count as misses.
	 */
	bool are_missed;
};

static struct call_set *sets __read_mostly;
static char *calls __read_mostly;
static u32 set_bits __read_mostly, call_size __read_mostly;
static struct dropped_calls *dropped; /* by the probe's number */
/*
 * A bit for each hash of a process id that has had a call. Other processes' forks skip the table.
 */
static DECLARE_BITMAP(callers, CALLER_BITS);

static struct call_set *set_for(pid_t process, u64 frame)
{
	return &sets[hash_64(hash_64(frame, 32) + process, set_bits)];
}

static struct user_call *call_in(const struct call_set *set, u32 way)
{
	return (struct user_call *)(calls + ((size_t)(set - sets) * WAYS + way) * call_size);
}

static const struct spile_return_details *returns_of(const struct spile_probe *probe)
{
	return ((const struct spile_uprobe_details *)probe->details)->returns;
}

static void vacate(struct call_set *set, u32 way)
{
	WRITE_ONCE(set->used, set->used & ~BIT(way));
}

/*
 * Returns the call in a used way if it is the current process's, is in that frame, and is not held.
 */
static inline struct user_call *call_of_frame(const struct call_set *set, u32 way, u64 frame)
{
	struct user_call *call = call_in(set, way);

	return set->processes[way] == current->tgid && call->position.frame == frame &&
			       call->exec_id == current->self_exec_id &&
			       !smp_load_acquire(&call->is_held) ?
		       call :
		       NULL;
}

static void note_dropped(const struct spile_probe *probe)
{
	if (spile_user_calls_may_be_lost(probe))
		spile_count_misses(probe, SPILE_MISSED_ENTRY, 1);
	else
		atomic_inc(&dropped[probe->number].count);
}

/*
 * From now on the probe's dropped calls count as misses. A function that returns only from its own
 * body needs none of this, since there the return of a dropped call is noticed.
 */
static void note_copied_stacks(const struct spile_probe *probe)
{
	const struct spile_return_details *returns = returns_of(probe);
	struct dropped_calls *own = &dropped[probe->number];

	if (!returns->is_open && returns->exits.count == returns->own_exit_count)
		return;
	WRITE_ONCE(own->are_missed, true);
	spile_count_misses(probe, SPILE_MISSED_ENTRY, atomic_xchg(&own->count, 0));
}

static bool has_gone(pid_t process, const struct user_call *call)
{
	const struct task_struct *task;
	bool gone;

	rcu_read_lock();
	task = pid_task(find_pid_ns(process, &init_pid_ns), PIDTYPE_PID);
	gone = !task || READ_ONCE(task->self_exec_id) != call->exec_id;
	rcu_read_unlock();
	return gone;
}

static bool is_better_victim(const struct user_call *call, const struct user_call *other)
{
	return call->is_superseded == other->is_superseded ? call->order < other->order :
							     call->is_superseded;
}

/*
 * Frees a way of a full set, and returns it, or WAYS if all the calls are held. Calls of processes
 * that have gone are evicted first, then superseded calls, and then the oldest.
 */
static u32 evict(struct call_set *set)
{
	const struct user_call *victim = NULL;
	u32 chosen = WAYS, vacant = WAYS;

	for (u32 way = 0; way < WAYS; way++) {
		const struct user_call *call = call_in(set, way);

		if (smp_load_acquire(&call->is_held))
			continue;
		if (has_gone(set->processes[way], call)) {
			vacate(set, way);
			vacant = way;
		} else if (!victim || is_better_victim(call, victim)) {
			victim = call;
			chosen = way;
		}
	}
	if (vacant < WAYS || !victim)
		return vacant;
	if (victim->is_superseded)
		note_dropped(victim->probe);
	else if (!victim->is_counted)
		spile_count_misses(victim->probe, SPILE_MISSED_RETURN_SLOT, 1);
	return chosen;
}

static struct user_call *insert(struct call_set *set, pid_t process, const struct user_call *model)
{
	struct user_call *call;
	u32 way = ffz(set->used);

	if (way == WAYS)
		way = evict(set);
	if (way == WAYS) {
		spile_count_misses(model->probe, SPILE_MISSED_RETURN_SLOT, 1);
		return NULL;
	}
	if (!test_bit(process % CALLER_BITS, callers))
		set_bit(process % CALLER_BITS, callers);
	call = call_in(set, way);
	*call = *model;
	call->is_held = true;
	WRITE_ONCE(set->processes[way], process);
	WRITE_ONCE(set->used, set->used | BIT(way));
	return call;
}

static bool is_at(const struct user_call *call, const struct call_position *position)
{
	return call->position.return_address == position->return_address &&
	       call->position.fingerprint == position->fingerprint;
}

/*
 * Updates the frame's earlier calls for a new one. Those at another position are superseded. A tail
 * call leaves the position as it was, so those at the same position are still in progress. The
 * probe's own call is the exception, unless its function can reach itself by tail calls: that call
 * was abandoned, or has looped back to its first instruction, as Go does after growing a stack.
 * Returns how many calls it drops that may be in progress all the same.
 */
static u32 settle_frame(struct call_set *set, const struct spile_probe *probe,
			const struct call_position *position)
{
	const struct spile_return_details *returns = returns_of(probe);
	u32 displaced = 0;

	for_each_used_way(way, set) {
		struct user_call *call = call_of_frame(set, way, position->frame);

		if (call && !is_at(call, position))
			call->is_superseded = true;
		if (!call || call->probe != probe || !is_at(call, position) ||
		    (returns->is_tail_recursive && !call->is_superseded))
			continue;
		vacate(set, way);
		if (returns->may_be_tail_recursive && !call->is_superseded)
			displaced += call->displaced + !call->is_counted;
		else if (!returns->is_go)
			note_dropped(probe);
	}
	return displaced;
}

struct user_call *spile_user_call_add(const struct spile_probe *probe,
				      const struct call_position *position)
{
	struct call_set *set = set_for(current->tgid, position->frame);
	struct user_call *call;
	u32 displaced;

	raw_spin_lock(&set->lock);
	displaced = settle_frame(set, probe, position);
	call = insert(set, current->tgid,
		      &(struct user_call){ .position = *position,
					   .probe = probe,
					   .order = ++set->entries,
					   .exec_id = current->self_exec_id,
					   .thread = current->pid,
					   .displaced = displaced });
	raw_spin_unlock(&set->lock);
	return call;
}

struct user_call *
spile_user_call_find(u64 frame, bool (*accepts)(const struct user_call *call, const void *data),
		     const void *data)
{
	struct call_set *set = set_for(current->tgid, frame);
	struct user_call *found = NULL;

	raw_spin_lock(&set->lock);
	for_each_used_way(way, set) {
		struct user_call *call = call_of_frame(set, way, frame);

		if (call && (!found || call->order > found->order) && accepts(call, data))
			found = call;
	}
	if (found)
		found->is_held = true;
	raw_spin_unlock(&set->lock);
	return found;
}

void spile_user_call_release(struct user_call *call)
{
	smp_store_release(&call->is_held, false);
}

void spile_user_call_remove(struct user_call *call)
{
	const size_t number = ((char *)call - calls) / call_size;
	struct call_set *set = &sets[number / WAYS];

	/* A superseded call that returns has had its stack copied back over the later ones. */
	if (call->is_superseded)
		note_copied_stacks(call->probe);
	raw_spin_lock(&set->lock);
	for_each_used_way(way, set) {
		struct user_call *other =
			call->is_superseded ? call_of_frame(set, way, call->position.frame) : NULL;

		if (other && !is_at(other, &call->position))
			other->is_superseded = true;
	}
	vacate(set, number % WAYS);
	raw_spin_unlock(&set->lock);
}

bool spile_user_call_claim_dropped(const struct spile_probe *probe)
{
	return atomic_dec_if_positive(&dropped[probe->number].count) >= 0;
}

bool spile_user_calls_may_be_lost(const struct spile_probe *probe)
{
	return READ_ONCE(dropped[probe->number].are_missed);
}

/* The copy keeps its order, so that tail calls return from the innermost out in the child too. */
static void copy_call(const struct user_call *call, const struct task_struct *child)
{
	struct call_set *set = set_for(child->tgid, call->position.frame);
	struct user_call *copy;

	raw_spin_lock(&set->lock);
	set->entries = max(set->entries, call->order);
	copy = insert(set, child->tgid, call);
	raw_spin_unlock(&set->lock);
	if (!copy)
		return;
	memcpy(copy->saved, call->saved, call->probe->saved_size);
	copy->thread = child->pid;
	copy->is_counted = false;
	spile_user_call_release(copy);
}

static struct user_call *hold_if_forked(struct call_set *set, u32 way)
{
	struct user_call *call = call_in(set, way);

	raw_spin_lock(&set->lock);
	if (set->used & BIT(way) && call == call_of_frame(set, way, call->position.frame) &&
	    call->thread == current->pid && !call->is_superseded)
		call->is_held = true;
	else
		call = NULL;
	raw_spin_unlock(&set->lock);
	return call;
}

/* The child of fork or vfork returns from all the calls that the forking thread is in. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (child->tgid == parent->tgid || !test_bit(parent->tgid % CALLER_BITS, callers))
		return;
	for (struct call_set *set = sets; set < sets + BIT(set_bits); set++) {
		for_each_used_way(way, set) {
			struct user_call *call = READ_ONCE(set->processes[way]) == parent->tgid ?
							 hold_if_forked(set, way) :
							 NULL;

			if (call) {
				copy_call(call, child);
				spile_user_call_release(call);
			}
		}
	}
}

static struct hook fork_hook = { "sched_process_fork", on_fork };

/* The sets fill unevenly, so there is room for twice the calls that were asked for. */
static u32 choose_capacity(u32 asked)
{
	const u32 usual = USUAL_CALLS * call_size <= USUAL_BYTES ? USUAL_CALLS : FEWEST_CALLS;
	const u32 most = rounddown_pow_of_two(min_t(u32, MOST_CALLS, MOST_BYTES / call_size));

	return max_t(u32, usual, min_t(u64, most, roundup_pow_of_two(2 * (u64)asked + 1)));
}

int spile_user_calls_create(u32 asked, u32 saved_size)
{
	u32 capacity;

	call_size = sizeof(struct user_call) + ALIGN(saved_size, sizeof(u64));
	capacity = choose_capacity(asked);
	set_bits = ilog2(capacity / WAYS);
	sets = spile_allocate_zeroed(BIT(set_bits), sizeof(*sets));
	calls = spile_allocate_zeroed(capacity, call_size);
	dropped = spile_allocate_zeroed(spile_script.probe_count, sizeof(*dropped));
	if (!sets || !calls || !dropped)
		return -ENOMEM;
	for (u32 i = 0; i < BIT(set_bits); i++)
		raw_spin_lock_init(&sets[i].lock);
	return spile_hook_attach(&fork_hook);
}

void spile_user_calls_destroy(void)
{
	spile_hooks_detach(&fork_hook, 1);
	kvfree(dropped);
	kvfree(calls);
	kvfree(sets);
}
