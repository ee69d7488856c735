// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/sink.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/text.h"
#include "runtime/common/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = 4 * SPILE_RECORD_LARGEST
};

struct sink {
	const struct run_options *options;
	char *path; /* NULL for stdout */
	GQueue full_files; /* the paths of the files that -S has filled, the oldest first */
	uint64_t file_number, file_size;
	int descriptor;
	bool created; /* the file did not exist before */
	bool started;
	bool guards_terminal;
	bool in_line; /* what has been written ends in the middle of a line */
	int failure; /* the errno of the first failure, or 0 */
	struct spile_writer writer;
	char buffer[];
};

static int switch_wanted;

/* As in SystemTap, the name may hold strftime() conversions. */
static char *expand_time(const char *path)
{
	const time_t now = time(NULL);
	char expanded[PATH_MAX];
	struct tm local;

	if (strchr(path, '%') && localtime_r(&now, &local) &&
	    strftime(expanded, sizeof(expanded), path, &local))
		return g_strdup(expanded);
	return g_strdup(path);
}

static bool open_file(struct sink *sink, int flags)
{
	g_autofree char *name = expand_time(sink->options->output_path);

	g_free(sink->path);
	sink->path = sink->options->file_megabytes ?
			     g_strdup_printf("%s.%" PRIu64, name, sink->file_number++) :
			     g_strdup(name);
	sink->created =
		access(sink->path, F_OK) && !g_file_test(sink->path, G_FILE_TEST_IS_SYMLINK);
	sink->descriptor = result_open(sink->path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags);
	sink->file_size = 0;
	return sink->descriptor >= 0;
}

struct sink *sink_open(const struct run_options *options, GError **error)
{
	struct sink *sink = g_malloc0(sizeof(*sink) + BUFFER_SIZE);

	sink->options = options;
	sink->writer = (struct spile_writer){ sink->buffer, sink->buffer + BUFFER_SIZE, false };
	sink->descriptor = STDOUT_FILENO;
	if (!options->output_path || open_file(sink, 0))
		return sink;
	fail_errno(error, "cannot write the output to %s", sink->path);
	g_free(sink->path);
	g_free(sink);
	return NULL;
}

void sink_close(struct sink *sink)
{
	if (sink->path)
		close(sink->descriptor);
	if (sink->path && sink->created && !sink->started)
		unlink(sink->path);
	g_queue_clear_full(&sink->full_files, g_free);
	g_free(sink->path);
	g_free(sink);
}

bool sink_is_standard_output(const struct sink *sink)
{
	return !sink->options->output_path;
}

void sink_guard_terminal(struct sink *sink)
{
	sink->guards_terminal = isatty(sink->descriptor);
}

void sink_start(struct sink *sink)
{
	struct stat status;

	sink->started = true;
	if (sink->path && !fstat(sink->descriptor, &status) && S_ISREG(status.st_mode) &&
	    ftruncate(sink->descriptor, 0))
		sink->failure = errno;
}

struct spile_writer *sink_make_room(struct sink *sink, size_t size)
{
	if ((size_t)(sink->writer.end - sink->writer.at) < size)
		sink_flush(sink, NULL);
	return &sink->writer;
}

static __attribute__((noinline)) void write_in_parts(struct sink *sink, const void *data,
						     size_t size)
{
	for (const char *at = data; size;) {
		const size_t part = MIN(size, BUFFER_SIZE);

		spile_write_bytes(sink_make_room(sink, part), at, (uint32_t)part);
		at += part;
		size -= part;
	}
}

/* Every piece of a format's own text comes through here, so the usual case comes first. */
void sink_write(struct sink *sink, const void *data, size_t size)
{
	char *const start = sink->writer.at;

	if (size && size <= (size_t)(sink->writer.end - start)) {
		sink->writer.at += size;
		memcpy(start, data, size);
		return;
	}
	write_in_parts(sink, data, size);
}

void sink_request_switch(void)
{
	g_atomic_int_set(&switch_wanted, true);
}

static bool switch_file(struct sink *sink)
{
	const struct run_options *options = sink->options;

	if (close(sink->descriptor))
		return false;
	if (options->file_count)
		g_queue_push_tail(&sink->full_files, g_steal_pointer(&sink->path));
	if (!open_file(sink, options->file_megabytes ? O_TRUNC : O_APPEND))
		return false;
	if (options->file_count && sink->full_files.length >= options->file_count) {
		g_autofree char *oldest = g_queue_pop_head(&sink->full_files);

		unlink(oldest);
	}
	return true;
}

/* A file that is full ends with a whole line, unless one line alone overfills it. Sets errno on
 * failure. */
static bool write_out(struct sink *sink, const char *data, size_t size)
{
	const uint64_t largest = (uint64_t)sink->options->file_megabytes << 20;

	if (size && sink->path && g_atomic_int_exchange(&switch_wanted, false) &&
	    !switch_file(sink))
		return false;
	while (largest && sink->file_size + size > largest) {
		const size_t room = largest - sink->file_size;
		const char *last_break = memrchr(data, '\n', room);
		const size_t part = last_break	  ? (size_t)(last_break + 1 - data) :
				    sink->in_line ? room :
						    0;

		if (!descriptor_write_all(sink->descriptor, data, part) || !switch_file(sink))
			return false;
		data += part;
		size -= part;
		sink->in_line = true;
	}
	sink->file_size += size;
	sink->in_line = size ? data[size - 1] != '\n' : sink->in_line;
	return descriptor_write_all(sink->descriptor, data, size);
}

/* A NUL does nothing on a terminal, and is left out. */
static bool write_out_printable(struct sink *sink, const char *data, size_t size)
{
	g_autoptr(GString) whole = g_string_new_len(data, (gssize)size);

	for (const char *at = whole->str; at < whole->str + size; at += strlen(at) + 1) {
		g_autofree char *printable = text_printable_lines(at);

		if (*printable && !write_out(sink, printable, strlen(printable)))
			return false;
	}
	return true;
}

bool sink_flush(struct sink *sink, GError **error)
{
	const size_t size = (size_t)(sink->writer.at - sink->buffer);

	if (!sink->failure &&
	    !(sink->guards_terminal ? write_out_printable : write_out)(sink, sink->buffer, size))
		sink->failure = errno;
	sink->writer.at = sink->buffer;
	if (sink->failure)
		failure_set(error, sink->failure, "cannot write the output to %s",
			    sink->path ?: "stdout");
	return !sink->failure;
}
