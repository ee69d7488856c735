/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls behind embedded C. Generated code uses them too, so there is no kernel header here. */
#pragma once

#include "runtime/kernel/script.h"

/* One run of one piece of embedded C. It is that code's CONTEXT, so the names are SystemTap's. */
struct spile_guru {
	struct spile_context *context;
	char *frame;
	char *error_buffer;
	const char *last_error;
	bool next;
};

/* Raises its error, if it set one. `result` is NULL unless it gives a string. */
void spile_guru_finish(struct spile_guru *guru, struct spile_string *result);

/* These take C's conversions, with SystemTap's %p, %b, %m and %M. */
int32_t spile_guru_format(char *buffer, uint64_t size, const char *format, ...);
void spile_guru_set_error(struct spile_guru *guru, const char *format, ...);
/* Outside a handler, these two do nothing. */
void spile_guru_print(uint32_t item_format, const char *format, ...);
void spile_guru_raise(const char *format, ...);

uint64_t spile_guru_copy_text(char *to, const char *from, uint64_t size);
struct spile_string *spile_guru_string(struct spile_context *c, struct spile_string *to,
				       const char *text);
bool spile_guru_read(struct spile_guru *guru, void *to, uint64_t address, uint32_t size, bool user);
bool spile_guru_read_text(char *to, uint64_t address, uint64_t size);
