// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/sandbox/sandbox.h"

#include "lib/base/files.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	STEP_MILLISECONDS = 10,
	MICROSECONDS_BETWEEN_CHECKS = 100000,
	/* A longer step means that spile-run itself was not running, which is not the helper's
	 * fault.
	 */
	LONGEST_COUNTED_STEP = 500000,
	LONGEST_FAILURE = 4096,
	SHARE_OF_MEMORY = 8,
};

struct sandbox {
	struct spawned helper;

	/* The microseconds waited since the last check, and what that check found. */
	int64_t since_check, stalled_for;
	struct timespec processor_time;
};

struct sandbox *sandbox_create(struct spawner *spawner, GError **error)
{
	struct spawned helper;

	if (!spawner_spawn(spawner, &helper, error))
		return NULL;

	struct sandbox *sandbox = g_new0(struct sandbox, 1);

	ioctl(helper.channel, FIONBIO, &(int){ true });
	sandbox->helper = helper;
	return sandbox;
}

void sandbox_destroy(struct sandbox *sandbox)
{
	syscall(SYS_pidfd_send_signal, sandbox->helper.process, SIGKILL, NULL, 0);
	close(sandbox->helper.process);
	close(sandbox->helper.channel);
	g_free(sandbox);
}

void sandbox_send(struct sandbox *sandbox, uint32_t kind, const void *body, size_t size,
		  struct descriptors descriptors)
{
	channel_send(sandbox->helper.channel, kind, body, size, descriptors);
}

uint64_t sandbox_memory_limit(void)
{
	const uint64_t total = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

	return CLAMP(total / SHARE_OF_MEMORY, UINT64_C(256) << 20, UINT64_C(4) << 30);
}

/* Reading /proc/PID/status takes none of the locks that a stalled process can hold. */
static char *read_status(const struct sandbox *sandbox)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", sandbox->helper.pid);

	return file_read_trimmed(path) ?: g_strdup("");
}

static uint64_t memory_in(const char *status)
{
	static const char key[] = "\nRssAnon:";
	const char *line = strstr(status, key);

	return line ? g_ascii_strtoull(line + strlen(key), NULL, 10) << 10 : 0;
}

uint64_t sandbox_memory_used(const struct sandbox *sandbox)
{
	g_autofree char *status = read_status(sandbox);

	return memory_in(status);
}

static bool has_run_since_check(struct sandbox *sandbox)
{
	const struct timespec before = sandbox->processor_time;
	clockid_t clock;

	return !clock_getcpuclockid(sandbox->helper.pid, &clock) &&
	       !clock_gettime(clock, &sandbox->processor_time) &&
	       (before.tv_sec != sandbox->processor_time.tv_sec ||
		before.tv_nsec != sandbox->processor_time.tv_nsec);
}

#define give_up(error, code, ...) (g_set_error(error, SANDBOX_ERROR, code, __VA_ARGS__), false)

static int64_t whole_seconds(int64_t microseconds)
{
	return (microseconds + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC;
}

/* A helper that is waiting for a CPU is not stalled. */
static bool check_helper(struct sandbox *sandbox, const struct wait_limits *limits, GError **error)
{
	g_autofree char *status = read_status(sandbox);
	const bool is_busy = has_run_since_check(sandbox) || strstr(status, "\nState:\tR");

	sandbox->stalled_for = is_busy ? 0 : sandbox->stalled_for + sandbox->since_check;
	sandbox->since_check = 0;
	if (memory_in(status) > sandbox_memory_limit())
		return give_up(error, SANDBOX_FAILED,
			       "reading it took more than %" PRIu64 " MB of memory",
			       sandbox_memory_limit() >> 20);
	return sandbox->stalled_for < limits->longest_stall ||
	       give_up(error, SANDBOX_STALLED, "reading it stalled for %" PRId64 " s",
		       whole_seconds(limits->longest_stall));
}

static bool wait_a_step(struct sandbox *sandbox, struct wait_limits *limits, GError **error)
{
	struct pollfd event = { .fd = sandbox->helper.channel, .events = POLLIN };
	const int64_t start = g_get_monotonic_time();
	const bool is_readable = poll(&event, 1, STEP_MILLISECONDS) > 0;
	const int64_t length = g_get_monotonic_time() - start,
		      step = MIN(length, LONGEST_COUNTED_STEP);

	limits->waited += step;
	sandbox->since_check += step;
	if (is_readable)
		sandbox->stalled_for = 0;
	if (limits->waited > limits->longest)
		return give_up(error, SANDBOX_TIMED_OUT, "reading it took more than %" PRId64 " s",
			       whole_seconds(limits->longest));

	const bool is_check_due = sandbox->since_check >= MICROSECONDS_BETWEEN_CHECKS;

	if ((!is_readable || is_check_due) && !limits->wait_hook.call(limits->wait_hook.data))
		return give_up(error, SANDBOX_CANCELLED, "the run has ended");
	return !is_check_due || check_helper(sandbox, limits, error);
}

/* read() drops any descriptor that the helper sends along, without flushing it. */
static bool read_fully(struct sandbox *sandbox, struct wait_limits *limits, void *bytes,
		       size_t size, GError **error)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got =
			read(sandbox->helper.channel, (char *)bytes + done, size - done);

		if (got > 0)
			done += (size_t)got;
		else if (!got || errno != EAGAIN)
			return give_up(error, SANDBOX_DIED, "the helper that read it was killed");
		else if (!wait_a_step(sandbox, limits, error))
			return false;
	}
	return true;
}

GBytes *sandbox_receive(struct sandbox *sandbox, struct wait_limits *limits, size_t largest,
			uint32_t *kind, GError **error)
{
	struct message_header header;

	if (!read_fully(sandbox, limits, &header, sizeof(header), error))
		return NULL;

	const bool is_failure = header.kind == MESSAGE_OF_FAILURE;
	g_autofree char *body = header.size <= (is_failure ? LONGEST_FAILURE : largest) ?
					g_try_malloc0((size_t)header.size + 1) :
					NULL;

	if (!body) {
		g_set_error(error, SANDBOX_ERROR, SANDBOX_FAILED,
			    "there is no room for the %u MB that were read from it",
			    header.size >> 20);
		return NULL;
	}
	if (!read_fully(sandbox, limits, body, header.size, error))
		return NULL;
	if (is_failure) {
		g_set_error_literal(error, SANDBOX_ERROR, SANDBOX_FAILED, body);
		return NULL;
	}
	*kind = header.kind;
	return g_bytes_new_take(g_steal_pointer(&body), header.size);
}
