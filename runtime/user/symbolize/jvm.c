// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * HotSpot takes commands on the socket /tmp/.java_pidN. It opens that socket when it gets SIGQUIT
 * while the file /tmp/.attach_pidN exists. A command is the protocol's version, a name and three
 * arguments, each with a NUL. The reply is a line with a status, and then the command's output.
 *
 * SIGQUIT kills a process that does not catch it, and makes a JVM that takes no commands print all
 * its threads. A program that embeds a JVM may keep the signal for itself, as a database does for
 * shutting down. So it is sent only once all of those have been ruled out.
 */
#include "runtime/user/symbolize/jvm.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/process/status.h"
#include "runtime/user/sandbox/confinement.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
	LONGEST_ASKING_SECONDS = 20,
	LOOKS_FOR_THE_SOCKET = 500,
	MICROSECONDS_BETWEEN_LOOKS = 20000,
	LONGEST_REPLY = 200,
};

/* From here to serve(), the code runs in a helper. */

struct jvm {
	int32_t pid;
	int process; /* a pidfd */
	struct process_status status;
	struct sockaddr_un socket;
	bool takes_quit_signal;
};

static bool proc_file_has(int32_t pid, const char *name, const char *text)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	g_autoptr(GBytes) contents = file_read(path, NULL);

	return contents && g_bytes_get_size(contents) &&
	       memmem(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents), text,
		      strlen(text));
}

/* Only a JVM that handles signals itself, as one with -Xrs does not, has this thread. */
static bool has_signal_dispatcher(int32_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);

	for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
		g_autofree char *name = g_strdup_printf("task/%s/comm", thread);

		if (proc_file_has(pid, name, "Signal Dispatch"))
			return true;
	}
	return false;
}

static bool open_listener(const struct jvm *jvm, GError **error)
{
	g_autofree char *request =
		g_strdup_printf("/tmp/.attach_pid%d", jvm->status.id_in_namespace);
	bool is_open = !access(jvm->socket.sun_path, F_OK);

	if (is_open)
		return true;
	if (!jvm->takes_quit_signal)
		return fail(error,
			    "it has no socket for commands, and takes no signal to open one");

	auto_close int file = open(request, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0600);

	if (file < 0)
		return fail_errno(error, "cannot make %s", request);

	const bool is_sent = !syscall(SYS_pidfd_send_signal, jvm->process, SIGQUIT, NULL, 0);

	for (uint32_t looks = 0; is_sent && !is_open && looks < LOOKS_FOR_THE_SOCKET; looks++) {
		g_usleep(MICROSECONDS_BETWEEN_LOOKS);
		is_open = !access(jvm->socket.sun_path, F_OK);
	}
	unlink(request);
	return is_open || fail(error, "it did not open its socket for commands");
}

/* Returns the command's output, to be freed. */
static char *run_command(const struct jvm *jvm, const char *name, const char *argument,
			 GError **error)
{
	auto_close int connection = socket(AF_UNIX, SOCK_STREAM, 0);
	g_autofree char *command = g_strdup_printf("1\n%s\n%s\n\n\n", name, argument);
	const size_t size = strlen(command);
	struct ucred peer;
	socklen_t peer_size = sizeof(peer);

	if (connect(connection, (const struct sockaddr *)&jvm->socket, sizeof(jvm->socket)) ||
	    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size)) {
		fail_errno(error, "cannot connect to %s", jvm->socket.sun_path);
		return NULL;
	}
	if (peer.pid != jvm->pid) {
		fail(error, "%s is another process's socket", jvm->socket.sun_path);
		return NULL;
	}
	descriptor_write_all(connection, g_strdelimit(command, "\n", '\0'), size);

	g_autoptr(GBytes) bytes =
		descriptor_read_up_to(connection, LONGEST_REPLY, "its reply", error);

	if (!bytes)
		return NULL;

	g_autofree char *reply = g_strndup(g_bytes_get_data(bytes, NULL) ?: "",
					   MIN(g_bytes_get_size(bytes), LONGEST_REPLY));

	if (g_str_has_prefix(reply, "0\n"))
		return g_strdup(reply + strlen("0\n"));
	fail(error, "it answered '%s', and only Java 16 and later have that command",
	     g_strstrip(reply + strcspn(reply, "\n")));
	return NULL;
}

static enum jvm_answer ask(int32_t pid, GError **error)
{
	static const char refusal[] = "-XX:+DisableAttachMechanism";
	g_autofree char *link = g_strdup_printf("/proc/%d/root", pid);
	struct jvm jvm = { pid, (int)syscall(SYS_pidfd_open, pid, 0), .socket = { AF_UNIX, "" } };
	const int root = open(link, O_PATH);

	if (root < 0 || !process_status_read(pid, &jvm.status) ||
	    !proc_file_has(pid, "maps", "/libjvm.so"))
		return JVM_NOT_ONE;
	g_snprintf(jvm.socket.sun_path, sizeof(jvm.socket.sun_path), "/tmp/.java_pid%d",
		   jvm.status.id_in_namespace);
	jvm.takes_quit_signal =
		jvm.status.caught_signals >> (SIGQUIT - 1) & 1 && has_signal_dispatcher(pid);
	if (proc_file_has(pid, "cmdline", refusal) || proc_file_has(pid, "environ", refusal))
		fail(error, "it runs with %s", refusal);
	else if (jvm.status.is_stopped)
		fail(error, "it is stopped");
	if (*error ||
	    !confinement_become_user(jvm.status.effective_uid, jvm.status.effective_gid, root,
				     error) ||
	    !open_listener(&jvm, error))
		return JVM_FAILED;

	g_autofree char *output = run_command(&jvm, "jcmd", "Compiler.perfmap", error);
	g_autofree char *flag =
		output ? run_command(&jvm, "printflag", "PreserveFramePointer", NULL) : NULL;

	if (flag && g_str_has_prefix(flag, "-XX:-"))
		return JVM_WROTE_MAP_BUT_OMITS_FRAME_POINTERS;
	return output ? JVM_WROTE_MAP : JVM_FAILED;
}

static void serve(int channel)
{
	g_autoptr(GError) error = NULL;
	int32_t pid;

	if (!channel_receive(channel, &pid, sizeof(pid), NULL))
		return;

	const enum jvm_answer answer = ask(pid, &error);
	const char *text = error ? error->message : "";

	channel_send(channel, error ? MESSAGE_OF_FAILURE : answer, text, strlen(text),
		     NO_DESCRIPTORS);
}

const struct helper_role jvm_helper_role = { confinement_forget_secrets, serve };

enum jvm_answer jvm_ask_for_map(struct spawner *spawner, int32_t pid, struct wait_hook wait_hook,
				GError **error)
{
	const int64_t longest = LONGEST_ASKING_SECONDS * G_TIME_SPAN_SECOND;
	struct wait_limits limits = { longest, longest, wait_hook, 0 };
	g_autoptr(sandbox_owner) helper = sandbox_create(spawner, error);
	uint32_t answer;

	if (!helper)
		return JVM_FAILED;
	sandbox_send(helper, 0, &pid, sizeof(pid), NO_DESCRIPTORS);

	g_autoptr(GBytes) body =
		sandbox_receive(helper, &limits, (size_t)4 * LONGEST_REPLY, &answer, error);

	if (body && answer >= JVM_FAILED)
		fail(error, "the helper that asked it talked nonsense");
	return body && answer < JVM_FAILED ? answer : JVM_FAILED;
}
