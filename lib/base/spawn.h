/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the tools that Spile builds with. Never through a shell. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct spawn {
	const char *const *argv;
	const char *folder; /* NULL for the current one */
	const char *const *environment; /* NULL for ours */
	/* Called, if set, with each line as it is printed. */
	void (*on_line)(const char *line, void *data);
	void *data;
	/* It may ask for a PIN, so it stays in our process group and not in that of scratch.h. */
	bool uses_terminal;
	uint64_t most_memory; /* in bytes, for it and each program that it starts; or 0 */
};

/* Waits for the program, which ends if this process does. Its stdout and stderr are both appended
 * to `output`. */
bool spawn_and_wait(const struct spawn *spawn, GString *output, GError **error);

#define PLAIN_PUNCTUATION "_-+.,/@"

/* Whether neither make nor a shell would see more than a word in it. `also` are allowed too. */
bool is_plain_for_make(const char *text, const char *also);

/* For a child, between fork and exec: undoes the signal handling that Spile set up for itself. */
void spawn_reset_signals(void);
