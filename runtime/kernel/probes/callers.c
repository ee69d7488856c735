// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/callers.h"

#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/core/memory.h"

#include <linux/threads.h>

unsigned long *spile_callers __read_mostly;
static u32 users;

/* A thread that calls execve takes its leader's id. */
static void on_exec(void *unused, struct task_struct *task, pid_t old_pid, void *program)
{
	if (old_pid != task->pid)
		assign_bit(task->pid, spile_callers, test_bit(old_pid, spile_callers));
}

static struct hook exec_hook = { "sched_process_exec", on_exec };

int spile_callers_start(void)
{
	if (users++)
		return 0;
	spile_callers =
		spile_allocate_zeroed(BITS_TO_LONGS(PID_MAX_LIMIT + 1), sizeof(*spile_callers));
	return spile_callers ? spile_hook_attach(&exec_hook) : -ENOMEM;
}

void spile_callers_stop(void)
{
	if (--users)
		return;
	spile_hooks_detach(&exec_hook, 1);
	kvfree(spile_callers);
}
