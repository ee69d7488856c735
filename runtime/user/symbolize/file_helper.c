// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/file_helper.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/dwarf/die.h"
#include "lib/dwarf/source.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/user/sandbox/channel.h"
#include "runtime/user/symbolize/answers.h"
#include "runtime/user/symbolize/function_search.h"
#include "runtime/user/symbolize/jit_helper.h"
#include "runtime/user/symbolize/recorded_helper.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* The process does one job and is then killed. So it frees little, and closes no file that it was
 * given, since a close can stall too. */
static struct file_job job;

/* Gives the job's path as the traced process sees it. The module gives paths as spile-run sees
 * them, which for a process in a chroot start with that root folder. */
static const char *path_within(const char *root)
{
	return root && g_str_has_prefix(job.path, root) && job.path[strlen(root)] == '/' ?
		       job.path + strlen(root) :
		       job.path;
}

static struct file_version version_of(int descriptor)
{
	struct stat status = { 0 };

	fstat(descriptor, &status);
	return (struct file_version){ status.st_size,
				      status.st_mtim.tv_sec * 1000 * G_USEC_PER_SEC +
					      status.st_mtim.tv_nsec };
}

static bool fill_copy(int copy, int file)
{
	const off_t size = version_of(file).size;
	char magic[SELFMAG];
	off_t done = 0;

	if (copy < 0 || version_of(copy).size != size ||
	    pread(file, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
		return false;
	while (done < size && sendfile(copy, file, &done, (size_t)(size - done)) > 0)
		;
	return done == size;
}

/* This comes before any debug file is read, so that none can have a say in it. */
static void find_functions(const char *path, int file)
{
	struct spile_function_search *searches =
		g_new(struct spile_function_search, job.search_count);

	if (channel_receive(helper_channel, searches, job.search_count * sizeof(*searches), NULL)) {
		g_autoptr(GArray) found =
			function_search_run(path, file, searches, job.search_count);

		channel_send(helper_channel, ANSWER_FOUND_FUNCTIONS, found->data,
			     found->len * sizeof(struct spile_found_function), NO_DESCRIPTORS);
	}
	g_free(searches);
}

/* A file that is no program gets an empty table, and is reported only if a frame lands
 * in it. */
static void build_table(const char *path, int file, int copy)
{
	const bool is_copied = fill_copy(copy, file);
	const struct file_version version = version_of(file);
	struct binary *binary = open_binary(path, is_copied ? copy : file, NULL);
	g_autofree char *build_id = shortened_name(binary ? binary_build_id(binary) : NULL);
	g_autoptr(GError) warning = NULL;

	answer_with_value(ANSWER_OPENED, g_variant_new("(xxb^ay)", version.size, version.modified,
						       is_copied, build_id));
	if (job.search_count)
		find_functions(path, is_copied ? copy : file);

	g_autoptr(GBytes) table = unwind_table_build(binary, job.path, job.needs, 0, &warning);

	if (warning)
		answer_with_text(NOTICE_OF_PYTHON, warning->message);
	channel_send(helper_channel, ANSWER_TABLE, g_bytes_get_data(table, NULL),
		     g_bytes_get_size(table), NO_DESCRIPTORS);
}

static bool check_unchanged(int file, GError **error)
{
	const struct file_version now = version_of(file);

	return job.version.size < 0 ||
	       (now.size == job.version.size && now.modified == job.version.modified) ||
	       fail(error, "it has been written over since it was run");
}

/* Tells, once, of a debug file that was passed over, or of one that the address's unit lacks. */
static void report_lost_debuginfo(struct binary *binary, uint64_t address)
{
	static bool is_reported;

	if (is_reported)
		return;

	const char *problem = binary->alt_problem ?: binary->rejected_debug_file;

	if (!problem && binary->dwarf)
		problem = unit_problem_at(binary, address - binary->dwarf_bias);
	if (problem)
		answer_with_text(NOTICE_OF_LOST_DEBUGINFO, problem);
	is_reported = problem;
}

static bool name_frames(const char *path, int file, GError **error)
{
	struct binary *binary =
		check_unchanged(file, error) ? open_binary(path, file, error) : NULL;
	struct frame_request request;

	while (binary && channel_receive(helper_channel, &request, sizeof(request), NULL) &&
	       check_unchanged(file, error)) {
		uint64_t address;
		const bool is_code = binary_address_of(binary, request.position, &address);

		GVariant *function = is_code ? function_answer(binary, address, request.lag) :
					       unnamed_answer(request.position);

		if (is_code && !request.wants_sources)
			report_lost_debuginfo(binary, address - request.lag);
		answer_with_value(ANSWER_FUNCTION, function);
		if (request.wants_sources && !check_unpacked(binary, error))
			break;
		if (request.wants_sources && is_code)
			report_lost_debuginfo(binary, address - request.lag);
		if (request.wants_sources)
			answer_with_value(
				ANSWER_SOURCES,
				sources_answer(
					is_code ? binary_source_at(binary, address - request.lag) :
						  (source_list){ 0 }));
	}
	return false;
}

static bool serve_file(struct descriptors given, GError **error)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", given.each[JOB_ROOT]);
	char root[SPILE_PATH_ROOM] = "";
	const bool has_root =
		given.each[JOB_ROOT] >= 0 && readlinkat(AT_FDCWD, link, root, sizeof(root) - 1) > 0;
	const char *path = path_within(has_root ? root : NULL);
	int *file = &given.each[JOB_FILE];

	if (*file < 0)
		return fail(error, "spile-run has too many open files");
	if (!confinement_enter(&job.confinement, helper_channel, given.each[JOB_ROOT], file, error))
		return false;
	if (job.task == TASK_NAME_FRAMES)
		return name_frames(path, *file, error);
	build_table(path, *file, given.each[JOB_COPY]);
	return true;
}

static void serve(int own_channel)
{
	g_autoptr(GError) error = NULL;
	struct descriptors given;

	helper_channel = own_channel;
	if (!channel_receive(helper_channel, &job, sizeof(job), &given))
		return;

	const bool is_for_jit = job.task == TASK_READ_PERF_MAP || job.task == TASK_READ_JITDUMP;
	const bool is_for_capture = job.task == TASK_NAME_RECORDED_FRAMES ||
				    job.task == TASK_NAME_RECORDED_KERNEL_FRAMES;
	const bool ok =
		is_for_jit ? jit_helper_serve(helper_channel, &job, given.each[JOB_FILE], &error) :
		is_for_capture ? recorded_helper_serve(&job, given.each[JOB_FILE], &error) :
				 serve_file(given, &error);

	if (!ok && error)
		answer_with_text(MESSAGE_OF_FAILURE, error->message);
}

const struct helper_role file_helper_role = { confinement_prepare, serve };
