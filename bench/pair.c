// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * pair KIND EVENTS ROUNDS SLEEP_MS: two processes, on CPUs 0 and 1, each repeat one operation.
 *
 * With no ROUNDS, they do so once, and mark the stretch and each event for bouncing.c. Otherwise
 * each round is timed twice, with the first process alone and with both, and prints the nanoseconds
 * that an event took in each case.
 *
 * Both processes are pinned before a stretch starts, and neither leaves before it ends, so no
 * kernel stack is seen on both CPUs. Afterwards each makes one call that fails and one that takes
 * SLEEP_MS, for the scripts that report only such calls.
 */
#include "pair.h"
#include "operations.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum {
	TICK_NS = 4000000, /* of Debian's kernels, which tick 250 times a second */
	INTERRUPT_NS = 2000, /* a longer gap between two readings of the clock is an interrupt */
	OTHER_FRAMES = 3, /* pair_run(), run_stretch() and make_deep_call() */
	CACHE_LINE = 64,
};

typedef void operation(void);

static bool is_first;
static char *shared; /* the page at PAIR_PAGE, which both processes have */
static char *page;
static int64_t spun_ns; /* the time that spin() has spent in its own loop */

static void make_call(void)
{
	syscall(SYS_getppid);
}

static void call_function(void)
{
	probed(1);
}

static void make_deep_call(void)
{
	total += nest(OWN_FRAMES - OTHER_FRAMES);
}

static void switch_threads(void)
{
	pass_byte(back[0], there[1]);
}

static void allocate(void)
{
	free(block = malloc(100));
}

static void read_byte(void)
{
	total += read(zeros, page, 1);
}

static void fault_page(void)
{
	touch_page(page);
}

static void open_file(void)
{
	close(open("/dev/zero", O_RDONLY));
}

static void send_signal(void)
{
	kill(getpid(), SIGWINCH);
}

static void run_program(void)
{
	const pid_t child = fork();

	if (!child)
		_exit(execl("/bin/true", "true", NULL));
	waitpid(child, NULL, 0);
}

/* Lasts for one tick, so that it takes one sample. Only the time in interrupts counts as its cost.
 */
static void spin(void)
{
	const int64_t start = now();

	for (int64_t last = start, time; last - start < TICK_NS; last = time) {
		time = now();
		if (time - last < INTERRUPT_NS)
			spun_ns += time - last;
	}
}

static const struct kind {
	const char *name;
	operation *operate;
} kinds[] = {
	{ "syscall", make_call },     { "call", call_function }, { "deep", make_deep_call },
	{ "switch", switch_threads }, { "malloc", allocate },	 { "read", read_byte },
	{ "page", fault_page },	      { "open", open_file },	 { "signal", send_signal },
	{ "exec", run_program },      { "spin", spin },
};

static void mark(uintptr_t address)
{
	*(volatile int64_t *)(shared + (address - PAIR_PAGE)) = 1;
}

/* Waits until the other process has come here as many times as this one. */
static void meet(void)
{
	static int32_t wanted;
	atomic_int *const arrivals = (atomic_int *)(shared + CACHE_LINE);

	wanted += 2;
	for (++*arrivals; *arrivals < wanted;)
		__builtin_ia32_pause();
}

/* Returns the nanoseconds until both processes were done. */
static KEPT int64_t run_stretch(operation *operate, int64_t events, bool is_watched)
{
	meet();
	if (is_watched)
		mark(PAIR_START);

	const int64_t start = now() - spun_ns;

	for (int64_t i = 0; i < events; i++) {
		if (is_watched)
			mark(PAIR_EVENT);
		operate();
	}

	const int64_t own_end = now();

	meet();
	if (is_watched)
		mark(PAIR_STOP);
	return (operate == spin ? own_end : now()) - spun_ns - start;
}

/* Forks, and pins each process to its CPU. pair_python.py calls this and pair_run() too. */
void pair_split(void);
void pair_split(void)
{
	cpu_set_t cpus;

	shared = mmap((void *)PAIR_PAGE, PAGE, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (shared == MAP_FAILED)
		abort();
	is_first = fork() != 0;
	CPU_ZERO(&cpus);
	CPU_SET(is_first ? 0 : 1, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		abort();
}

/* Takes main()'s four arguments, and the operation for a KIND that is not in `kinds`. */
KEPT int pair_run(const char *const arguments[], operation *operate);
KEPT int pair_run(const char *const arguments[], operation *operate)
{
	const int64_t events = strtoll(arguments[1], NULL, 10);
	const int64_t rounds = strtoll(arguments[2], NULL, 10);

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		if (!strcmp(kinds[i].name, arguments[0]))
			operate = kinds[i].operate;
	if (!operate || events < 1)
		return 2;
	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	zeros = open("/dev/zero", O_RDONLY);
	if (operate == switch_threads)
		start_partner();
	/* All stretches come from this one call, so both processes have the same stack. */
	for (int64_t stretch = 0; stretch < (rounds ? 2 * rounds : 1); stretch++) {
		const bool is_alone = rounds && stretch % 2 == 0;
		const int64_t time =
			run_stretch(operate, is_alone && !is_first ? 0 : events, !rounds);

		if (rounds && is_first)
			fprintf(stderr, "%s: %ld\n", is_alone ? "alone" : "both", time / events);
	}
	close(-1);
	usleep(strtol(arguments[3], NULL, 10) * 1000);
	if (!is_first)
		_exit(0);
	wait(NULL);
	fputs("pair: done\n", stderr);
	return 0;
}

int main(int argc, const char *argv[])
{
	if (argc != 5)
		return 2;
	pair_split();
	exit(pair_run(argv + 1, NULL));
}
