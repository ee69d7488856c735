// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The probes process.begin, .end, .thread.begin, .thread.end and .syscall.
 *
 * A process's main thread may leave before the others, and any thread may execute a program. So the
 * main thread has no events of its own, and the process ends in whichever thread is the last. These
 * are kprobes, since no tracepoint fires in the task itself while its memory is there:
 *
 *   schedule_tail()     a new task first runs                        .begin or .thread.begin
 *   do_exit()           a thread starts to exit                      .thread.end
 *   exit_itimers()      only the last thread's exit calls it         .end
 *   begin_new_exec()    a thread is about to replace the main one    .thread.end
 *   set_mm_exe_file()   exec has waited for the other threads        .end of the old program
 */
#include "arch_syscall.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/callers.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/probes/sightings.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

enum {
	MOST_THREADS_IN_EXEC = 64
};

static const struct spile_probe_group *armed_group;
static bool watches_returns;
static struct sightings *sightings;

/*
 * The survey of the tasks that exist already runs while the hooks are live. Whichever of the two
 * sets a task's bit fires its begin probes. A task that started after the survey needs no bit.
 */
static unsigned long *has_begun; /* by thread id */
static u64 survey_end = U64_MAX; /* by the clock of a task's start_time */

/*
 * Threads whose end exec has reported. If a signal kills one there, its exit is not reported too.
 */
static struct task_struct *threads_in_exec[MOST_THREADS_IN_EXEC];

static bool is_for(const struct spile_probe *probe, enum spile_task_event event,
		   const struct task_struct *task)
{
	const struct spile_task_details *details = probe->details;

	return details->event == event && !(task->flags & PF_KTHREAD) &&
	       spile_watch_covers(&details->watch, task, task->mm);
}

static void run_probes(enum spile_task_event event, u64 *words, bool only_for_programs)
{
	for (u32 i = 0; i < armed_group->count; i++) {
		const struct spile_probe *probe = &armed_group->probes[i];
		const struct spile_task_details *details = probe->details;

		if ((!only_for_programs || details->watch.program != SPILE_ANY_PROGRAM) &&
		    is_for(probe, event, current) &&
		    (event != SPILE_SYSCALL_RETURN || probe->is_trigger || spile_call_is_recent()))
			spile_run_atomic(probe, words, task_pt_regs(current));
	}
}

/*
 * Returns whether the survey has reported the current task's beginning. If not, it no longer will.
 */
static bool was_surveyed(void)
{
	return spile_run_is(RUN_PROBES_ENABLED) && current->start_time <= READ_ONCE(survey_end) &&
	       test_and_set_bit(current->pid, has_begun);
}

static int on_task_start(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!was_surveyed())
		run_probes(thread_group_leader(current) ? SPILE_PROCESS_BEGIN : SPILE_THREAD_BEGIN,
			   NULL, false);
	return 0;
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid, void *program)
{
	/* The survey may have reported the old program, but must not now report the new one. */
	was_surveyed();
	run_probes(SPILE_PROCESS_BEGIN, NULL, false);
}

static bool replace_thread_in_exec(struct task_struct *old, struct task_struct *new)
{
	for (u32 i = 0; i < MOST_THREADS_IN_EXEC; i++)
		if (READ_ONCE(threads_in_exec[i]) == old &&
		    cmpxchg(&threads_in_exec[i], old, new) == old)
			return true;
	return false;
}

static int on_thread_exit(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!thread_group_leader(current) && !replace_thread_in_exec(current, NULL))
		run_probes(SPILE_THREAD_END, NULL, false);
	return 0;
}

/* exec calls the same function. */
static int on_last_thread_exit(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (current->flags & PF_EXITING)
		run_probes(SPILE_PROCESS_END, NULL, false);
	return 0;
}

/* The thread's end is reported here, since it is about to lose its id. */
static int on_exec_start(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!thread_group_leader(current)) {
		replace_thread_in_exec(NULL, current);
		run_probes(SPILE_THREAD_END, NULL, false);
	}
	return 0;
}

/* The same function also clears the file of an address space that is being freed. */
static int on_leaving_program(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (current->in_execve && regs_get_kernel_argument(regs, 1)) {
		replace_thread_in_exec(current, NULL);
		run_probes(SPILE_PROCESS_END, NULL, true);
	}
	return 0;
}

static void run_syscall_probes(enum spile_task_event event, const struct pt_regs *regs)
{
	u64 words[SPILE_WORD_FIRST_ARGUMENT + SPILE_SYSCALL_ARGUMENTS];

	words[SPILE_WORD_SYSCALL_NUMBER] = (s32)arch_syscall_number(regs);
	for (u32 i = 0; i < SPILE_SYSCALL_ARGUMENTS; i++)
		words[SPILE_WORD_FIRST_ARGUMENT + i] = arch_syscall_register(regs, i);
	words[SPILE_WORD_SYSCALL_RESULT] = arch_syscall_result(regs);
	run_probes(event, words, false);
}

static void on_enter(void *unused, struct pt_regs *regs, long number)
{
	if (watches_returns)
		spile_note_call();
	run_syscall_probes(SPILE_SYSCALL_ENTRY, regs);
}

static void on_exit(void *unused, struct pt_regs *regs, long result)
{
	run_syscall_probes(SPILE_SYSCALL_RETURN, regs);
}

