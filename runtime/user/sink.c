#include "runtime/user/sink.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/common/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = 4 * SPILE_RECORD_LARGEST
};

struct sink {
	char *path;
	int descriptor;
	bool created, started;
	int failure; /* an errno */
	struct spile_writer writer;
	char buffer[];
};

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

struct sink *sink_open(const char *path, GError **error)
{
	struct sink *sink = g_malloc0(sizeof(*sink) + BUFFER_SIZE);

	sink->writer = (struct spile_writer){ sink->buffer, sink->buffer + BUFFER_SIZE, false };
	sink->descriptor = STDOUT_FILENO;
	if (!path)
		return sink;
	sink->path = expand_time(path);
	sink->created =
		access(sink->path, F_OK) && !g_file_test(sink->path, G_FILE_TEST_IS_SYMLINK);
	sink->descriptor = open(sink->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
	if (sink->descriptor >= 0)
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
	g_free(sink->path);
	g_free(sink);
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

void sink_write(struct sink *sink, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		const size_t part = MIN(size, BUFFER_SIZE);

		spile_write_bytes(sink_make_room(sink, part), at, (uint32_t)part);
		at += part;
		size -= part;
	}
}

bool sink_flush(struct sink *sink, GError **error)
{
	const size_t size = (size_t)(sink->writer.at - sink->buffer);

	if (!sink->failure && !descriptor_write_all(sink->descriptor, sink->buffer, size))
		sink->failure = errno;
	sink->writer.at = sink->buffer;
	if (sink->failure)
		failure_set(error, sink->failure, "cannot write the output to %s",
			    sink->path ?: "stdout");
	return !sink->failure;
}
