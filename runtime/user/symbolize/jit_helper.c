// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/jit_helper.h"

#include "lib/base/failure.h"
#include "runtime/user/sandbox/channel.h"
#include "runtime/user/symbolize/jitdump.h"
#include "runtime/user/symbolize/perf_maps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct jit_reader {
	const struct file_job *job;
	int held_file;
	char *path;
	/* At most one of these is set, once the file is open. */
	struct perf_map *map;
	struct jitdump *dump;
};

/* Anyone can put anything in /tmp, a hard link to another user's file included. */
static bool check_file(int descriptor, uid_t owner, GError **problem)
{
	struct stat status;

	if (descriptor < 0 && errno == ENOENT)
		return false;
	if (descriptor < 0 && errno == ENXIO)
		return fail(problem, "it is not a regular file");
	if (descriptor < 0 || fstat(descriptor, &status))
		return fail_errno(problem, "its process's user cannot open it");
	if (status.st_uid && status.st_uid != owner)
		return fail(problem, "it belongs to user %u, and not to its process's user",
			    status.st_uid);
	return status.st_nlink <= 1 || fail(problem, "it is a hard link");
}

static void open_file(struct jit_reader *reader, GError **problem)
{
	const int descriptor = reader->held_file >= 0 ? reader->held_file :
							confinement_open(reader->path, O_NOFOLLOW);

	if (!check_file(descriptor, reader->job->confinement.credentials.uid, problem)) {
		if (descriptor != reader->held_file)
			close(descriptor);
	} else if (reader->job->task == TASK_READ_JITDUMP) {
		reader->dump = jitdump_create(descriptor);
	} else {
		reader->map = perf_map_create(descriptor);
	}
}

/* A file can appear, and grow, at any time, so it is read on at each request. */
static uint64_t update(struct jit_reader *reader, GError **problem)
{
	if (!reader->map && !reader->dump)
		open_file(reader, problem);
	if (reader->dump)
		return jitdump_update(reader->dump, problem);
	return reader->map ? perf_map_update(reader->map, problem) : 0;
}

static GVariant *look_up(const struct jit_reader *reader, const struct frame_request *request,
			 uint64_t version)
{
	const struct code_finding found =
		reader->dump ? jitdump_find(reader->dump, request->position, request->when) :
		reader->map  ? perf_map_find(reader->map, request->position, request->when) :
			       (struct code_finding){ .to = UINT64_MAX };
	const struct jit_function *function = found.function;
	g_autofree char *name =
		function && found.rival && strcmp(function->name, found.rival->name) != 0 ?
			g_strdup_printf("%s [or %s]", function->name, found.rival->name) :
			g_strdup(function ? function->name : "");

	return g_variant_ref_sink(g_variant_new(
		"(^ayttttt)", name, function ? request->position - function->start : 0,
		function ? function->size : 0, found.from, found.to, version));
}

static void answer_requests(int channel, struct jit_reader *reader)
{
	struct frame_request request;
	bool has_warned = false;

	while (channel_receive(channel, &request, sizeof(request), NULL)) {
		g_autoptr(GError) problem = NULL;
		g_autoptr(GVariant) answer = look_up(reader, &request, update(reader, &problem));

		if (problem && !has_warned)
			channel_send(channel, NOTICE_OF_JIT_FILE, problem->message,
				     strlen(problem->message), NO_DESCRIPTORS);
		has_warned |= !!problem;
		channel_send(channel, ANSWER_JIT_FUNCTION, g_variant_get_data(answer),
			     g_variant_get_size(answer), NO_DESCRIPTORS);
	}
}

/* A process in a container has a /tmp and an id of its own, but only while it lives. */
bool jit_helper_serve(int channel, const struct file_job *job, int file, GError **error)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/root", job->process);
	const int root = file < 0 && job->process_in_namespace ? open(link, O_PATH) : -1;
	g_autofree char *path = g_strdup_printf(
		"/tmp/perf-%d.map", root >= 0 ? job->process_in_namespace : job->process);

	if (!confinement_enter(&job->confinement, channel, root, &file, error))
		return false;
	answer_requests(channel, &(struct jit_reader){ job, file, .path = path });
	return true;
}
