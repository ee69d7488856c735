// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's events that can start or stop any script: a key, a program's start or end, an open
 * and a mark. Each hook checks the event against the trigger that is awaited, and fires the gate.
 */
#include "runtime/kernel/core/triggers.h"

#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/core/gate.h"
#include "runtime/kernel/probes/hooks.h"

#include <linux/binfmts.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/input.h>
#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

enum {
	KEY_PRESSED = 1, /* an input event's value; a release is 0 and a repeat 2 */
};

static bool watches_keys, watches_opens;

/* Room for a path or a command line. */
static char *scratch;
static COMPAT_DEFINE_PROBE_LOCK(scratch_lock);

/* Returns the trigger that is awaited, if it has that kind, and otherwise NULL. */
static const struct trigger *awaited(enum spile_trigger_kind kind)
{
	const enum spile_trigger_side side = spile_gate_turn();

	return side < SPILE_TRIGGER_SIDES && spile_triggers[side].given.kind == kind ?
		       &spile_triggers[side] :
		       NULL;
}

static bool is_its_key(const struct trigger *trigger, u32 code)
{
	return trigger->given.kind == SPILE_ON_KEY &&
	       (code == trigger->given.key ||
		(trigger->given.key == KEY_ENTER && code == KEY_KPENTER));
}

/* This sees every key that is typed, and keeps only a count of the triggers' own. */
static void on_input(struct input_handle *handle, unsigned int type, unsigned int code, int value)
{
	const enum spile_trigger_side turn = spile_gate_turn();

	for (u32 side = 0; type == EV_KEY && value == KEY_PRESSED && side < SPILE_TRIGGER_SIDES;
	     side++)
		if (is_its_key(&spile_triggers[side], code) &&
		    atomic_inc_return(&spile_triggers[side].presses) >=
			    spile_triggers[side].given.count &&
		    side == turn)
			spile_gate_fire(side);
}

static bool has_a_key(struct input_handler *handler, struct input_dev *device)
{
	u32 code;

	for_each_set_bit(code, device->keybit, KEY_CNT) {
		if (is_its_key(&spile_triggers[SPILE_START], code) ||
		    is_its_key(&spile_triggers[SPILE_STOP], code))
			return true;
	}
	return false;
}

static int connect(struct input_handler *handler, struct input_dev *device,
		   const struct input_device_id *id)
{
	struct input_handle *handle = kmalloc(sizeof(*handle), GFP_KERNEL);
	int result = -ENOMEM;

	if (handle) {
		*handle = (struct input_handle){ .dev = device,
						 .handler = handler,
						 .name = handler->name };
		result = input_register_handle(handle);
	}
	if (!result) {
		result = input_open_device(handle);
		if (result)
			input_unregister_handle(handle);
	}
	if (result)
		kfree(handle);
	return result;
}

static void disconnect(struct input_handle *handle)
{
	input_close_device(handle);
	input_unregister_handle(handle);
	kfree(handle);
}

static const struct input_device_id keyboards[] = {
	{ .flags = INPUT_DEVICE_ID_MATCH_EVBIT, .evbit = { BIT_MASK(EV_KEY) } }, {}
};
static struct input_handler key_handler = {
	.event = on_input,
	.match = has_a_key,
	.connect = connect,
	.disconnect = disconnect,
	.name = "spile",
	.id_table = keyboards,
};

/* The new program's arguments were just written, so they are in memory. */
static bool first_argument_is(const char *wanted)
{
	const size_t size =
		min_t(size_t, current->mm->arg_end - current->mm->arg_start, 2 * SPILE_PATH_ROOM);
	bool matches = false;

	compat_probe_lock(&scratch_lock);
	if (!copy_from_user_nofault(scratch, (const void __user *)current->mm->arg_start, size)) {
		const size_t start = strnlen(scratch, size) + 1;

		matches = start + strlen(wanted) + 1 == size &&
			  !memcmp(scratch + start, wanted, size - start);
	}
	compat_probe_unlock(&scratch_lock);
	return matches;
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	const struct trigger *by_name = awaited(SPILE_ON_EXEC), *by_mark = awaited(SPILE_ON_MARK);
	const char *name = kbasename(program->filename);

	if (by_name && !strcmp(by_name->text, name))
		spile_gate_fire(by_name->given.side);
	else if (by_mark && !strcmp(name, SPILE_MARK_PROGRAM) && first_argument_is(by_mark->text))
		spile_gate_fire(by_mark->given.side);
}