static struct kprobe kprobes[] = {
	{ .symbol_name = "schedule_tail", .pre_handler = on_task_start },
	{ .symbol_name = "exit_itimers", .pre_handler = on_last_thread_exit },
	{ .symbol_name = "set_mm_exe_file", .pre_handler = on_leaving_program },
	{ .symbol_name = "do_exit", .pre_handler = on_thread_exit },
	/* This comes after the two that empty threads_in_exec, so that it leaves nothing there. */
	{ .symbol_name = "begin_new_exec", .pre_handler = on_exec_start },
};
static const u32 kprobe_events[] = {
	BIT(SPILE_PROCESS_BEGIN) | BIT(SPILE_THREAD_BEGIN),
	BIT(SPILE_PROCESS_END),
	BIT(SPILE_PROCESS_END) | BIT(SPILE_THREAD_END),
	BIT(SPILE_THREAD_END),
	BIT(SPILE_THREAD_END),
};
static struct kprobe *registered[ARRAY_SIZE(kprobes)];
static u32 registered_count;

static struct hook hooks[] = { { "sched_process_exec", on_exec },
			       { "sys_enter", on_enter },
			       { "sys_exit", on_exit } };
static const u32 hook_events[] = { BIT(SPILE_PROCESS_BEGIN),
				   BIT(SPILE_SYSCALL_ENTRY) | BIT(SPILE_SYSCALL_RETURN),
				   BIT(SPILE_SYSCALL_RETURN) };

static struct sighting_need need_of(const struct spile_probe *probe)
{
	const struct spile_task_details *details = probe->details;

	return (struct sighting_need){ &details->watch, details->watch.program };
}

static int arm(const struct spile_probe_group *group)
{
	int result = spile_watch_start();
	u32 events = 0;

	armed_group = group;
	for (u32 i = 0; i < group->count; i++)
		events |= BIT(((const struct spile_task_details *)group->probes[i].details)->event);
	if (!result && events & (BIT(SPILE_PROCESS_BEGIN) | BIT(SPILE_THREAD_BEGIN))) {
		has_begun =
			spile_allocate_zeroed(BITS_TO_LONGS(PID_MAX_LIMIT + 1), sizeof(*has_begun));
		result = has_begun ? 0 : -ENOMEM;
	}
	watches_returns = !result && events & BIT(SPILE_SYSCALL_RETURN);
	if (watches_returns)
		result = spile_callers_start();
	for (u32 i = 0; !result && i < ARRAY_SIZE(hooks); i++)
		if (events & hook_events[i])
			result = spile_hook_attach(&hooks[i]);
	for (u32 i = 0; !result && i < ARRAY_SIZE(kprobes); i++) {
		if (events & kprobe_events[i]) {
			result = register_kprobe(&kprobes[i]);
			registered[registered_count] = &kprobes[i];
			registered_count += !result;
		}
	}
	if (!result)
		sightings = spile_sightings_start(group, need_of);
	return result;
}

struct stand_in {
	const struct spile_probe *probe;
	struct task_struct *task;
};

static void run_for_other_task(struct spile_context *c)
{
	const struct stand_in *event = c->event;

	c->task = event->task;
	event->probe->handler(c);
}

/*
 * Fires the begin probes of one event. `user` is a thread of the process that still has its memory.
 */
static void announce(enum spile_task_event event, struct task_struct *task,
		     struct task_struct *user)
{
	if (test_and_set_bit(task->pid, has_begun))
		return;
	for (u32 i = 0; i < armed_group->count; i++) {
		struct spile_probe stand_in = armed_group->probes[i];
		bool is_wanted;

		task_lock(user);
		is_wanted = is_for(&stand_in, event, user) &&
			    spile_narrowing_admits_task(&stand_in, user);
		task_unlock(user);
		stand_in.handler = run_for_other_task;
		stand_in.owner = SPILE_OWNER_NONE;
		if (is_wanted && !stand_in.is_trigger)
			spile_run_atomic(&stand_in,
					 &(struct stand_in){ &armed_group->probes[i], task }, NULL);
	}
}

/* Whether the task has a program. One that exec is still loading gets its begin from on_exec(). */
static bool has_program(struct task_struct *task)
{
	bool is_loaded;

	task_lock(task);
	is_loaded = task->mm && task->mm->end_code && !(task->flags & PF_EXITING);
	task_unlock(task);
	return is_loaded;
}

/*
 * Fires the begin probes for the tasks that exist already. The command of -c is left out, since it
 * has yet to be executed.
 */
static void start(const struct spile_probe_group *group, bool triggers)
{
	struct task_struct *process, *task;

	if (triggers || !has_begun)
		return;
	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (!has_program(task) ||
		    (process->flags & PF_FORKNOEXEC &&
		     rcu_dereference(process->real_parent)->tgid == current->tgid))
			continue;
		announce(SPILE_PROCESS_BEGIN, process, task);
		if (task != process)
			announce(SPILE_THREAD_BEGIN, task, task);
	}
	rcu_read_unlock();
	WRITE_ONCE(survey_end, ktime_get_ns());
}

static void disarm(const struct spile_probe_group *group)
{
	unregister_kprobes(registered, registered_count);
	spile_hooks_detach(hooks, ARRAY_SIZE(hooks));
	if (watches_returns)
		spile_callers_stop();
	spile_sightings_stop(sightings);
	spile_watch_stop();
	kvfree(has_begun);
}

const struct spile_provider spile_task_provider = { .arm = arm, .start = start, .disarm = disarm };
