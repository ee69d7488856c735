// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/jit_names.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/process/status.h"
#include "runtime/user/symbolize/jit_flags.h"

#include <string.h>

/* The ids of a process that has gone, and that the module does not know. Only a map of root's is
 * believed for it. */
#define UNKNOWN_ID 0xfffffffeU
/* In place of a moment: the frame is named by what was written last. */
#define LATEST UINT64_MAX

enum {
	MOST_PROCESSES = 4096,
	MOST_REMEMBERED_BYTES = 64 << 20,
	MOST_GENERATIONS = 8, /* of parents, whose code a process may have inherited */
	/* A JVM is asked again for an address that its map lacks, or else when the map is old. */
	SHORTEST_SNAPSHOT_SECONDS = 2,
	LONGEST_SNAPSHOT_SECONDS = 60,
	SNAPSHOT_TIMES_ITS_COST = 20,
};

/* One of a compiler's files. */
struct jit_file {
	struct lookup_helper lookup;
	char *path; /* for the user */
	bool is_lost; /* its helper failed, and it gives no more names */
	uint64_t version; /* of the file, when `answers` were given; 0 while it is empty */
	uint64_t checked_in_stack; /* `stack_count` when the file was last checked for growth */
	GHashTable *answers; /* the latest, by the address that was looked up */
};

struct jit_process {
	struct jit_names *names;
	struct spile_jit told; /* by the module. Its descriptors are this struct's own */
	bool is_known; /* to the module */
	uint64_t told_in_stack;
	struct jit_file files[SPILE_JIT_FILES];

	bool cannot_be_asked; /* it is no JVM of the target's, or asking it has failed */
	int64_t asked_at, asking_took; /* in microseconds. Both are 0 until a frame needs its map */
};

struct jit_names {
	struct jit_finder finder;
	struct helpers *helpers;
	struct lookup_pool *pool;
	GHashTable *by_number;
	GHashTable *notes; /* the set of those that are due at the end, by their advice */
	uint64_t stack_count, remembered_bytes;
};

static void free_process(void *data)
{
	struct jit_process *process = data;

	for (uint32_t kind = 0; kind < SPILE_JIT_FILES; kind++) {
		lookup_stop(process->names->pool, &process->files[kind].lookup);
		g_hash_table_unref(process->files[kind].answers);
		g_free(process->files[kind].path);
		descriptor_close(&process->told.files[kind]);
	}
	g_free(process);
}

struct jit_names *jit_names_create(struct jit_finder finder, struct helpers *helpers,
				   struct lookup_pool *pool)
{
	const struct jit_names names = {
		finder,
		helpers,
		pool,
		g_hash_table_new_full(NULL, NULL, NULL, free_process),
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.stack_count = 1,
	};

	return g_memdup2(&names, sizeof(names));
}

void jit_names_destroy(struct jit_names *names)
{
	g_hash_table_unref(names->by_number);
	g_hash_table_unref(names->notes);
	g_free(names);
}

void jit_names_begin_stack(struct jit_names *names)
{
	names->stack_count++;
}

/* Asks the module again, since the process may have opened a file since. */
static void refresh(struct jit_process *process)
{
	const struct jit_finder finder = process->names->finder;
	struct spile_jit told = process->told;

	process->told_in_stack = process->names->stack_count;
	told.files[SPILE_PERF_MAP] = told.files[SPILE_JITDUMP] = -1;
	if (!finder.call(finder.data, &told))
		return;
	told.program[sizeof(told.program) - 1] = '\0';
	for (uint32_t kind = 0; kind < SPILE_JIT_FILES; kind++) {
		struct jit_file *file = &process->files[kind];

		/* A helper that has found nothing by the path gives way to one that is handed the
		 * file. */
		if (told.files[kind] >= 0 && process->told.files[kind] < 0 && !file->version) {
			lookup_stop(process->names->pool, &file->lookup);
			file->checked_in_stack = 0;
		}
		descriptor_close(&process->told.files[kind]);
	}
	process->told = told;
	process->is_known = true;
}

