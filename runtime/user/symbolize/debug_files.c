// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/debug_files.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/elf/debug_search.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/symbolize/requests.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum {
	USUAL_SILENCE_SECONDS = 5,
	/* The limits on a download, in seconds. */
	LONGEST_DOWNLOAD = 300,
	LONGEST_START = 30,
	LONGEST_AFTER_INTERRUPT = 10,
};

enum download_message {
	DOWNLOAD_GOES_ON,
	DOWNLOAD_DONE, /* the body is the file's path, or empty if no server has it */
};

struct debug_files {
	struct spawner *downloaders; /* NULL if there are no servers */
	int64_t silence_seconds;
	int has_given_up; /* atomic */
};

/* From here to serve_download(), the code runs in the downloaders and their spawner. libdebuginfod
 * is optional, as it is for libdw. */
static void *library;
static int downloader_channel;

/* The spawner loads the library once, before the module is there to hold a process at each file
 * that it maps. */
static void load_library(void)
{
	library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
}

static int tell_progress(void *client G_GNUC_UNUSED, long done, long total)
{
	static long last_done = -1;

	/* With no total, the library may be counting its own turns of waiting. */
	if (last_done < 0 || (total > 0 && done != last_done))
		channel_send(downloader_channel, DOWNLOAD_GOES_ON, NULL, 0, NO_DESCRIPTORS);
	last_done = MAX(done, 0);
	return 0;
}

static int download(const char *build_id, char **path)
{
	void *(*begin)(void) = library ? dlsym(library, "debuginfod_begin") : NULL;
	void *client = begin ? begin() : NULL;

	if (!client)
		return -ELIBACC;

	void (*watch)(void *, int (*)(void *, long, long)) =
		dlsym(library, "debuginfod_set_progressfn");
	int (*find)(void *, const char *, int, char **) =
		dlsym(library, "debuginfod_find_debuginfo");

	watch(client, tell_progress);
	return find(client, build_id, 0, path);
}

static void serve_download(int channel)
{
	char build_id[BUILD_ID_ROOM], *path = NULL;

	downloader_channel = channel;
	if (!channel_receive(channel, build_id, sizeof(build_id), NULL))
		return;

	const int result = download(build_id, &path);
	const bool has_failed = result < 0 && result != -ENOENT;
	const char *text = result == -ELIBACC ? "libdebuginfod is not installed" :
			   has_failed	      ? g_strerror(-result) :
			   result < 0	      ? "" :
						path;

	channel_send(channel, has_failed ? MESSAGE_OF_FAILURE : DOWNLOAD_DONE, text, strlen(text),
		     NO_DESCRIPTORS);
}

struct debug_files *debug_files_start(GError **error)
{
	static const struct helper_role role = { load_library, serve_download };
	const char *servers = g_getenv("DEBUGINFOD_URLS"),
		   *timeout = g_getenv("DEBUGINFOD_TIMEOUT");
	struct debug_files files = { .downloaders = NULL };

	if (!timeout || !number_parse(timeout, &files.silence_seconds))
		files.silence_seconds = USUAL_SILENCE_SECONDS;
	if (files.silence_seconds <= 0 || files.silence_seconds > LONGEST_DOWNLOAD)
		files.silence_seconds = LONGEST_DOWNLOAD;
	if (servers && servers[strspn(servers, " ")]) {
		files.downloaders = spawner_start(&role, error);
		if (!files.downloaders)
			return NULL;
	}
	return g_memdup2(&files, sizeof(files));
}

void debug_files_finish(struct debug_files *files)
{
	g_clear_pointer(&files->downloaders, spawner_finish);
	g_free(files);
}

struct download {
	struct wait_hook callers_hook;
	int64_t deadline;
	bool is_overdue;
};

static bool may_go_on(void *data)
{
	struct download *download = data;
	const int64_t now = g_get_monotonic_time(), interrupted = interrupt_time();

	download->is_overdue =
		now > download->deadline ||
		(interrupted && now - interrupted > LONGEST_AFTER_INTERRUPT * G_TIME_SPAN_SECOND);
	return !download->is_overdue && download->callers_hook.call(download->callers_hook.data);
}

static GBytes *await_download(const struct debug_files *files, struct sandbox *downloader,
			      struct download *download, GError **error)
{
	for (int64_t seconds = LONGEST_START;; seconds = files->silence_seconds) {
		struct wait_limits limits = {
			seconds * G_TIME_SPAN_SECOND, INT64_MAX, { may_go_on, download }, 0
		};
		uint32_t kind = DOWNLOAD_DONE;
		g_autoptr(GBytes) message =
			sandbox_receive(downloader, &limits, PATH_MAX, &kind, error);

		if (kind == DOWNLOAD_DONE || !may_go_on(download))
			return kind == DOWNLOAD_DONE ? g_steal_pointer(&message) : NULL;
	}
}

/* A server that is silent or slow once would be so for every file, so it is not asked again. */
static int fetch(struct debug_files *files, const char *build_id, struct wait_hook wait_hook,
		 GError **problem)
{
	struct download download = { wait_hook,
				     g_get_monotonic_time() + LONGEST_DOWNLOAD * G_TIME_SPAN_SECOND,
				     false };
	g_autoptr(GError) error = NULL;
	g_autoptr(sandbox_owner) downloader = sandbox_create(files->downloaders, &error);
	char request[BUILD_ID_ROOM] = "";

	g_strlcpy(request, build_id, sizeof(request));
	if (downloader)
		sandbox_send(downloader, 0, request, sizeof(request), NO_DESCRIPTORS);

	g_autoptr(GBytes) path =
		downloader ? await_download(files, downloader, &download, &error) : NULL;
	const bool is_silent = g_error_matches(error, SANDBOX_ERROR, SANDBOX_TIMED_OUT);

	if (path)
		return g_bytes_get_size(path) ?
			       open(g_bytes_get_data(path, NULL), O_RDONLY | O_CLOEXEC) :
			       -1;
	if (is_silent || download.is_overdue)
		g_atomic_int_set(&files->has_given_up, true);
	if (is_silent)
		fail(problem,
		     "the servers in DEBUGINFOD_URLS sent nothing for %" PRId64
		     " s, and are not asked again; DEBUGINFOD_TIMEOUT=SECONDS waits longer",
		     files->silence_seconds);
	else if (download.is_overdue)
		fail(problem,
		     "the servers in DEBUGINFOD_URLS are too slow to wait for, and are not asked again");
	else if (error && !g_error_matches(error, SANDBOX_ERROR, SANDBOX_CANCELLED))
		fail(problem, "cannot fetch debuginfo from the servers in DEBUGINFOD_URLS: %s",
		     error->message);
	return -1;
}

bool is_build_id(const char *text)
{
	const size_t length = strlen(text);

	return length && length < BUILD_ID_ROOM && strspn(text, "0123456789abcdef") == length;
}

int debug_files_open(struct debug_files *files, const char *build_id, const char *path,
		     struct wait_hook wait_hook, GError **problem)
{
	if (!is_build_id(build_id))
		return -1;

	g_autofree char *usual_path = debug_path_of_build(build_id);
	int descriptor = open(usual_path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0 && g_str_has_prefix(path, DEBUG_FOLDER "/.dwz/") && !strstr(path, "/.."))
		descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0 && files->downloaders && !g_atomic_int_get(&files->has_given_up))
		descriptor = fetch(files, build_id, wait_hook, problem);
	return descriptor;
}
