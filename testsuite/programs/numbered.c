// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * numbered COUNT WORKERS: each worker calls close(-1000), close(-1001) and so on, COUNT times,
 * and moves to the other CPU now and then.
 */
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	FIRST = 1000,
	CALLS_BETWEEN_MOVES = 500
};

static void work(long count, long worker)
{
	for (long i = 0; i < count; i++) {
		if (i % CALLS_BETWEEN_MOVES == 0) {
			cpu_set_t cpus;

			CPU_ZERO(&cpus);
			CPU_SET((i / CALLS_BETWEEN_MOVES + worker) % 2, &cpus);
			sched_setaffinity(0, sizeof(cpus), &cpus);
		}
		close((int)-(FIRST + i));
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	for (long worker = 0; worker < strtol(argv[2], NULL, 10); worker++) {
		if (!fork()) {
			work(strtol(argv[1], NULL, 10), worker);
			return 0;
		}
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
