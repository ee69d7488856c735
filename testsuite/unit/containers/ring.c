// SPDX-License-Identifier: GPL-2.0-or-later
/* The module's writing end of the rings, against the reading end in spile-run. */
#include "runtime/kernel/transport/ring.h"
#include "runtime/user/session/rings.h"
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	RING_SIZE = SPILE_SMALLEST_RING,
	LAPS = 4, /* how often each racing writer goes round its ring */
	LONGEST_TEXT = 3000,
};

/* An item is this and then `length` bytes, each of which is the ticket's low byte. */
struct item {
	uint32_t format; /* the writer's CPU */
	int64_t ticket;
	uint32_t length;
} __attribute__((packed));

static struct ring rings[CPUS];
static struct rings reader;

/* Each ring is an allocation of its own, so that a write past its end is noticed. */
static struct spile_context *set_up(void)
{
	static const struct spile_status status;
	static struct ring_view views[CPUS];

	reader = (struct rings){ .status = &status,
				 .views = views,
				 .current = views,
				 .size = RING_SIZE,
				 .count = CPUS };
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		views[cpu].positions = aligned_alloc(_Alignof(struct spile_ring_positions),
						     spile_ring_span(RING_SIZE));
		*views[cpu].positions = (struct spile_ring_positions){};
		spile_ring_init(&rings[cpu], views[cpu].positions, RING_SIZE);
		context_of(cpu)->ring = &rings[cpu];
	}
	return context_of(CPUS - 1);
}

/* Does what the generated code of a printf does. Returns whether the item was kept. */
static bool print(struct spile_context *c, int64_t ticket, uint32_t length)
{
	char *at = spile_item_start(c, c->cpu, sizeof(ticket) + sizeof(length) + length);

	if (at) {
		at = spile_put_number(at, ticket);
		memset(mempcpy(at, &length, sizeof(length)), (char)ticket, length);
	}
	return at;
}

static void print_record(struct spile_context *c, int64_t ticket, uint32_t length)
{
	print(c, ticket, length);
	end_hit(c);
}

/* Checks that each item is whole, and passes it on. Returns false if there is no record yet. */
static bool read_record(enum spile_record_kind kind, void (*take)(const struct item *item))
{
	const struct spile_record *record = rings_peek(&reader);

	if (reader.damaged)
		check("the rings are damaged", true, false);
	if (!record)
		return false;
	check("the record's kind", record->kind, kind);

	const char *at = (const char *)(record + 1), *end = (const char *)record + record->size;

	while (at < end) {
		const struct item *item = (const struct item *)at;
		const char *text = (const char *)(item + 1);

		check("the item's text is whole",
		      *text == (char)item->ticket && !memcmp(text, text + 1, item->length - 1),
		      true);
		take(item);
		at = text + item->length;
	}
	check("bytes by which the items overrun their record", at - end, 0);
	rings_consume(&reader, record);
	return true;
}

static int64_t next_ticket;

static void take_next_ticket(const struct item *item)
{
	check("ticket", item->ticket, next_ticket++);
}

static int64_t read_all(void)
{
	int64_t count = 0;

	while (read_record(SPILE_RECORD_ITEMS, take_next_ticket))
		count++;
	return count;
}

static int64_t fill_ring(struct spile_context *c)
{
	const uint64_t lost_before = c->ring->lost_records;
	int64_t ticket = next_ticket;

	while (c->ring->lost_records == lost_before)
		print_record(c, ticket++, LONGEST_TEXT);
	return ticket - next_ticket - 1;
}

CASE(records_come_in_the_order_in_which_their_hits_ended)
{
	struct spile_context *c = set_up();

	print(c, 1, 1);
	check("records that show before their hit ends", read_all(), 0);
	print_record(context_of(1), 0, 2);
	print_record(c, 2, 3);
	print(context_of(0), -1, 4);
	context_of(0)->pending |= SPILE_PENDING_SKIPPED;
	end_hit(context_of(0));
	print_record(context_of(0), 3, 5);
	check("records, without the skipped hit's", read_all(), 3);
	check("items", next_ticket, 4);
	check("calm wake-ups", calm_wakes, 3);
	check("urgent wake-ups", urgent_wakes, 0);
}

