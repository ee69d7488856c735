// SPDX-License-Identifier: GPL-2.0-or-later
/* Who is who on a timeline: the threads, the names that each has had, and their programs. */
#include "runtime/user/timeline/builder.h"

#include <sys/wait.h>

enum {
	BYTES_OF_AN_ENTRY = 48 /* in a hash table */
};

static void add_owner(struct timeline *timeline, struct timeline_owner owner)
{
	owner.thread->owner = timeline->owners->len;
	g_array_append_val(timeline->owners, owner);
	timeline->builder->size += sizeof(owner);
}

struct followed_thread *thread_create(struct timeline *timeline, int32_t tid)
{
	static const char no_name[] = "[not known]";
	struct followed_thread *followed = ARENA_NEW(timeline->arena, struct followed_thread);
	const uint32_t name = timeline_intern(timeline, no_name, strlen(no_name));

	followed->kept = (struct thread){ timeline->threads.count, .exit_time = INT64_MAX };
	LIST_APPEND(timeline->arena, timeline->threads, &followed->kept);
	add_owner(timeline,
		  (struct timeline_owner){ &followed->kept, tid, tid, name, .name = name });
	g_hash_table_insert(timeline->builder->threads, GINT_TO_POINTER(tid), followed);
	timeline->builder->size += BYTES_OF_AN_ENTRY;
	return followed;
}

struct followed_thread *thread_latest(struct timeline *timeline, int32_t tid)
{
	return g_hash_table_lookup(timeline->builder->threads, GINT_TO_POINTER(tid)) ?:
		       thread_create(timeline, tid);
}

struct followed_thread *thread_living(struct timeline *timeline, int32_t tid)
{
	struct followed_thread *thread = thread_latest(timeline, tid);

	return thread->state == THREAD_ENDED ? thread_create(timeline, tid) : thread;
}

static void end_program(struct timeline *timeline, struct process *process, int64_t time,
			const char *ending)
{
	process->program.end = MAX(time, process->program.start);
	process->program.ending = ending ? timeline_intern(timeline, ending, strlen(ending)) : 0;
	timeline_add_row(timeline, TABLE_PROGRAMS, &process->program);
}

/* A thread that was forked with its process's id is the first of a new process. */
static void join_process(struct timeline *timeline, struct followed_thread *thread,
			 const struct spile_timed_item *header)
{
	void *key = GINT_TO_POINTER(header->other);
	const bool is_new = thread->kept.parent && header->thread == header->other;
	struct process *process = g_hash_table_lookup(timeline->builder->processes, key);

	if (process && is_new && !process->has_ended)
		end_program(timeline, process, thread->kept.born, NULL);
	if (!process || is_new) {
		process = ARENA_NEW(timeline->arena, struct process);
		process->program = (struct program_row){ .start = is_new ? thread->kept.born : 0,
							 .owner = thread->kept.owner,
							 .parent = (int32_t)header->second,
							 .has_start = is_new };
		g_hash_table_insert(timeline->builder->processes, key, process);
		timeline->builder->size += BYTES_OF_AN_ENTRY;
	}
	thread->process = process;
}

/* A thread's first names hold for all that it has done so far. Later ones make a new owner. */
void take_introduction(struct timeline *timeline, const struct event *event)
{
	const struct spile_timed_item *header = event->header;
	struct followed_thread *thread = event->thread;
	const size_t process_size = strnlen(event->text, header->text_size);
	const size_t name_start = MIN(process_size + 1, header->text_size);
	struct timeline_owner owner = {
		&thread->kept,
		header->other,
		header->thread,
		timeline_intern(timeline, event->text, process_size),
		timeline_intern(timeline, event->text + name_start, header->text_size - name_start),
		.is_known = true,
		.is_reported = header->first & SPILE_THREAD_IS_REPORTED,
		.is_kernels = header->first & SPILE_THREAD_IS_KERNELS,
	};
	struct timeline_owner *old = timeline_owner(timeline, thread->kept.owner);

	if (thread == timeline->builder->idle)
		return;
	if (!thread->process)
		join_process(timeline, thread, header);
	owner.command = thread->process->program.command;
	if (!old->is_known) {
		*old = owner;
	} else if (old->process != owner.process || old->name != owner.name ||
		   old->tid != owner.tid || old->is_reported != owner.is_reported) {
		if (thread->state == THREAD_RUNNING)
			split_run(timeline, thread, event->time);
		add_owner(timeline, owner);
	}
}

