// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Owners: a thread's ids and names under one number, which stays good after the thread has ended.
 * They are interned in the stack table. Only a part of that table may hold threads. After that, an
 * owner keeps just its process's name, so that many short threads cannot crowd out the stacks.
 */
#include "runtime/kernel/unwind/owners.h"

#include "runtime/kernel/library/string.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/sched.h>

static int64_t keep_owner(struct spile_context *c, const char *thread_name, u32 length)
{
	const struct task_struct *task = c->task;
	union {
		struct owner owner;
		struct spile_frame pieces[sizeof(struct owner) / sizeof(struct spile_frame)];
	} room = { .owner = { task->tgid, task->pid } };
	const char *process_name = task->group_leader->comm;
	int64_t id;

	static_assert(sizeof(room.owner) == sizeof(room.pieces));
	length = min_t(u32, length, sizeof(room.owner.thread_name) - 1);
	memcpy(room.owner.process_name, process_name,
	       strnlen(process_name, sizeof(room.owner.process_name) - 1));
	memcpy(room.owner.thread_name, thread_name, length);
	spile_charge(c, ARRAY_SIZE(room.pieces) * WORK_TO_KEEP_A_FRAME);
	id = spile_keep_owner(
		room.pieces,
		(offsetof(struct owner, thread_name) + length) / sizeof(*room.pieces) + 1, true);
	if (id)
		return id;
	room.owner.process = room.owner.thread = 0;
	memset(room.owner.thread_name, 0, sizeof(room.owner.thread_name));
	return spile_keep_owner(
		room.pieces, offsetof(struct owner, thread_name) / sizeof(*room.pieces) + 1, false);
}

int64_t spile_current_owner(struct spile_context *c)
{
	const struct task_struct *task = c->task;

	return keep_owner(c, task->comm, strnlen(task->comm, sizeof(task->comm) - 1));
}

int64_t spile_named_owner(struct spile_context *c, const struct spile_string *thread_name)
{
	return thread_name->length ? keep_owner(c, thread_name->text, thread_name->length) :
				     spile_current_owner(c);
}

const struct owner *spile_require_owner(struct spile_context *c, int64_t id)
{
	static const struct owner nobody;
	const struct owner *owner = spile_kept_owner(id);

	if (id && !owner)
		spile_fail(c, "%lld is not the id of an owner", id);
	return owner ?: &nobody;
}

int64_t spile_owner_pid(struct spile_context *c, int64_t id)
{
	return spile_require_owner(c, id)->process;
}

int64_t spile_owner_tid(struct spile_context *c, int64_t id)
{
	return spile_require_owner(c, id)->thread;
}

void spile_owner_process(struct spile_context *c, struct spile_string *result, int64_t id)
{
	spile_string_set_text(c, result, spile_require_owner(c, id)->process_name);
}

void spile_owner_thread(struct spile_context *c, struct spile_string *result, int64_t id)
{
	spile_string_set_text(c, result, spile_require_owner(c, id)->thread_name);
}

int64_t spile_is_own_stack(struct spile_context *c, int64_t id)
{
	const struct stack *stack = stack_of(c);

	return stack->latest_id == id && stack->latest_task == c->task;
}
