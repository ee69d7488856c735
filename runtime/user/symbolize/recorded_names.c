// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/recorded_names.h"

#include "lib/base/files.h"
#include "runtime/user/symbolize/debug_files.h"
#include "runtime/user/symbolize/kernel_debug_files.h"
#include "runtime/user/symbolize/lookup_pool.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A capture may name any number of files, and each costs a process or may stall. */
enum {
	MOST_FILES = 1 << 16,
	MOST_HELPERS = 8192,
	MOST_FAILURES = 8,
};

/* What is known to be at hand for a file. Until a helper has looked, everything may be. */
struct holdings {
	gboolean program, all_symbols, dwarf;
};

struct recorded_file {
	const char *path, *build_id;
	struct lookup_helper lookup;
	enum file_task task; /* of its helper */
	struct holdings has;
};

struct recorded_names {
	struct arena *arena;
	struct helpers *helpers;
	struct lookup_pool *pool;
	const char *release; /* of the kernel, or NULL */
	struct kernel_debug_files *kernel_files; /* NULL until it is needed */
	uint32_t files, helpers_started, failures;

	/* These hold the texts of the latest result. */
	GVariant *function_answer, *sources_answer;
	struct source_place places[MOST_SOURCES];
};

struct recorded_names *recorded_names_create(bool hides_warnings, GError **error)
{
	struct helpers *helpers = helpers_start(hides_warnings, false, error);

	if (!helpers)
		return NULL;

	struct arena *arena = arena_create();
	struct recorded_names *names = ARENA_NEW(arena, struct recorded_names);

	names->arena = arena;
	names->helpers = helpers;
	names->pool = lookup_pool_create();
	return names;
}

static void forget_result(struct recorded_names *names)
{
	g_clear_pointer(&names->function_answer, g_variant_unref);
	g_clear_pointer(&names->sources_answer, g_variant_unref);
}

void recorded_names_destroy(struct recorded_names *names)
{
	forget_result(names);
	lookup_pool_destroy(names->pool);
	helpers_finish(names->helpers);
	g_clear_pointer(&names->kernel_files, kernel_debug_files_destroy);
	arena_destroy(names->arena);
}

static void warn_of_too_many(struct recorded_names *names)
{
	helpers_warn(
		names->helpers,
		"debug files are looked for no further, since the capture's files are too many or too many of them cannot be read");
}

struct recorded_file *recorded_names_add(struct recorded_names *names, const char *path,
					 const char *build_id)
{
	if (!path || !build_id || !is_build_id(build_id) || strlen(path) >= SPILE_PATH_ROOM)
		return NULL;
	if (names->files == MOST_FILES) {
		warn_of_too_many(names);
		return NULL;
	}

	/* Nobody else waits for these files, so each gets the time that a system's file has. */
	const struct recorded_file file = { path, build_id,
					    .lookup = { .client = { names->helpers, .path = path },
							.user = SPILE_SYSTEM_USER },
					    .has = { true, true, true } };

	names->files++;
	return arena_copy(names->arena, &file, sizeof(file));
}

/* Root's helper reads with the ids of confinement.h. Any other user's keeps that user's own. */
static struct confinement own_confinement(void)
{
	return (struct confinement){
		.credentials = { .uid = geteuid(), .gid = getegid(), .reads_anything = !geteuid() },
		.is_for_own_user = true,
		.has_root_folder = true,
	};
}

void recorded_names_set_release(struct recorded_names *names, const char *release)
{
	names->release = names->release ?: arena_strdup(names->arena, release);
}

/* Gives a descriptor with O_PATH, and puts its path in the job; or gives -1. */
static int find_kernel_debug_file(struct recorded_names *names, struct file_job *job)
{
	if (!names->kernel_files)
		names->kernel_files = kernel_debug_files_create(names->release);

	g_autofree char *path =
		kernel_debug_files_find(names->kernel_files, job->path, job->build_id);

	if (!path)
		return -1;
	g_strlcpy(job->path, path, sizeof(job->path));
	return open(path, O_PATH | O_CLOEXEC);
}