/* A word that a shell would not take as it stands is quoted. */
static uint32_t intern_command(struct timeline *timeline, const struct event *event)
{
	const size_t size = event->header->text_size;
	g_autoptr(GString) command = g_string_new(NULL);

	for (size_t at = 0, length; at < size; at += length + 1) {
		length = strnlen(event->text + at, size - at);

		g_autofree char *word = g_strndup(event->text + at, length);
		g_autofree char *quoted =
			!length || strpbrk(word, " \"'\\") ? g_shell_quote(word) : NULL;

		g_string_append_printf(command, "%s%s", at ? " " : "", quoted ?: word);
	}
	if (event->header->first || command->len > SPILE_LONGEST_TIMED_TEXT)
		g_string_append(
			g_string_truncate(command, SPILE_LONGEST_TIMED_TEXT - strlen(" [cut]")),
			" [cut]");
	return timeline_intern(timeline, command->str, command->len);
}

/* A thread that is not its process's first takes over that one's id as it runs a new program. */
static void end_former_self(struct timeline *timeline, const struct event *event)
{
	struct followed_thread *former = thread_latest(timeline, event->header->other);

	if (former == event->thread || former == timeline->builder->idle)
		return;
	end_open_row(timeline, former, event->time);
	former->state = THREAD_ENDED;
	event->thread->kept.exit_time = INT64_MAX;
}

void take_exec(struct timeline *timeline, const struct event *event)
{
	struct followed_thread *thread = event->thread;
	struct process *process = thread->process;

	end_former_self(timeline, event);
	if (!process)
		return;

	struct program_row *program = &process->program;
	struct timeline_owner owner = *timeline_owner(timeline, thread->kept.owner);

	split_run(timeline, thread, event->time);
	if (program->command || !program->has_start || process->has_ended) {
		if (!process->has_ended && event->time)
			end_program(timeline, process, event->time, "exec");
		*program = (struct program_row){ .start = event->time,
						 .parent = program->parent,
						 .has_start = event->time };
		process->has_ended = false;
	}
	owner.command = program->command = intern_command(timeline, event);
	if (timeline_owner(timeline, thread->kept.owner)->command)
		add_owner(timeline, owner);
	else
		*timeline_owner(timeline, thread->kept.owner) = owner;
	program->exec_time = thread->kept.exec_time = event->time;
	program->owner = thread->kept.owner;
}

void take_exit(struct timeline *timeline, const struct event *event)
{
	struct followed_thread *thread = event->thread;
	const struct timeline_owner *owner = timeline_owner(timeline, thread->kept.owner);
	const int status = (int)event->header->first;

	thread->kept.exit_time = event->time;
	if (!thread->process || thread->process->has_ended || owner->tid != owner->pid)
		return;

	g_autofree char *ending = WIFSIGNALED(status) ?
					  g_strdup_printf("signal %d", WTERMSIG(status)) :
					  g_strdup_printf("exit %d", WEXITSTATUS(status));

	split_run(timeline, thread, event->time);
	end_program(timeline, thread->process, event->time, ending);
	thread->process->has_ended = true;
}

void end_programs(struct timeline *timeline)
{
	LIST_FOR_EACH(thread, timeline->threads) {
		struct process *process = ((struct followed_thread *)thread)->process;
		void *key = GINT_TO_POINTER(timeline_owner(timeline, thread->owner)->pid);

		if (!process || process->has_ended ||
		    g_hash_table_lookup(timeline->builder->processes, key) != process)
			continue;
		end_program(timeline, process, timeline->length, NULL);
		process->has_ended = true;
	}
}
