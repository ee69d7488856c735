/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers as scripts and command lines write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Decimal, octal or hexadecimal, with an optional sign. From 2^63 up, values wrap to negative. */
bool number_parse(const char *text, int64_t *value);

/*
 * Parses an option's value, which must be from `least` to `most`. `what` names the option in the
 * error.
 */
bool number_parse_option(const char *what, const char *text, int64_t least, int64_t most,
			 int64_t *value, GError **error);

/* A length of time, such as 500ms, 1.5s, 5m or 1h. A number with no unit is seconds. */
bool duration_parse(const char *text, int64_t *nanoseconds);
