// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tells why a thread has blocked, from its state and from the system call that it is in.
 *
 * Locks, conditions and semaphores all wait on a futex, and differ only in what their libraries
 * keep in its word. A condition's counter can pass through a lock's usual values, so a value counts
 * only together with something else that bears it out. The tapset learns the other locks from how
 * they are used.
 */
#include "arch_calls.h"
#include "runtime/kernel/core/interrupts.h"
#include "runtime/kernel/memory/user_memory.h"
#include "runtime/kernel/syscalls/numbers.h"

#include <linux/fdtable.h>
#include <linux/futex.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

enum {
	LOCK_PI_WITH_CLOCK = 13, /* FUTEX_LOCK_PI2, which older headers lack */
	/* glibc's values for a mutex with waiters, and for a read-write lock with a writer too. */
	CONTENDED = 2,
	CONTENDED_WITH_WRITER = 3,
	GLIBC_MUTEX_OWNER_AT = 8,
};

/* Returns NULL unless the handler's task is in a system call whose registers can be read. */
static const struct pt_regs *call_of(const struct spile_context *c, struct pt_regs *copy)
{
	struct task_struct *task = c->task;
	const struct pt_regs *regs = task_pt_regs(task);

	if (!task->mm || task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING))
		return NULL;
	if (task != current)
		regs = !copy_from_kernel_nofault(copy, regs, sizeof(*copy)) &&
				       arch_runs_native_code(copy) ?
			       copy :
			       NULL;
	return regs && arch_entered_by_syscall(regs) ? regs : NULL;
}

static enum spile_syscall name_of(const struct pt_regs *regs)
{
	const u32 number = arch_syscall_number(regs);

	return arch_syscall_is_compat() ? arch_compat_syscall(regs, number) :
					  spile_call_numbered(number);
}

/* Returns the id that scripts know the thread by, or 0 if no thread could hold the futex so. */
static pid_t holder_numbered(const struct spile_context *c, u32 operation, u32 id)
{
	struct task_struct *task = c->task;
	const struct task_struct *holder;
	pid_t found = 0;

	rcu_read_lock();
	holder = pid_alive(task) ?
			 pid_task(find_pid_ns(id, task_active_pid_ns(task)), PIDTYPE_PID) :
			 NULL;
	if (holder && (holder->tgid == task->tgid || !(operation & FUTEX_PRIVATE_FLAG)))
		found = holder->pid;
	rcu_read_unlock();
	return found;
}