/* A process has only the first 15 bytes of its program's name. */
static void on_exit(void *unused, struct task_struct *task)
{
	const struct trigger *trigger = awaited(SPILE_ON_EXIT);

	if (trigger && !atomic_read(&task->signal->live) &&
	    !strncmp(task->group_leader->comm, trigger->text, TASK_COMM_LEN - 1))
		spile_gate_fire(trigger->given.side);
}

/* A cheap test, by the length of the file's name, that spares most opens a call of d_path(). */
static bool may_have_path(const struct file *file, const char *wanted)
{
	const struct dentry *name = file->f_path.dentry;

	return READ_ONCE(name->d_name.len) == strlen(kbasename(wanted)) || IS_ROOT(name);
}

static bool has_path(const struct path *opened, const char *wanted, char *room)
{
	const char *path = d_path(opened, room, SPILE_PATH_ROOM);

	return !IS_ERR(path) && !strcmp(path, wanted);
}

/* Keeps the triggers from being freed while on_open_later() reads them. */
static DEFINE_MUTEX(late_open_mutex);

/* An open that failed meanwhile has left the file without a path. */
static void on_open_later(u64 argument)
{
	struct file *file = (struct file *)argument;
	char *room = kmalloc(SPILE_PATH_ROOM, GFP_KERNEL);
	const struct trigger *trigger;

	mutex_lock(&late_open_mutex);
	trigger = watches_opens ? awaited(SPILE_ON_OPEN) : NULL;
	if (trigger && room && current->fs && file->f_mode & FMODE_OPENED &&
	    has_path(&file->f_path, trigger->text, room))
		spile_gate_fire(trigger->given.side);
	mutex_unlock(&late_open_mutex);
	kfree(room);
	fput(file);
}

/* Where d_path() may sleep, the path is looked at as the call returns. */
static int on_open(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct trigger *trigger = awaited(SPILE_ON_OPEN);
	struct file *file = (struct file *)regs_get_kernel_argument(regs, 0);
	bool matches;

	if (!trigger || current->tgid == spile_tracer_pid(NULL) || !current->fs ||
	    file->f_flags & O_PATH || !may_have_path(file, trigger->text))
		return 0;
	if (COMPAT_SPINLOCKS_SLEEP) {
		if (spile_defer_call(on_open_later, (u64)file))
			get_file(file);
		return 0;
	}
	compat_probe_lock(&scratch_lock);
	matches = has_path(&file->f_path, trigger->text, scratch);
	compat_probe_unlock(&scratch_lock);
	if (matches)
		spile_gate_fire(trigger->given.side);
	return 0;
}

/* A kernel without security modules has no such hook, so there its caller is probed. */
static struct kprobe open_probe = {
	.symbol_name = IS_ENABLED(CONFIG_SECURITY) ? "security_file_open" : "do_dentry_open",
	.pre_handler = on_open,
};
static struct hook hooks[] = { { "sched_process_exec", on_exec },
			       { "sched_process_exit", on_exit } };
/* For each hook, the kinds of trigger that need it. */
static const u32 hook_kinds[] = { BIT(SPILE_ON_EXEC) | BIT(SPILE_ON_MARK), BIT(SPILE_ON_EXIT) };

int spile_triggers_watch(void)
{
	const u32 kinds = BIT(spile_triggers[SPILE_START].given.kind) |
			  BIT(spile_triggers[SPILE_STOP].given.kind);
	int result = 0;

	if (kinds & (BIT(SPILE_ON_MARK) | BIT(SPILE_ON_OPEN))) {
		scratch = kmalloc(2 * SPILE_PATH_ROOM, GFP_KERNEL);
		result = scratch ? 0 : -ENOMEM;
	}
	for (u32 i = 0; !result && i < ARRAY_SIZE(hooks); i++)
		if (kinds & hook_kinds[i])
			result = spile_hook_attach(&hooks[i]);
	if (!result && kinds & BIT(SPILE_ON_OPEN)) {
		result = register_kprobe(&open_probe);
		watches_opens = !result;
	}
	/* Every script links this file, so it may use the input core only if that is built in. */
	if (!result && kinds & BIT(SPILE_ON_KEY)) {
		result = IS_BUILTIN(CONFIG_INPUT) ? input_register_handler(&key_handler) : -ENODEV;
		watches_keys = !result;
	}
	return result;
}

void spile_triggers_unwatch(void)
{
	if (IS_BUILTIN(CONFIG_INPUT) && watches_keys)
		input_unregister_handler(&key_handler);
	if (watches_opens)
		unregister_kprobe(&open_probe);
	mutex_lock(&late_open_mutex);
	watches_keys = watches_opens = false;
	mutex_unlock(&late_open_mutex);
	spile_hooks_detach(hooks, ARRAY_SIZE(hooks));
	kfree(scratch);
	scratch = NULL;
}