/* Sets what the file has. If that is nothing, there may be no helper, and no error either. */
static void start_helper(struct recorded_names *names, struct recorded_file *file, GError **error)
{
	struct file_job job = { file->task, .confinement = own_confinement() };
	const bool is_kernel = file->task == TASK_NAME_RECORDED_KERNEL_FRAMES;

	file->has = (struct holdings){ false, false, false };
	if (names->helpers_started == MOST_HELPERS || names->failures == MOST_FAILURES) {
		warn_of_too_many(names);
		return;
	}
	names->helpers_started++;
	g_strlcpy(job.path, file->path, sizeof(job.path));
	g_strlcpy(job.build_id, file->build_id, sizeof(job.build_id));

	auto_close int descriptor = is_kernel ? find_kernel_debug_file(names, &job) : -1;

	if ((is_kernel && descriptor < 0) ||
	    !helper_client_start(&file->lookup.client, &job, ONE_DESCRIPTOR(descriptor), error))
		return;

	g_autoptr(GVariant) holdings =
		lookup_ask(names->pool, &file->lookup, NULL, ANSWER_HOLDINGS, HOLDINGS_TYPE, error);

	if (holdings)
		g_variant_get(holdings, HOLDINGS_TYPE, &file->has.program, &file->has.all_symbols,
			      &file->has.dwarf);
}

/* A frame with no address of link time is one whose file the live run failed to read. */
static bool is_worth_asking(const struct recorded_file *file, const struct stream_frame *frame)
{
	return file->has.dwarf ||
	       (!frame->function &&
		(file->has.all_symbols || (file->has.program && !frame->link_address)));
}

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

static struct recorded_name read_result(struct recorded_names *names)
{
	struct recorded_name name = { .sources.items = names->places };
	const size_t count =
		names->sources_answer ? g_variant_n_children(names->sources_answer) : 0;

	g_variant_get(names->function_answer, "(^&ayttttb)", &name.function, &name.offset,
		      &name.size, NULL, NULL, NULL);
	name.function = unless_empty(name.function);
	for (; name.sources.count < MIN(count, MOST_SOURCES); name.sources.count++) {
		struct source_place *place = &names->places[name.sources.count];

		g_variant_get_child(names->sources_answer, name.sources.count, "(^&ay^&ayu)",
				    &place->function, &place->file, &place->line);
		place->function = unless_empty(place->function);
		place->file = unless_empty(place->file);
	}
	return name;
}

static void ask(struct recorded_names *names, struct recorded_file *file,
		const struct stream_frame *frame, const char *function, GError **error)
{
	const bool is_kernel = file->task == TASK_NAME_RECORDED_KERNEL_FRAMES;
	const struct frame_request request = {
		is_kernel ? frame->offset : frame->key.frame.offset,
		spile_frame_lag(frame->key.frame),
		.wants_sources = frame->key.detail == STREAM_LINES,
		.link_address = frame->link_address,
	};

	if (is_kernel) {
		char symbol[KERNEL_SYMBOL_ROOM] = "";

		g_strlcpy(symbol, function ?: "", sizeof(symbol));
		sandbox_send(file->lookup.client.helper, 0, symbol, sizeof(symbol), NO_DESCRIPTORS);
	}
	names->function_answer = lookup_ask(names->pool, &file->lookup, &request, ANSWER_FUNCTION,
					    FUNCTION_TYPE, error);
	if (names->function_answer && request.wants_sources)
		names->sources_answer = lookup_ask(names->pool, &file->lookup, NULL, ANSWER_SOURCES,
						   SOURCES_TYPE, error);
}

struct recorded_name recorded_names_look_up(struct recorded_names *names,
					    struct recorded_file *file,
					    const struct stream_frame *frame, const char *function)
{
	const enum file_task task = spile_frame_kind(frame->key.frame) == SPILE_FRAME_IN_KERNEL ?
					    TASK_NAME_RECORDED_KERNEL_FRAMES :
					    TASK_NAME_RECORDED_FRAMES;
	g_autoptr(GError) error = NULL;

	forget_result(names);
	if (!file->lookup.client.helper && is_worth_asking(file, frame)) {
		file->task = task;
		start_helper(names, file, &error);
		if (!is_worth_asking(file, frame))
			lookup_stop(names->pool, &file->lookup);
	}
	if (file->task == task && is_worth_asking(file, frame))
		ask(names, file, frame, function, &error);
	if (error) {
		helpers_warn_of_loss(names->helpers, file->path, "better names or lines", error);
		file->has = (struct holdings){ false, false, false };
		names->failures = MIN(names->failures + 1, MOST_FAILURES);
	}
	return names->function_answer ? read_result(names) : (struct recorded_name){ 0 };
}
