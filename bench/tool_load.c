// SPDX-License-Identifier: GPL-2.0-or-later
/* tool_load KIND COUNT: repeats the event that one of the everyday tools watches. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	PORT = 7000,
	BLOCK = 4096,
};

static char block[BLOCK] __attribute__((aligned(BLOCK)));
static int listener, near, far, file;

static int64_t must(int64_t result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

#define MUST(call) must(call, #call)

static struct sockaddr_in loopback(void)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(PORT),
				     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static void open_listener(void)
{
	const struct sockaddr_in address = loopback();

	listener = (int)MUST(socket(AF_INET, SOCK_STREAM, 0));
	MUST(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	MUST(bind(listener, (const struct sockaddr *)&address, sizeof(address)));
	MUST(listen(listener, 1));
}

static void open_connection(void)
{
	const struct sockaddr_in address = loopback();

	near = (int)MUST(socket(AF_INET, SOCK_STREAM, 0));
	MUST(connect(near, (const struct sockaddr *)&address, sizeof(address)));
	far = (int)MUST(accept(listener, NULL, NULL));
}

/* A reset leaves nothing in TIME_WAIT, so each connection costs the same as the last. */
static void make_connection(void)
{
	open_connection();
	MUST(setsockopt(near, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			sizeof(struct linger)));
	close(near);
	close(far);
}

static void open_pair(void)
{
	open_listener();
	open_connection();
}

static void exchange(void)
{
	MUST(write(near, block, 1024));
	MUST(read(far, block, 1024));
	MUST(write(far, block, 1024));
	MUST(read(near, block, 1024));
}

static void open_disk(void)
{
	file = (int)MUST(open("/dev/nullb0", O_RDONLY | O_DIRECT));
}

static void open_cached(void)
{
	file = (int)MUST(open("/mnt/cached", O_RDONLY));
}

static void read_block(void)
{
	MUST(pread(file, block, BLOCK, 0));
}

static void use_capability(void)
{
	MUST(syscall(SYS_setuid, 0));
}

static void ask_parent(void)
{
	syscall(SYS_getppid);
}

static const struct {
	const char *name;
	void (*prepare)(void); /* or NULL */
	void (*repeat)(void);
} kinds[] = {
	{ "connection", open_listener, make_connection },
	{ "exchange", open_pair, exchange },
	{ "disk", open_disk, read_block },
	{ "cached", open_cached, read_block },
	{ "capability", NULL, use_capability },
	{ "call", NULL, ask_parent },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		if (kinds[i].prepare)
			kinds[i].prepare();
		for (int64_t left = strtoll(argv[2], NULL, 10); left > 0; left--)
			kinds[i].repeat();
		return 0;
	}
	return 2;
}
