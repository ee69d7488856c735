/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the tools that Spile builds with. Never through a shell. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct spawn {
	const char *const *argv;
	const char *folder; /* NULL for the current one */
	const char *const *environment; /* NULL for ours */
	/*
	 * The tool may ask for a PIN, so it stays in our process group and does not join that of
	 * scratch.h.
	 */
	bool uses_terminal;
	uint64_t most_memory; /* RLIMIT_DATA for the tool and each program that it starts; or 0 */
	/* When the tool and all that it has started are killed, by g_get_monotonic_time(); or 0. */
	int64_t deadline;
};

/*
 * Runs the program and waits for it. It ends if this process does. Its stdout and stderr are both
 * appended to `output`. Any exit status but 0 is a failure.
 */
bool spawn_and_wait(const struct spawn *spawn, GString *output, GError **error);

/* A program that has been started. */
struct child {
	pid_t pid;
	int output; /* becomes readable when the program prints or ends */
	char *name;
	int64_t deadline;
};

/* The two halves of spawn_and_wait(), to run several programs at once. The second clears `child`.
 */
bool spawn_start(const struct spawn *spawn, struct child *child, GError **error);
bool spawn_finish(struct child *child, GString *output, GError **error);

#define PLAIN_PUNCTUATION "_-+.,/@"

/*
 * Whether make and a shell would both take the text as one plain word. The characters of `also` are
 * allowed too.
 */
bool is_plain_for_make(const char *text, const char *also);

/* For a child, between fork and exec: undoes the signal handling that Spile set up for itself. */
void spawn_reset_signals(void);
