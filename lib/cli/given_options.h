/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command line's options as they were given, so that none is dropped without a word. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct given_option {
	int code; /* getopt's */
	char name[32]; /* such as "-T" or "--report" */
	const char *value; /* or NULL */
};

/* In each function, `given` holds struct given_option, and a list of codes ends with 0. */

/* `long_name` is NULL for an option of one letter. */
void given_options_add(GArray *given, int code, const char *long_name, const char *value);

/* These return the names of options, as in "-G, -T and -o", to be freed; or NULL for none. */
char *given_options_among(const GArray *given, const int *codes);
char *given_options_other_than(const GArray *given, const int *codes);

/* Warns of each of those options whose value a later, different one replaces. */
void given_options_warn_of_repeats(const GArray *given, const int *codes);
