// SPDX-License-Identifier: GPL-2.0-or-later
/* containers-check CASE: runs one case, and prints how many checks it passed. */
#include "testsuite/unit/containers/check.h"

#include <glib.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
	MOST_CASES = 128,
	WRITES_BETWEEN_NAPS = 500, /* on average */
	NAP_MICROSECONDS = 20,
};

static struct {
	const char *name;
	void (*run)(void);
} cases[MOST_CASES];
static uint32_t case_count, passed_checks;

static void (*thread_body)(uint32_t number);
static __thread bool has_company;
static __thread uint32_t seed;
static __thread char subject[128];
static __thread void (*pending_interrupt)(void);

void offer_case(const char *name, void (*run)(void))
{
	g_assert(case_count < MOST_CASES);
	cases[case_count].name = name;
	cases[case_count++].run = run;
}

void check_text(const char *label, const char *got, const char *wanted)
{
	if (strcmp(got, wanted) != 0) {
		fprintf(stderr, "%s%s%s: got \"%s\", wanted \"%s\"\n", subject,
			*subject ? ": " : "", label, got, wanted);
		_exit(1);
	}
	count_one(&passed_checks);
}

void check(const char *label, int64_t got, int64_t wanted)
{
	if (got != wanted)
		check_text(label, g_strdup_printf("%" PRId64, got),
			   g_strdup_printf("%" PRId64, wanted));
	count_one(&passed_checks);
}

void describe(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_vsnprintf(subject, sizeof(subject), format, arguments);
	va_end(arguments);
}

uint32_t random_below(uint32_t limit)
{
	return (uint32_t)rand_r(&seed) % limit;
}

static void *start_thread(void *number)
{
	has_company = true;
	seed = *(const uint32_t *)number + 1;
	thread_body(*(const uint32_t *)number);
	return NULL;
}

void run_threads(uint32_t count, void (*body)(uint32_t number))
{
	pthread_t threads[count];
	uint32_t numbers[count];

	thread_body = body;
	for (uint32_t i = 0; i < count; i++) {
		numbers[i] = i;
		if (pthread_create(&threads[i], NULL, start_thread, &numbers[i]))
			g_error("cannot start a thread");
	}
	for (uint32_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

void nap(void)
{
	if (has_company)
		usleep(NAP_MICROSECONDS);
}

void count_one(uint32_t *counter)
{
	__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

uint32_t count_of(const uint32_t *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

void interrupt_next_write(void (*handler)(void))
{
	pending_interrupt = handler;
}

void before_atomic_write(void)
{
	void (*const handler)(void) = pending_interrupt;

	pending_interrupt = NULL;
	if (handler)
		handler();
	else if (has_company && !random_below(WRITES_BETWEEN_NAPS))
		nap();
}

/* The second thread writes only after the first has, but nothing orders the two writes. */
static void write_without_order(uint32_t number)
{
	static volatile uint32_t shared;
	static uint32_t turn;

	while (count_of(&turn) != number)
		nap();
	shared = shared + 1;
	check("turn", count_of(&turn), number);
	count_one(&turn);
}

static void deliberate_race(void)
{
	run_threads(2, write_without_order);
}

int main(int count, char **words)
{
	offer_case("deliberate_race", deliberate_race);
	for (uint32_t i = 0; count == 2 && i < case_count; i++) {
		if (!strcmp(cases[i].name, words[1])) {
			cases[i].run();
			printf("%u checks passed\n", passed_checks);
			return 0;
		}
	}
	fprintf(stderr, "usage: %s CASE, where CASE is one of:\n", words[0]);
	for (uint32_t i = 0; i < case_count; i++)
		fprintf(stderr, "  %s\n", cases[i].name);
	return 2;
}
