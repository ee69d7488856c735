// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/suggest.h"

#include <string.h>

enum {
	LONGEST_NAME = 96
};

/* Edit distance that ignores case and counts a swap of neighbours as one edit. */
static uint32_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint32_t rows[3][LONGEST_NAME + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (uint32_t)j;
	for (size_t i = 1; i <= a_length; i++) {
		uint32_t *row = rows[i % 3];
		const uint32_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		row[0] = (uint32_t)i;
		for (size_t j = 1; j <= b_length; j++) {
			const bool same = g_ascii_tolower(a[i - 1]) == g_ascii_tolower(b[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	const size_t wanted_length = strlen(suggestion->wanted), length = strlen(candidate);

	if (MAX(wanted_length, length) > LONGEST_NAME || !strcmp(candidate, suggestion->wanted))
		return;

	const uint32_t distance =
		edit_distance(suggestion->wanted, wanted_length, candidate, length);

	if (distance > MIN((wanted_length + 1) / 3, 4))
		return;
	if (!suggestion->count || distance < suggestion->distance) {
		suggestion->count = 0;
		suggestion->distance = distance;
	}
	if (distance > suggestion->distance)
		return;

	/* Kept sorted, so that the hint does not depend on the order of the offers. */
	for (uint32_t i = 0; i < suggestion->count; i++) {
		const char *held = suggestion->nearest[i];
		const int order = strcmp(candidate, held);

		if (!order)
			return;
		if (order < 0) {
			suggestion->nearest[i] = candidate;
			candidate = held;
		}
	}
	if (suggestion->count < SUGGESTION_MOST)
		suggestion->nearest[suggestion->count++] = candidate;
}

const char *suggestion_hint(const struct suggestion *suggestion, struct arena *arena)
{
	if (!suggestion->count)
		return NULL;

	GString *hint = g_string_new("did you mean ");

	for (uint32_t i = 0; i < suggestion->count; i++) {
		if (i)
			g_string_append(hint, i + 1 < suggestion->count ? ", " : " or ");
		g_string_append_printf(hint, "'%s'", suggestion->nearest[i]);
	}
	return arena_take_string(arena, g_string_append_c(hint, '?'));
}
