// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/window.h"

#include "runtime/user/capture/prelude.h"

enum {
	BYTES_PER_PIECE = 128, /* of memory, beside its size in a file */
	NANOSECONDS_PER_MICROSECOND = 1000,
};

/* When a piece ended. */
struct moment {
	int64_t event_time; /* of its latest timed event, in nanoseconds; or 0 */
	int64_t added; /* by g_get_monotonic_time() */
};

struct held_piece {
	struct capture_piece *piece;
	struct moment end;
};

struct window {
	int64_t microseconds;
	uint64_t most_bytes, bytes;
	GQueue pieces; /* of struct held_piece, the oldest first */
	struct prelude *prelude;
	int64_t latest_event_time;
	int64_t stopped; /* by g_get_monotonic_time(), or 0 while tracing goes on */
	struct moment crowded_out; /* of the latest piece that was dropped for the size; or zeros */
};

struct window *window_create(int64_t microseconds, uint64_t bytes)
{
	const struct window window = { microseconds, bytes, .prelude = prelude_create() };

	return g_memdup2(&window, sizeof(window));
}

static void free_held_piece(void *held)
{
	piece_release(((struct held_piece *)held)->piece);
	g_free(held);
}

void window_destroy(struct window *window)
{
	g_queue_clear_full(&window->pieces, free_held_piece);
	prelude_destroy(window->prelude);
	g_free(window);
}

static int64_t time_since_added(const struct window *window, struct moment end)
{
	return (window->stopped ?: g_get_monotonic_time()) - end.added;
}

static int64_t age_of(const struct window *window, struct moment end)
{
	return end.event_time > 0 ?
		       (window->latest_event_time - end.event_time) / NANOSECONDS_PER_MICROSECOND :
		       time_since_added(window, end);
}

static struct moment drop_oldest(struct window *window)
{
	struct held_piece *held = g_queue_pop_head(&window->pieces);
	const struct moment end = held->end;

	prelude_absorb(window->prelude, held->piece);
	window->bytes -= piece_file_size(held->piece) + BYTES_PER_PIECE;
	free_held_piece(held);
	return end;
}

/* For a piece that is not old: whether no later piece can be either. */
static bool is_surely_recent(const struct window *window, struct moment end)
{
	return end.event_time ? time_since_added(window, end) <= window->microseconds :
				!window->latest_event_time;
}

/* What came before an old piece is old too, though its timed events may be the run's only ones. */
static uint32_t count_old_pieces(const struct window *window)
{
	uint32_t seen = 0, old = 0;

	for (const GList *link = window->pieces.head; link; link = link->next) {
		const struct moment end = ((const struct held_piece *)link->data)->end;

		seen++;
		if (age_of(window, end) > window->microseconds)
			old = seen;
		else if (is_surely_recent(window, end))
			break;
	}
	return old;
}

static void drop_excess(struct window *window)
{
	for (uint32_t old = count_old_pieces(window); old; old--)
		drop_oldest(window);
	while (window->pieces.length > 1 &&
	       window->bytes + prelude_size(window->prelude) > window->most_bytes)
		window->crowded_out = drop_oldest(window);
}

void window_add(struct window *window, struct capture_piece *piece)
{
	const struct held_piece held = { piece,
					 { piece->header.latest_time, g_get_monotonic_time() } };

	if (!piece->header.contents_size) {
		window->stopped = held.end.added;
		piece_release(piece);
		return;
	}
	/* What a script sends as it ends must not push the last of the tracing out. */
	if (!window->stopped)
		window->latest_event_time = MAX(window->latest_event_time, held.end.event_time);
	window->bytes += piece_file_size(piece) + BYTES_PER_PIECE;
	g_queue_push_tail(&window->pieces, g_memdup2(&held, sizeof(held)));
	drop_excess(window);
}

bool window_has_stopped(const struct window *window)
{
	return window->stopped;
}

int64_t window_add_to(struct window *window, struct piece_list *capture)
{
	drop_excess(window);
	prelude_add_to(window->prelude, capture);
	for (const GList *link = window->pieces.head; link; link = link->next)
		piece_list_add_piece(capture, ((const struct held_piece *)link->data)->piece);

	const int64_t covered = age_of(window, window->crowded_out);

	return window->crowded_out.added && covered < window->microseconds ? MAX(covered, 0) : -1;
}