static void forget_answers(void *number G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
	const struct jit_process *process = data;

	for (uint32_t kind = 0; kind < SPILE_JIT_FILES; kind++)
		g_hash_table_remove_all(process->files[kind].answers);
}

static gboolean has_no_helper(void *number G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
	const struct jit_process *process = data;

	return !process->files[SPILE_PERF_MAP].lookup.client.helper &&
	       !process->files[SPILE_JITDUMP].lookup.client.helper;
}

static struct jit_process *add_process(struct jit_names *names, uint32_t number)
{
	struct jit_process *process = g_new0(struct jit_process, 1);

	if (g_hash_table_size(names->by_number) >= MOST_PROCESSES)
		g_hash_table_foreach_remove(names->by_number, has_no_helper, NULL);
	process->names = names;
	process->told = (struct spile_jit){
		number, .owner = { (int32_t)number, UNKNOWN_ID, UNKNOWN_ID, UNKNOWN_ID },
		.files = { -1, -1 }
	};
	refresh(process);
	for (uint32_t kind = 0; kind < SPILE_JIT_FILES; kind++) {
		struct jit_file *file = &process->files[kind];

		file->path =
			kind == SPILE_PERF_MAP ?
				g_strdup_printf("/tmp/perf-%d.map", process->told.owner.process) :
				g_strdup_printf("jit-%d.dump", process->told.owner.process);
		file->lookup.client = (struct helper_client){ names->helpers, .path = file->path };
		file->answers =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_variant_unref);
	}
	g_hash_table_insert(names->by_number, GUINT_TO_POINTER(number), process);
	return process;
}

static struct jit_process *process_of(struct jit_names *names, uint32_t number)
{
	struct jit_process *process =
		g_hash_table_lookup(names->by_number, GUINT_TO_POINTER(number));

	if (names->remembered_bytes > MOST_REMEMBERED_BYTES) {
		g_hash_table_foreach(names->by_number, forget_answers, NULL);
		names->remembered_bytes = 0;
	}
	if (process && process->told_in_stack != names->stack_count)
		refresh(process);
	return process ?: add_process(names, number);
}

static bool start_helper(struct jit_process *process, enum spile_jit_file kind, GError **error)
{
	const struct spile_jit_owner owner = process->told.owner;
	struct jit_file *file = &process->files[kind];
	struct file_job job = { kind == SPILE_JITDUMP ? TASK_READ_JITDUMP : TASK_READ_PERF_MAP,
				{ { owner.user, owner.uid, .gid = owner.gid },
				  .has_root_folder = true },
				.process = owner.process };
	struct process_status status;

	if (process->told.files[kind] < 0 && process_status_read(owner.process, &status)) {
		job.confinement.credentials = status.credentials;
		job.process_in_namespace = status.id_in_namespace;
	}
	file->lookup.user = process->is_known ? owner.user : job.confinement.credentials.uid;
	file->checked_in_stack = file->version = 0;
	g_hash_table_remove_all(file->answers);
	return helper_client_start(&file->lookup.client, &job,
				   ONE_DESCRIPTOR(process->told.files[kind]), error);
}

/* The answer belongs to the file's table. */
static GVariant *ask(struct jit_process *process, enum spile_jit_file kind,
		     const struct frame_request *request)
{
	enum {
		OVERHEAD_OF_ANSWER = 256
	};
	struct jit_names *names = process->names;
	struct jit_file *file = &process->files[kind];
	g_autoptr(GError) error = NULL;
	GVariant *answer = file->lookup.client.helper || start_helper(process, kind, &error) ?
				   lookup_ask(names->pool, &file->lookup, request,
					      ANSWER_JIT_FUNCTION, JIT_FUNCTION_TYPE, &error) :
				   NULL;
	uint64_t version;

	if (!answer) {
		file->is_lost = true;
		helpers_warn_of_loss(names->helpers, file->path, "names", error);
		return NULL;
	}
	g_variant_get(answer, "(^&ayttttt)", NULL, NULL, NULL, NULL, NULL, &version);
	if (version != file->version)
		g_hash_table_remove_all(file->answers);
	file->version = version;
	file->checked_in_stack = names->stack_count;
	names->remembered_bytes += g_variant_get_size(answer) + OVERHEAD_OF_ANSWER;
	g_hash_table_insert(file->answers, GSIZE_TO_POINTER(request->position), answer);
	return answer;
}