CASE(large_records_run_past_the_end_of_the_ring)
{
	struct spile_context *c = set_up();
	const uint32_t longest =
		SPILE_RECORD_LARGEST - sizeof(struct spile_record) - sizeof(struct item);

	for (int64_t ticket = 0; ticket < 200; ticket++) {
		print_record(c, ticket, ticket % 2 ? longest : 1 + random_below(longest));
		check("records", read_all(), 1);
	}
}

CASE(full_ring_loses_whole_records_and_counts_them)
{
	struct spile_context *c = set_up();
	const int64_t kept = fill_ring(c);

	check("most of the ring was used", kept * LONGEST_TEXT > RING_SIZE * 9 / 10, true);
	check("the reader was woken urgently", urgent_wakes > 0, true);
	check("a small item still fits", print(c, -1, 1), true);
	check("a large item fits after it", print(c, -1, LONGEST_TEXT), false);
	check("a small item gets in after the gap", print(c, -1, 1), false);
	end_hit(c);
	check("lost records", (int64_t)c->ring->lost_records, 2);
	check("records", read_all(), kept);
	print_record(c, kept, LONGEST_TEXT);
	check("records once there is room again", read_all(), 1);
}

CASE(record_that_is_too_large_is_cut_after_a_whole_item)
{
	struct spile_context *c = set_up();
	int64_t kept = 0;

	while (print(c, kept, LONGEST_TEXT))
		kept++;
	end_hit(c);
	check("items that fit", kept, SPILE_RECORD_LARGEST / (sizeof(struct item) + LONGEST_TEXT));
	check("there is a record", read_record(SPILE_RECORD_CUT_ITEMS, take_next_ticket), true);
	check("items read", next_ticket, kept);
	check("cut records", (int64_t)c->ring->cut_records, 1);
	check("lost records", (int64_t)c->ring->lost_records, 0);
}

CASE(full_ring_keeps_room_for_errors)
{
	struct spile_context *c = set_up();
	int64_t kept = fill_ring(c), errors = 1;

	spile_fail(c, "%0*d", ERROR_MESSAGE_ROOM, 7);
	while (spile_ring_write_error(c))
		errors++;
	check("eight of the longest errors fit", errors >= 8, true);
	while (kept--)
		read_record(SPILE_RECORD_ITEMS, take_next_ticket);
	for (const struct spile_record *record; (record = rings_peek(&reader)); errors--) {
		const char *text = (const char *)(record + 1) + sizeof(struct spile_error_record);

		check("the record's kind", record->kind, SPILE_RECORD_ERROR);
		check("the message differs", memcmp(text, c->error->text, ERROR_MESSAGE_ROOM), 0);
		rings_consume(&reader, record);
	}
	check("errors that were dropped", errors, 0);
}

CASE(paused_hit_publishes_after_the_hits_in_its_pause)
{
	static struct suspended_record suspended;
	struct spile_context *c = set_up();

	print(c, 1, 100);
	spile_ring_suspend_record(c, &suspended);
	print_record(c, 0, 200);
	spile_ring_resume_record(c, &suspended);
	print_record(c, 2, 300);
	check("records", read_all(), 2);
	check("items", next_ticket, 3);

	print(c, -1, LONGEST_TEXT);
	spile_ring_suspend_record(c, &suspended);

	const int64_t kept = fill_ring(c);

	spile_ring_resume_record(c, &suspended);
	check("an item gets in after the ring filled in the pause", print(c, -1, 1), false);
	end_hit(c);
	check("lost records, with the paused hit's", (int64_t)c->ring->lost_records, 2);
	check("records", read_all(), kept);
}

CASE(senseless_tail_only_loses_records)
{
	static const int64_t distances[] = { 1, RING_SIZE, -RING_SIZE, -RING_SIZE - 1, INT64_MIN };
	struct spile_context *c = set_up();

	print_record(c, 0, 1);
	for (uint32_t i = 0; i < G_N_ELEMENTS(distances); i++) {
		c->ring->positions->tail = c->ring->head + (uint64_t)distances[i];
		print_record(c, -1, 1);
		check("lost records", (int64_t)c->ring->lost_records, i + 1);
	}
}

