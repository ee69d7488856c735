// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes process.begin, .end, .thread.begin, .thread.end and .syscall. */
#include "arch_syscall.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/callers.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/kprobes.h>
#include <linux/sched/signal.h>

static const struct spile_probe_group *armed_group;
static bool watches_returns;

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
 * These three are kprobes, since no tracepoint fires in the task itself while its memory is there.
 */
static int on_task_start(struct kprobe *kprobe, struct pt_regs *regs)
{
	run_probes(thread_group_leader(current) ? SPILE_PROCESS_BEGIN : SPILE_THREAD_BEGIN, NULL,
		   false);
	return 0;
}

static int on_task_exit(struct kprobe *kprobe, struct pt_regs *regs)
{
	run_probes(thread_group_leader(current) ? SPILE_PROCESS_END : SPILE_THREAD_END, NULL,
		   false);
	return 0;
}

static int on_leaving_program(struct kprobe *kprobe, struct pt_regs *regs)
{
	run_probes(SPILE_PROCESS_END, NULL, true);
	return 0;
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid, void *program)
{
	run_probes(SPILE_PROCESS_BEGIN, NULL, false);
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
	{ .symbol_name = "do_exit", .pre_handler = on_task_exit },
	{ .symbol_name = "begin_new_exec", .pre_handler = on_leaving_program },
};
static const u32 kprobe_events[] = {
	BIT(SPILE_PROCESS_BEGIN) | BIT(SPILE_THREAD_BEGIN),
	BIT(SPILE_PROCESS_END) | BIT(SPILE_THREAD_END),
	BIT(SPILE_PROCESS_END),
};
static struct kprobe *registered[ARRAY_SIZE(kprobes)];
static u32 registered_count;

static struct hook hooks[] = { { "sched_process_exec", on_exec },
			       { "sys_enter", on_enter },
			       { "sys_exit", on_exit } };
static const u32 hook_events[] = { BIT(SPILE_PROCESS_BEGIN),
				   BIT(SPILE_SYSCALL_ENTRY) | BIT(SPILE_SYSCALL_RETURN),
				   BIT(SPILE_SYSCALL_RETURN) };

static int arm(const struct spile_probe_group *group)
{
	int result = spile_watch_start();
	u32 events = 0;

	armed_group = group;
	for (u32 i = 0; i < group->count; i++)
		events |= BIT(((const struct spile_task_details *)group->probes[i].details)->event);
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
 * Fires the begin probes for the tasks that exist already. The command of -c is left out, since it
 * has yet to be executed.
 */
static void start(const struct spile_probe_group *group, bool triggers)
{
	struct task_struct *process, *task;

	if (triggers)
		return;
	rcu_read_lock();
	for_each_process_thread(process, task) {
		for (u32 i = 0; i < group->count; i++) {
			struct spile_probe stand_in = group->probes[i];
			bool is_wanted;

			task_lock(task);
			is_wanted = is_for(&stand_in,
					   thread_group_leader(task) ? SPILE_PROCESS_BEGIN :
								       SPILE_THREAD_BEGIN,
					   task);
			task_unlock(task);
			stand_in.handler = run_for_other_task;
			if (is_wanted && !stand_in.is_trigger &&
			    !(task->flags & PF_FORKNOEXEC &&
			      rcu_dereference(task->real_parent)->tgid == current->tgid))
				spile_run_atomic(&stand_in,
						 &(struct stand_in){ &group->probes[i], task },
						 NULL);
		}
	}
	rcu_read_unlock();
}

static void disarm(const struct spile_probe_group *group)
{
	unregister_kprobes(registered, registered_count);
	spile_hooks_detach(hooks, ARRAY_SIZE(hooks));
	if (watches_returns)
		spile_callers_stop();
	spile_watch_stop();
}

const struct spile_provider spile_task_provider = { .arm = arm, .start = start, .disarm = disarm };