static GVariant *remembered_answer(const struct jit_file *file, const struct frame_request *request)
{
	GVariant *answer = g_hash_table_lookup(file->answers, GSIZE_TO_POINTER(request->position));
	uint64_t from = 0, to = 0;

	if (answer)
		g_variant_get(answer, "(^&ayttttt)", NULL, NULL, NULL, &from, &to, NULL);
	return from <= request->when && request->when <= to ? answer : NULL;
}

static bool look_up_in(struct jit_process *process, enum spile_jit_file kind,
		       const struct frame_request *request, struct spile_frame_name *name)
{
	const struct jit_file *file = &process->files[kind];
	const bool is_checked = file->checked_in_stack == process->names->stack_count;

	/* With nothing in the file so far, one look has answered for the whole stack. */
	if (file->is_lost || (is_checked && !file->version) ||
	    (kind == SPILE_JITDUMP && process->told.files[kind] < 0))
		return false;

	GVariant *answer = (is_checked ? remembered_answer(file, request) : NULL) ?:
				   ask(process, kind, request);
	const char *function = "";

	if (answer)
		g_variant_get(answer, "(^&ayttttt)", &function, &name->offset, &name->size, NULL,
			      NULL, NULL);
	if (*function) {
		name->function = function;
		name->image = file->path;
	}
	return *function;
}

/* Turns a frame's stamp into a moment of the kind that the file has. */
static uint64_t moment_of(const struct jit_process *process, enum spile_jit_file kind,
			  const uint32_t *stamp)
{
	const struct spile_jit *told = &process->told;
	const bool is_time = stamp && *stamp & SPILE_STAMP_IS_TIME;

	if (!stamp || told->files[kind] < 0 || (kind == SPILE_PERF_MAP && is_time))
		return LATEST;
	if (kind == SPILE_PERF_MAP)
		return *stamp ?: told->first_map_size;
	return is_time ? told->clock_origin + (*stamp & ~SPILE_STAMP_IS_TIME) * UINT64_C(1000000) :
			 0;
}

/* `stamp` is NULL if the frame has none that holds for this process's files. */
static bool look_up_in_files(struct jit_process *process, uint64_t address, const uint32_t *stamp,
			     struct spile_frame_name *name)
{
	for (enum spile_jit_file kind = SPILE_JIT_FILES; kind--;)
		if (look_up_in(process, kind,
			       &(struct frame_request){ address,
							.when = moment_of(process, kind, stamp) },
			       name))
			return true;
	return false;
}

/* Has a JVM write its map, unless it has within so many seconds. Returns whether it did. */
static bool take_snapshot(struct jit_process *process, int64_t seconds)
{
	struct jit_names *names = process->names;
	const int32_t pid = process->told.owner.process;
	const int64_t start = g_get_monotonic_time();
	g_autoptr(GError) error = NULL;

	if (process->cannot_be_asked ||
	    (process->asked_at &&
	     start - process->asked_at < MAX(seconds * G_TIME_SPAN_SECOND,
					     SNAPSHOT_TIMES_ITS_COST * process->asking_took)))
		return false;

	const enum jvm_answer answer =
		names->finder.target && process_descends_from(pid, names->finder.target) ?
			helpers_ask_jvm(names->helpers, pid, lookup_pool_wait_hook(names->pool),
					&error) :
			JVM_NOT_ONE;

	if (error)
		helpers_warn(names->helpers, "the JVM of process %d wrote no map of its code: %s",
			     pid, error->message);
	if (answer == JVM_WROTE_MAP_BUT_OMITS_FRAME_POINTERS)
		helpers_warn(
			names->helpers,
			"the stacks of process %d are cut short or lack frames: run its JVM with -XX:+PreserveFramePointer",
			pid);
	process->cannot_be_asked = answer == JVM_NOT_ONE || answer == JVM_FAILED;
	process->asked_at = g_get_monotonic_time();
	process->asking_took = process->asked_at - start;
	process->files[SPILE_PERF_MAP].checked_in_stack = 0;
	refresh(process);
	return !process->cannot_be_asked;
}