/* The writer reads the tail at each record, so each write of it costs the writer a cache miss. */
CASE(reader_writes_the_tail_seldom_and_always_at_the_end)
{
	struct spile_context *c = set_up();
	const struct spile_ring_positions *positions = c->ring->positions;
	uint64_t writes = 0, tail = 0;

	for (int64_t ticket = 0; ticket < 5000; ticket++)
		print_record(c, ticket, 8);
	while (read_record(SPILE_RECORD_ITEMS, take_next_ticket)) {
		writes += positions->tail != tail;
		tail = positions->tail;
	}
	check("items", next_ticket, 5000);
	check("writes of the tail, for 200,000 bytes", (int64_t)writes, 13);
	check("the tail", (int64_t)tail, (int64_t)positions->head);
}

/* Most turns are short. Some are about a multiple of RING_HINTS, so that hints collide. */
CASE(rings_that_take_turns_are_merged_in_order)
{
	int64_t ticket = 0;

	set_up();
	for (uint32_t turn = 0; turn < 2000; turn++) {
		struct spile_context *c = context_of(random_below(CPUS));

		for (uint32_t left = turn % 100 ? 1 + random_below(3) :
						  RING_HINTS * (1 + turn % 3) - 1;
		     left; left--)
			print_record(c, ticket++, 1);
		if (turn % 150 == 0)
			read_all();
		else if (turn % 2)
			read_record(SPILE_RECORD_ITEMS, take_next_ticket);
	}
	read_all();
	check("items", next_ticket, ticket);
}

/* Racing writers ----------------------------------------------------------------------------- */

static const struct spile_lock_set counting = { LOCK_SET(USE(0, WRITE)) };
static bool shares_tickets;
static int64_t tickets[CPUS], last_read[CPUS], items_read;
static uint32_t printed, overflowed_writers, finished_writers;

/* Shared tickets are a global under a lock, so they must be read in order across all the rings. */
static void take_later_ticket(const struct item *item)
{
	int64_t *last = &last_read[shares_tickets ? 0 : item->format];

	check("the tickets ascend", item->ticket > *last, true);
	*last = item->ticket;
	items_read++;
}

static void write_laps(struct spile_context *c)
{
	while (c->ring->head < (uint64_t)LAPS * RING_SIZE) {
		const uint64_t lost = c->ring->lost_records;

		if (shares_tickets)
			lock_until_taken(c, &counting);
		print_record(c, ++tickets[shares_tickets ? 0 : c->cpu],
			     1 + random_below(LONGEST_TEXT));
		count_one(&printed);
		if (!lost && c->ring->lost_records)
			count_one(&overflowed_writers);
		if (lost != c->ring->lost_records)
			nap();
	}
	count_one(&finished_writers);
}

static void read_until_finished(uint32_t writers, void (*take)(const struct item *item))
{
	while (count_of(&finished_writers) < writers)
		if (!read_record(SPILE_RECORD_ITEMS, take))
			nap();
}

/* The reader starts only when every ring has overflowed, so that each run has losses. */
static void write_or_read(uint32_t cpu)
{
	if (cpu < CPUS) {
		write_laps(context_of(cpu));
		return;
	}
	while (count_of(&overflowed_writers) < CPUS)
		nap();
	read_until_finished(CPUS, take_later_ticket);
}

static void race(bool shares)
{
	int64_t lost = 0;

	set_up();
	shares_tickets = shares;
	run_threads(CPUS + 1, write_or_read);
	while (read_record(SPILE_RECORD_ITEMS, take_later_ticket))
		continue;
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		lost += (int64_t)rings[cpu].lost_records;
	check("records read and lost, against those printed", items_read + lost, printed);
	check("records read, against the numbers taken", items_read,
	      (int64_t)spile_ring_next_sequence());
}

CASE(racing_writers_are_each_read_in_order)
{
	race(false);
}

CASE(output_has_the_order_in_which_globals_changed)
{
	race(true);
}

static void report_or_read(uint32_t thread)
{
	if (thread) {
		while (!count_of(&yields_to_reader))
			nap();
		read_until_finished(1, take_next_ticket);
		return;
	}
	for (; tickets[0] < LAPS * RING_SIZE / LONGEST_TEXT; tickets[0]++)
		check("the item is kept", print(context_of(0), tickets[0], LONGEST_TEXT), true);
	end_hit(context_of(0));
	count_one(&finished_writers);
}

CASE(sleepable_handler_waits_for_the_reader_and_loses_nothing)
{
	static const struct spile_probe end_probe = { .context = SPILE_IN_SLEEPABLE };

	set_up();
	context_of(0)->probe = &end_probe;
	run_threads(2, report_or_read);
	read_all();
	check("items read", next_ticket, tickets[0]);
}
