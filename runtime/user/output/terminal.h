/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's terminal. In a guest it is the host's, which says how large it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct terminal_size {
	uint32_t rows, columns;
};

/* False unless the standard output is a terminal that can be drawn on, and this is its foreground
 * job. */
bool terminal_measure(struct terminal_size *size);
/* Whether, besides that, the standard input is one too. */
bool terminal_has_keys(void);
/* Takes and gives back an environment. */
char **terminal_pass_to_guest(char **environment);

/* Until it is restored, it neither echoes nor holds characters back for the end of the line. */
void terminal_unbuffer(void);
void terminal_restore(void);
