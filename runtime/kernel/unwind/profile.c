// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a profile's weights and spans as records. spile-run fetches their stacks by id. */
#include "runtime/common/profile.h"
#include "runtime/common/control.h"
#include "runtime/kernel/core/provider.h"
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
			 int64_t first, int64_t second, int64_t stack_id, int64_t other_id)
{
	const struct spile_string *const texts[SPILE_PROFILE_TEXTS] = { name, process, note };
	const struct task_struct *task = c->task;
	struct spile_profile_item item = { event, task->tgid, task->pid,
					   .numbers = { first, second },
					   .stacks = { stack_id, other_id } };
	u32 size = sizeof(item);
	char *at;

	for (u32 i = 0; i < SPILE_PROFILE_TEXTS; i++)
		size += item.text_sizes[i] = texts[i]->length + 1;
	spile_require_stack_id(c, stack_id);
	spile_require_stack_id(c, other_id);
	at = spile_unwinding(c) ? NULL : spile_item_start(c, SPILE_PROFILE_FORMAT, size);
	if (!at)
		return;
	at = put(at, &item, sizeof(item));
	for (u32 i = 0; i < SPILE_PROFILE_TEXTS; i++)
		at = put(at, texts[i]->text, item.text_sizes[i]);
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
