// SPDX-License-Identifier: GPL-2.0-or-later
/* load KIND COUNT: repeats one operation, and prints the nanoseconds that each took. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void start_partner(void)
{
	if (pipe(there) || pipe(back) || write(back[1], "", 1) != 1)
		exit(1);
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

#define WHEN(name, operation)                                                        \
	for (int64_t i = 0, last = strcmp(argv[1], name) ? 0 : count; i < last; i++) \
	operation

int main(int argc, char **argv)
{
	const int64_t count = argc == 3 ? strtoll(argv[2], NULL, 10) : 0;
	char *const page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (count < 1)
		return 2;
	zeros = open("/dev/zero", O_RDONLY);
	if (!strcmp(argv[1], "switch"))
		start_partner();
	/* Lets the kernel finish what the tracer's start left it to do. */
	usleep(500000);

	const int64_t start = now();

	WHEN("syscall", syscall(SYS_getppid));
	WHEN("call", probed(i));
	WHEN("deep", nest(OWN_FRAMES));
	WHEN("switch", pass_byte(back[0], there[1]));
	WHEN("malloc", free(block = malloc(100)));
	WHEN("read", total += read(zeros, page, 1));
	WHEN("page", touch_page(page));
	fprintf(stderr, "load: %.3f\n", (double)(now() - start) / (double)count);
	return 0;
}
