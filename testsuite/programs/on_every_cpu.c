// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * on_every_cpu COUNT: a thread that is pinned to each CPU makes COUNT calls of pread, pwrite,
 * preadv and pwritev, with random arguments, on descriptors that are not open. It then prints the
 * number of calls and the sum of their offsets, on stderr.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	CALLS_BETWEEN_TURNS = 3 /* on average */
};

struct worker {
	pthread_t thread;
	unsigned int cpu;
	long offsets;
};

static long calls_on_each;
static pthread_barrier_t start;

static void *work(void *data)
{
	static const long calls[] = { SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev };
	struct worker *worker = data;
	unsigned int seed = worker->cpu;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(worker->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		exit(1);
	pthread_barrier_wait(&start);
	for (long i = 0; i < calls_on_each; i++) {
		const long call = calls[rand_r(&seed) % 4], fd = 100 + rand_r(&seed) % 6;
		const long count = rand_r(&seed) % 40, offset = rand_r(&seed) % 1000;

		syscall(call, fd, NULL, count, offset, 0L);
		worker->offsets += offset;
		/* An emulator with one thread turns to its next CPU here, and else only seldom. */
		if (rand_r(&seed) % CALLS_BETWEEN_TURNS == 0)
			__builtin_ia32_pause();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static struct worker workers[CPU_SETSIZE];
	const unsigned int count = sysconf(_SC_NPROCESSORS_ONLN);
	long offsets = 0;

	if (argc != 2)
		return 2;
	calls_on_each = strtol(argv[1], NULL, 10);
	pthread_barrier_init(&start, NULL, count);
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		workers[cpu].cpu = cpu;
		if (pthread_create(&workers[cpu].thread, NULL, work, &workers[cpu]))
			return 1;
	}
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		pthread_join(workers[cpu].thread, NULL);
		offsets += workers[cpu].offsets;
	}
	fprintf(stderr, "calls=%ld offsets=%ld\n", count * calls_on_each, offsets);
	return 0;
}
