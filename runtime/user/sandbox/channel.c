// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/sandbox/channel.h"

#include "lib/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct descriptors))];
};

static bool send_rest(int channel, const char *body, size_t size)
{
	for (ssize_t sent; size; body += sent, size -= (size_t)sent) {
		sent = TEMP_FAILURE_RETRY(send(channel, body, size, MSG_NOSIGNAL));
		if (sent < 0)
			return false;
	}
	return true;
}

bool channel_send(int channel, uint32_t kind, const void *body, size_t size,
		  struct descriptors descriptors)
{
	struct message_header header = { kind, (uint32_t)size, 0 };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)body, size } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts) };
	union descriptor_room room = { .header = { CMSG_LEN(0), SOL_SOCKET, SCM_RIGHTS } };

	for (uint32_t i = 0; i < CHANNEL_DESCRIPTORS; i++) {
		if (descriptors.each[i] < 0)
			continue;
		header.descriptor_mask |= 1U << i;
		memcpy(room.bytes + room.header.cmsg_len, &descriptors.each[i], sizeof(int));
		room.header.cmsg_len += sizeof(int);
		message.msg_control = &room;
		message.msg_controllen = room.header.cmsg_len;
	}

	const ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) -
			     (ssize_t)sizeof(header);

	return sent >= 0 && ((size_t)sent == size ||
			     send_rest(channel, (const char *)body + sent, size - (size_t)sent));
}

bool channel_receive(int channel, void *body, size_t size, struct descriptors *descriptors)
{
	struct message_header header = { 0 };
	struct iovec parts[] = { { &header, sizeof(header) }, { body, size } };
	union descriptor_room room = { .bytes = "" };
	struct msghdr message = { .msg_iov = parts,
				  .msg_iovlen = G_N_ELEMENTS(parts),
				  .msg_control = descriptors ? &room : NULL,
				  .msg_controllen = descriptors ? sizeof(room) : 0 };
	const ssize_t received =
		TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC));
	size_t at = CMSG_LEN(0);

	for (uint32_t i = 0; descriptors && i < CHANNEL_DESCRIPTORS; i++) {
		descriptors->each[i] = -1;
		if (header.descriptor_mask >> i & 1 && at < room.header.cmsg_len) {
			memcpy(&descriptors->each[i], room.bytes + at, sizeof(int));
			at += sizeof(int);
		}
	}
	return received == (ssize_t)(sizeof(header) + size) && header.size == size;
}

void descriptors_close(struct descriptors *descriptors)
{
	for (uint32_t i = 0; i < CHANNEL_DESCRIPTORS; i++)
		descriptor_close(&descriptors->each[i]);
}

/* A signal that is sent to all of spile-run's name or service is for spile-run alone, which still
 * needs its helpers for the report. */
static G_NORETURN void detach_and_serve(void (*serve)(int channel, int kept), int channel, int kept)
{
	enum {
		CHANNEL = STDERR_FILENO + 1,
		KEPT,
		FIRST_UNUSED
	};
	const int moved_channel = fcntl(channel, F_DUPFD, FIRST_UNUSED),
		  moved_kept = fcntl(kept, F_DUPFD, FIRST_UNUSED),
		  nothing = open("/dev/null", O_RDWR);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		dup2(nothing, stream);
	if (dup2(moved_channel, CHANNEL) < 0 || (kept >= 0 && dup2(moved_kept, KEPT) < 0) ||
	    chdir("/"))
		_exit(1);
	closefrom(kept >= 0 ? FIRST_UNUSED : KEPT);
	serve(CHANNEL, kept >= 0 ? KEPT : -1);
	_exit(0);
}

int channel_fork(void (*serve)(int channel, int kept), int kept)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;

	const pid_t child = fork();

	if (!child)
		detach_and_serve(serve, ends[1], kept);
	close(ends[1]);
	if (child < 0)
		descriptor_close(&ends[0]);
	return ends[0];
}
