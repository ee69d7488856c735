/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text from traced programs and from files, made safe for a terminal and for any format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Returns valid UTF-8, to be freed. Each byte that is not UTF-8, or is part of a character that
 * spile_character_is_inert() rejects, becomes one of C's escapes. A second pass changes nothing.
 */
char *text_printable(const char *text);
/* As text_printable(), but newlines and tabs are kept, as a message needs. */
char *text_printable_lines(const char *text);

/* The size of the inert character that starts the `room` bytes, or 0 if none does. */
size_t text_inert_size(const char *text, size_t room);
/* As text_printable(), of as much of a process's name as the kernel keeps. NULL gives NULL. */
char *text_as_process_name(const char *name);

/* A GHashFunc for text from outside, which could easily be made to collide in g_str_hash(). */
unsigned int text_hash(const void *text);
