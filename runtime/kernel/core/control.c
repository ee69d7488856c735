// SPDX-License-Identifier: GPL-2.0-or-later
/* The module's entry points. Loading it only makes the control file, which can be opened once. */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/core/gate.h"
#include "runtime/kernel/core/narrowing.h"
#include "runtime/kernel/core/session.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

static struct proc_dir_entry *control_file;
static atomic_t opened;
static DEFINE_MUTEX(session_mutex);

static struct pid *loader; /* the thread that loaded the module */
static bool released;

/* This parameter lets the next run remove a module whose spile-run was killed, even before it
 * opened the file. */
static int show_released(char *text, const struct kernel_param *unused)
{
	const struct task_struct *task;
	bool is_orphan;

	rcu_read_lock();
	task = pid_task(READ_ONCE(loader), PIDTYPE_PID);
	is_orphan =
		READ_ONCE(loader) && !atomic_read(&opened) && (!task || task->flags & PF_EXITING);
	rcu_read_unlock();
	return sprintf(text, "%c\n", released || is_orphan ? 'Y' : 'N');
}

static int refuse_setting(const char *text, const struct kernel_param *unused)
{
	return -EPERM;
}

static const struct kernel_param_ops released_operations = { .set = refuse_setting,
							     .get = show_released };
module_param_cb(SPILE_RELEASED_PARAMETER, &released_operations, NULL, 0400);

static int control_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	if (atomic_xchg(&opened, 1))
		return -EBUSY;
	return try_module_get(THIS_MODULE) ? 0 : -ENODEV;
}

/* The module outlives the put: proc_remove() waits for this function to return. */
static int control_release(struct inode *inode, struct file *file)
{
	spile_session_release();
	released = true;
	module_put(THIS_MODULE);
	return 0;
}

static long drive_session(unsigned int call, void __user *argument)
{
	union {
		struct spile_prepare prepare;
		struct spile_set_global set_global;
		struct spile_totals totals;
		struct spile_cpu_losses cpu_losses;
		struct spile_probe_times times;
		struct spile_waits waits;
		struct spile_set_file set_file;
		struct spile_probe_losses losses;
		struct spile_set_trigger set_trigger;
		struct spile_narrowing_outcome narrowing;
	} data = {};
	const size_t size = _IOC_SIZE(call);
	int result;

	if (size > sizeof(data))
		return -ENOTTY;
	if (_IOC_DIR(call) & _IOC_WRITE && copy_from_user(&data, argument, size))
		return -EFAULT;
	switch (call) {
	case SPILE_CONTROL_PREPARE:
		result = spile_session_prepare(&data.prepare);
		break;
	case SPILE_CONTROL_SET_GLOBAL:
		return spile_session_set_global(&data.set_global);
	case SPILE_CONTROL_SET_FILE:
		return spile_session_set_file(&data.set_file);
	case SPILE_CONTROL_SET_TRIGGER:
		return spile_session_set_trigger(&data.set_trigger);
	case SPILE_CONTROL_SET_CGROUP:
		return spile_narrowing_set((int)(unsigned long)argument);
	case SPILE_CONTROL_NARROWING_OUTCOME:
		spile_narrowing_read_outcome(&data.narrowing);
		result = 0;
		break;
	case SPILE_CONTROL_FIRE:
		spile_gate_fire(min_t(unsigned long, (unsigned long)argument, SPILE_TRIGGER_SIDES));
		return 0;
	case SPILE_CONTROL_LOSSES:
		result = spile_session_losses(&data.losses);
		break;
	case SPILE_CONTROL_BEGIN:
		return spile_session_begin();
	case SPILE_CONTROL_ARM:
		return spile_session_arm();
	case SPILE_CONTROL_END:
		return spile_session_end();
	case SPILE_CONTROL_TOTALS:
		result = spile_session_totals(&data.totals);
		break;
	case SPILE_CONTROL_CPU_LOSSES:
		result = spile_session_cpu_losses(&data.cpu_losses);
		break;
	case SPILE_CONTROL_TIMES:
		result = spile_session_times(&data.times);
		break;
	case SPILE_CONTROL_WAITS:
		result = spile_session_waits(&data.waits);
		break;
	default:
		return -ENOTTY;
	}
	return result ?: copy_to_user(argument, &data, size) ? -EFAULT : 0;
}

static long control_ioctl(struct file *file, unsigned int call, unsigned long argument)
{
	long result;

	/* WAIT takes no mutex, since a sleepable handler holds it while waiting for the reader. */
	if (call == SPILE_CONTROL_WAIT)
		return spile_transport_wait(argument);
	if (_IOC_TYPE(call) == SPILE_FACILITY_CALLS)
		return spile_session_call_facility(call, (void __user *)argument);
	if (mutex_lock_killable(&session_mutex))
		return -EINTR;
	result = drive_session(call, (void __user *)argument);
	mutex_unlock(&session_mutex);
	return result;
}

static int control_mmap(struct file *file, struct vm_area_struct *area)
{
	return spile_transport_map(area);
}

static const struct proc_ops control_operations = {
	.proc_open = control_open,
	.proc_release = control_release,
	.proc_ioctl = control_ioctl,
	.proc_poll = spile_gate_poll,
	.proc_mmap = control_mmap,
};

static int __init spile_module_init(void)
{
	char name[sizeof(SPILE_CONTROL_PREFIX) + MODULE_NAME_LEN];

	snprintf(name, sizeof(name), SPILE_CONTROL_PREFIX "%s", THIS_MODULE->name);
	control_file = proc_create(name, 0600, NULL, &control_operations);
	if (control_file)
		WRITE_ONCE(loader, get_task_pid(current, PIDTYPE_PID));
	return control_file ? 0 : -ENOMEM;
}

static void __exit spile_module_exit(void)
{
	struct pid *pid = xchg(&loader, NULL);

	proc_remove(control_file);
	/* The parameter outlives this function, and is read under this lock. */
	kernel_param_lock(THIS_MODULE);
	put_pid(pid);
	kernel_param_unlock(THIS_MODULE);
	spile_session_unload();
}

module_init(spile_module_init);
module_exit(spile_module_exit);
MODULE_DESCRIPTION("A Spile script");
MODULE_LICENSE("GPL");
