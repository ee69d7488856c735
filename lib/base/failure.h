/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Failures outside a script's text: returned as a GError, and printed once, by main(). */
#pragma once

#include <errno.h>
#include <glib.h>
#include <stdbool.h>

/* Sets the error, unless `error` is NULL. The text of `errno_value` is appended if it is not 0. */
void failure_set(GError **error, int errno_value, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These set the error and yield false, so that a caller can write `return fail(...)`. */
#define fail(error, ...) (failure_set(error, 0, __VA_ARGS__), failure_result())
#define fail_errno(error, ...) (failure_set(error, errno, __VA_ARGS__), failure_result())

static inline bool failure_result(void)
{
	return false;
}

/* Prints one line on stderr, after the program's name. What it quotes cannot drive a terminal. */
void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
