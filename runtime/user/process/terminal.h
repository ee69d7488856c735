/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's terminal. In a guest that is the host's terminal, whose size the host passes in the
 * environment. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct terminal_size {
	uint32_t rows, columns;
};

/* False unless the standard output is a terminal that can be drawn on, and this process is its
 * foreground job. */
bool terminal_measure(struct terminal_size *size);
/* Whether terminal_measure() succeeds, and the standard input is such a terminal too. */
bool terminal_has_keys(void);
/* Adds the terminal's size to a guest's environment, as g_environ_setenv() does. */
char **terminal_pass_to_guest(char **environment);

/* Until it is restored, the terminal neither echoes nor holds characters back for the end of the
 * line. */
void terminal_unbuffer(void);
void terminal_restore(void);