static bool inherits_priority(u32 operation)
{
	return (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI ||
	       (operation & FUTEX_CMD_MASK) == LOCK_PI_WITH_CLOCK;
}

/* A robust mutex has its holder and FUTEX_WAITERS in its word, and musl's others have a mark. */
static bool marks_waiters(u32 operation, u32 value)
{
	return (operation & FUTEX_CMD_MASK) == FUTEX_WAIT && value & FUTEX_WAITERS &&
	       value & FUTEX_TID_MASK && value != U32_MAX;
}

static pid_t futex_holder(struct spile_context *c, const struct pt_regs *regs)
{
	const u64 address = arch_syscall_register(regs, 0);
	const u32 operation = arch_syscall_register(regs, 1),
		  value = arch_syscall_register(regs, 2);
	const bool is_in_word = inherits_priority(operation) || marks_waiters(operation, value);
	u32 id;

	if ((!is_in_word && value != CONTENDED) ||
	    !spile_read_user(c, &id, address + (is_in_word ? 0 : GLIBC_MUTEX_OWNER_AT), sizeof(id)))
		return 0;
	return holder_numbered(c, operation, id & FUTEX_TID_MASK);
}

static bool futex_is_lock(struct spile_context *c, const struct pt_regs *regs)
{
	const u32 operation = arch_syscall_register(regs, 1),
		  value = arch_syscall_register(regs, 2);

	if (inherits_priority(operation) || marks_waiters(operation, value))
		return true;
	/* Only glibc asks for this clock with no time limit, as it does for a read-write lock. */
	if (operation & FUTEX_CLOCK_REALTIME && !arch_syscall_register(regs, 3))
		return value == CONTENDED || value == CONTENDED_WITH_WRITER;
	return futex_holder(c, regs);
}

/* Only the current task's descriptors can be looked at without a lock. */
static bool reads_regular_file(const struct spile_context *c, u64 descriptor)
{
	const struct inode *inode = NULL;
	const struct fdtable *table;
	const struct file *file;
	bool is_regular;

	if (c->task != current || !current->files)
		return false;
	rcu_read_lock();
	table = rcu_dereference(current->files->fdt);
	file = descriptor < table->max_fds ?
		       rcu_dereference(table->fd[array_index_nospec(descriptor, table->max_fds)]) :
		       NULL;
	if (file)
		inode = READ_ONCE(file->f_inode);
	/* A file of /proc or of tracefs can wait for input too, but has no size. */
	is_regular = inode && S_ISREG(inode->i_mode) && i_size_read(inode);
	rcu_read_unlock();
	return is_regular;
}

static enum spile_wait_kind kind_of_call(struct spile_context *c, const struct pt_regs *regs)
{
	switch (name_of(regs)) {
	case SPILE_SYS_futex:
		return futex_is_lock(c, regs) ? SPILE_WAIT_LOCK : SPILE_WAIT_CONDITION;
	case SPILE_SYS_flock:
	case SPILE_SYS_fcntl:
		return SPILE_WAIT_FILE_LOCK;
	case SPILE_SYS_nanosleep:
	case SPILE_SYS_clock_nanosleep:
	case SPILE_SYS_restart_syscall:
	case SPILE_SYS_pause:
	case SPILE_SYS_rt_sigsuspend:
	case SPILE_SYS_rt_sigtimedwait:
		return SPILE_WAIT_SLEEP;
	case SPILE_SYS_read:
	case SPILE_SYS_readv:
	case SPILE_SYS_pread64:
	case SPILE_SYS_preadv:
	case SPILE_SYS_preadv2:
		return reads_regular_file(c, (u32)arch_syscall_register(regs, 0)) ?
			       SPILE_WAIT_HELD_UP :
			       SPILE_WAIT_INPUT;
	case SPILE_SYS_poll:
	case SPILE_SYS_ppoll:
	case SPILE_SYS_select:
	case SPILE_SYS_pselect6:
	case SPILE_SYS_epoll_wait:
	case SPILE_SYS_epoll_pwait:
	case SPILE_SYS_epoll_pwait2:
	case SPILE_SYS_io_uring_enter:
	case SPILE_SYS_io_getevents:
	case SPILE_SYS_io_pgetevents:
	case SPILE_SYS_futex_waitv:
	case SPILE_SYS_accept:
	case SPILE_SYS_accept4:
	case SPILE_SYS_recvfrom:
	case SPILE_SYS_recvmsg:
	case SPILE_SYS_recvmmsg:
	case SPILE_SYS_splice:
	case SPILE_SYS_msgrcv:
	case SPILE_SYS_mq_timedreceive:
	case SPILE_SYS_syslog:
	case SPILE_SYS_wait4:
	case SPILE_SYS_waitid:
		return SPILE_WAIT_INPUT;
	default:
		return SPILE_WAIT_HELD_UP;
	}
}

int64_t spile_wait_kind(struct spile_context *c, int64_t state)
{
	const struct task_struct *task = c->task;
	struct pt_regs copy;
	const struct pt_regs *regs = call_of(c, &copy);

	if (state & (TASK_NOLOAD | __TASK_STOPPED | __TASK_TRACED))
		return SPILE_WAIT_SLEEP;
	if (!(state & TASK_INTERRUPTIBLE))
		return SPILE_WAIT_HELD_UP;
	if (regs)
		return kind_of_call(c, regs);
	/* A thread of the kernel's, or one whose call cannot be read, is taken to wait for work. */
	return task == current && task->mm && !(task->flags & (PF_KTHREAD | PF_IO_WORKER)) ?
		       SPILE_WAIT_HELD_UP :
		       SPILE_WAIT_INPUT;
}

int64_t spile_wait_argument(struct spile_context *c, int64_t index)
{
	struct pt_regs copy;
	const struct pt_regs *regs = call_of(c, &copy);

	return regs && (u64)index < SPILE_SYSCALL_ARGUMENTS ? arch_syscall_register(regs, index) :
							      0;
}

int64_t spile_futex_holder(struct spile_context *c)
{
	struct pt_regs copy;
	const struct pt_regs *regs = call_of(c, &copy);

	return regs && name_of(regs) == SPILE_SYS_futex ? futex_holder(c, regs) : 0;
}

int64_t spile_interrupt_level(struct spile_context *c)
{
	return c->probe->context == SPILE_IN_SLEEPABLE ? SPILE_IN_NO_INTERRUPT :
							 spile_level_of_hit(c->registers);
}

int64_t spile_is_signalled(struct spile_context *c, int64_t task)
{
	return !!(spile_kernel_number(c, task + offsetof(struct task_struct, thread_info.flags),
				      sizeof(unsigned long)) &
		  _TIF_SIGPENDING);
}
