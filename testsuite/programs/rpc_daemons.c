// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands in for rpcbind and mountd on a guest's loopback device, which versions 2 and 3 of NFS
 * need. It accepts every registration, and mounts the export whose fsid is 0. Once it listens, it
 * goes into the background and prints its process id.
 */
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum {
	RPCBIND_PORT = 111,
	MOUNT_PROGRAM = 100005,
	MOUNT_MNT = 1,
	MOST_SOCKETS = 16,
	REPLY_HEADER_WORDS = 7,
	/* The kernel's file handle: version 1, and a numeric fsid, which is the next word. */
	ROOT_HANDLE = 0x01000100,
};

/* Answers one call, which RFC 5531 lays out. Returns 0 once the connection has ended. */
static int answer(int connection)
{
	uint32_t mark, call[512];

	if (recv(connection, &mark, sizeof(mark), MSG_WAITALL) != sizeof(mark) ||
	    recv(connection, call, ntohl(mark) % sizeof(call), MSG_WAITALL) < 24)
		return 0;

	const uint32_t program = ntohl(call[3]), version = ntohl(call[4]),
		       procedure = ntohl(call[5]);
	uint32_t reply[REPLY_HEADER_WORDS + 9] = { 0, call[0], htonl(1) };
	uint32_t *result = reply + REPLY_HEADER_WORDS;

	if (program != MOUNT_PROGRAM && procedure) {
		*result++ = htonl(1);
	} else if (procedure == MOUNT_MNT && version == 3) {
		result[1] = htonl(8);
		result[2] = htonl(ROOT_HANDLE);
		result[4] = result[5] =
			htonl(1); /* The one flavor of authentication is AUTH_UNIX. */
		result += 6;
	} else if (procedure == MOUNT_MNT) {
		result[1] = htonl(ROOT_HANDLE);
		result += 9;
	}

	const size_t size = (result - reply) * sizeof(*reply);

	reply[0] = htonl(0x80000000 | (size - sizeof(mark)));
	return send(connection, reply, size, MSG_NOSIGNAL) > 0;
}

int main(void)
{
	const struct sockaddr_in address = { AF_INET,
					     htons(RPCBIND_PORT),
					     { htonl(INADDR_LOOPBACK) } };
	struct pollfd sockets[MOST_SOCKETS] = { { socket(AF_INET, SOCK_STREAM, 0), POLLIN } };
	nfds_t count = 1;

	if (setsockopt(sockets[0].fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(sockets[0].fd, &address, sizeof(address)) || listen(sockets[0].fd, MOST_SOCKETS))
		err(1, "port %d", RPCBIND_PORT);

	const pid_t child = fork();

	if (child)
		return printf("%d\n", child) < 0 || child < 0;
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	while (poll(sockets, count, -1) > 0) {
		for (nfds_t i = count - 1; i; i--)
			if (sockets[i].revents && !answer(sockets[i].fd)) {
				close(sockets[i].fd);
				sockets[i] = sockets[--count];
			}
		if (sockets[0].revents && count < MOST_SOCKETS)
			sockets[count++] =
				(struct pollfd){ accept(sockets[0].fd, NULL, NULL), POLLIN };
	}
	return 1;
}
