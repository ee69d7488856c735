// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a profile's weights and spans as records. spile-run fetches their stacks by id. */
#include "runtime/common/profile.h"
#include "runtime/common/control.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/unwind/owners.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/sched.h>
#include <linux/string.h>

static bool has_live_tables __read_mostly = true;

static char *put(char *at, const void *bytes, u32 size)
{
	return memcpy(at, bytes, size) + size;
}

void spile_profile_event(struct spile_context *c, int64_t event, const struct spile_string *name,
			 const struct spile_string *process, const struct spile_string *note,
			 int64_t first, int64_t second, int64_t stack_id, int64_t other_id,
			 int64_t owner_id)
{
	const struct task_struct *task = c->task;
	const struct owner *owner = spile_require_owner(c, owner_id);
	const char *process_name = owner_id ? owner->process_name : process->text;
	const u32 process_size = strlen(process_name) + 1;
	const u32 thread_size = owner_id ? strlen(owner->thread_name) + 1 : 0;
	const struct spile_profile_item item = {
		event,
		owner_id ? owner->process : task->tgid,
		owner_id ? owner->thread : task->pid,
		{ name->length + 1, process_size + thread_size, note->length + 1 },
		{ first, second },
		{ stack_id, other_id },
	};
	u32 size = sizeof(item);
	char *at;

	for (u32 i = 0; i < SPILE_PROFILE_TEXTS; i++)
		size += item.text_sizes[i];
	spile_require_stack_id(c, stack_id);
	spile_require_stack_id(c, other_id);
	at = spile_unwinding(c) ? NULL : spile_item_start(c, SPILE_PROFILE_FORMAT, size);
	if (!at)
		return;
	at = put(at, &item, sizeof(item));
	at = put(at, name->text, name->length + 1);
	at = put(at, process_name, process_size);
	at = put(at, owner->thread_name, thread_size);
	put(at, note->text, note->length + 1);
}

int64_t spile_has_live_tables(struct spile_context *c)
{
	return READ_ONCE(has_live_tables);
}

static long control(unsigned int call, void __user *argument)
{
	if (call != SPILE_CONTROL_NO_LIVE_TABLES)
		return -ENOTTY;
	WRITE_ONCE(has_live_tables, false);
	return 0;
}

static void destroy(void)
{
}

const struct spile_facility spile_profiles = { .destroy = destroy, .control = control };