void jit_names_read_target(struct jit_names *names)
{
	const uint32_t pid = (uint32_t)names->finder.target;
	const struct jit_process *by_pid = pid && names->helpers ? process_of(names, pid) : NULL;

	if (!by_pid || !by_pid->is_known)
		return;

	struct jit_process *process = process_of(names, by_pid->told.number);

	if (take_snapshot(process, 0))
		look_up_in_files(process, 0, NULL, &(struct spile_frame_name){ 0 });
	process->asked_at = 0;
}

static void remember_note(const struct jit_process *process)
{
	const struct spile_jit *told = &process->told;
	const char *advice = jit_flag_advice(told->program);

	for (uint32_t kind = 0; kind < SPILE_JIT_FILES; kind++)
		if (process->files[kind].version || process->files[kind].is_lost ||
		    told->files[kind] >= 0)
			return;
	if (*told->program && !g_hash_table_contains(process->names->notes, advice))
		g_hash_table_insert(
			process->names->notes, (char *)advice,
			g_strdup_printf("the code that %s (process %d) compiled has no names: %s",
					told->program, told->owner.process, advice));
}

void jit_names_look_up(struct jit_names *names, struct spile_frame frame,
		       struct spile_frame_name *name)
{
	const uint32_t number = frame.owner & SPILE_FRAME_NUMBER;
	const uint64_t address = frame.address - spile_frame_lag(frame);
	const uint32_t *stamp = number >= SPILE_FIRST_JIT ? &frame.offset : NULL;

	if (!number || !names->helpers)
		return;

	struct jit_process *process = process_of(names, number);

	take_snapshot(process, LONGEST_SNAPSHOT_SECONDS);
	if (look_up_in_files(process, address, stamp, name) ||
	    (take_snapshot(process, SHORTEST_SNAPSHOT_SECONDS) &&
	     look_up_in_files(process, address, stamp, name)))
		return;
	remember_note(process);
	for (uint32_t i = 0; i < MOST_GENERATIONS && process->told.parent; i++) {
		process = process_of(names, process->told.parent);
		if (look_up_in_files(process, address, NULL, name))
			return;
	}
}

void jit_names_look_up_in_image(struct jit_names *names, struct spile_frame frame,
				struct spile_frame_name *name)
{
	const uint32_t image = frame.owner & ~(uint32_t)SPILE_FRAME_EXACT;
	const struct jit_process *by_image = names->helpers ? process_of(names, image) : NULL;

	if (!by_image || !by_image->is_known)
		return;

	struct jit_process *process = process_of(names, by_image->told.number);
	struct spile_frame_name found = { 0 };

	for (uint32_t i = 0; !found.function && i < SPILE_JIT_MAPPINGS; i++)
		if (process->told.mappings[i].image == image)
			look_up_in_files(process,
					 process->told.mappings[i].bias + frame.offset -
						 spile_frame_lag(frame),
					 NULL, &found);
	if (found.function) {
		name->function = found.function;
		name->offset = found.offset + spile_frame_lag(frame);
		name->size = found.size;
	}
}

void jit_names_note_unnamed(const struct jit_names *names)
{
	g_autoptr(GList) notes =
		g_list_sort(g_hash_table_get_values(names->notes), (GCompareFunc)strcmp);

	for (const GList *note = notes; note; note = note->next)
		notice("%s", (const char *)note->data);
}
