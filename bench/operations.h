/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The operations that load.c repeats on one CPU, and pair.c on two. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, noclone)) /* NOLINT: it is for gcc */

/* The deep stack has 21 frames: syscall(), OWN_FRAMES of nest(), main() and its three callers. */
enum {
	OWN_FRAMES = 16,
	PAGE = 4096,
};

static volatile int64_t total;
static void *volatile block;
static int there[2], back[2], zeros;

KEPT int64_t probed(int64_t n);
KEPT int64_t probed(int64_t n)
{
	return total += n;
}

static KEPT int64_t nest(int32_t frames)
{
	const int64_t result = frames > 1 ? nest(frames - 1) : syscall(SYS_getppid);

	return total += result;
}

static void pass_byte(int from, int to)
{
	char byte;

	if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1)
		_exit(0);
}

static void open_pipes(void)
{
	if (pipe(there) || pipe(back) || write(back[1], "", 1) != 1)
		exit(1);
}

static void start_partner(void)
{
	open_pipes();
	if (fork())
		return;
	close(there[1]);
	for (;;)
		pass_byte(there[0], back[1]);
}

static void touch_page(char *page)
{
	*page = 1;
	madvise(page, PAGE, MADV_DONTNEED);
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}
