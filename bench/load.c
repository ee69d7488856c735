// SPDX-License-Identifier: GPL-2.0-or-later
/* load KIND COUNT: repeats one operation, and prints the nanoseconds that each took. */
#include "operations.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define WHEN(name, operation)                                                        \
	for (int64_t i = 0, last = strcmp(argv[1], name) ? 0 : count; i < last; i++) \
	operation

/*
 * The counting guest's times are so regular that they would compress to nothing. This spreads them
 * over a microsecond or so, in the same way at every run.
 */
static void dawdle(void)
{
	for (int64_t steps = lrand48() % 256; steps; steps--)
		total += steps;
}

static void *pass_bytes_back(void *nothing)
{
	for (;; dawdle())
		pass_byte(there[0], back[1]);
	return nothing;
}

/* An emulator switches between threads much faster than between address spaces. Batch threads do
 * not preempt their wakers, so each switch has its own wake-up. */
static void start_partner_thread(void)
{
	open_pipes();
	if (sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }) ||
	    pthread_create(&(pthread_t){ 0 }, NULL, pass_bytes_back, NULL))
		exit(1);
}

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
	if (!strcmp(argv[1], "uneven-switch"))
		start_partner_thread();
	/* Lets the kernel finish what the tracer's start left it to do. */
	usleep(500000);

	const int64_t start = now();

	WHEN("syscall", syscall(SYS_getppid));
	WHEN("call", probed(i));
	WHEN("deep", nest(OWN_FRAMES));
	WHEN("switch", pass_byte(back[0], there[1]));
	WHEN("uneven-switch", (dawdle(), pass_byte(back[0], there[1])));
	WHEN("uneven-syscall", (dawdle(), syscall(SYS_getppid)));
	WHEN("malloc", free(block = malloc(100)));
	WHEN("read", total += read(zeros, page, 1));
	WHEN("page", touch_page(page));
	fprintf(stderr, "load: %.3f\n", (double)(now() - start) / (double)count);
	return 0;
}
