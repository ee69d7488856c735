/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls behind embedded C. Generated code uses them too, so there is no kernel header here. */
#pragma once

#include "runtime/kernel/script.h"

/* Embedded C may name the type of CONTEXT. extended.h says what SPILE_BASIC_C is. */
#ifndef SPILE_BASIC_C
#define spile_guru context
#endif

struct pt_regs;

/*
 * One run of one piece of embedded C. That code sees it as CONTEXT, so the field names are
 * SystemTap's.
 */
struct spile_guru {
	struct spile_context *context;
	char *frame;
	char *error_buffer;
	const char *last_error;
	bool next;

	const char *probe_point; /* as pp() gives it */
	struct pt_regs *kregs, *uregs; /* the probe's registers are in at most one of these */
	bool user_mode_p; /* they are in `uregs` */
};

/* The facility behind spile_guru_allocate(). */
extern const struct spile_facility spile_guru_heap;

/* Fills in what CONTEXT tells of the hit. */
void spile_guru_start(struct spile_guru *guru);

/* Raises the error that the embedded C set, if any. `result` is NULL unless it returns a string. */
void spile_guru_finish(struct spile_guru *guru, struct spile_string *result);

/* These take C's conversions, with SystemTap's %p, %b, %m and %M. */
int32_t spile_guru_format(char *buffer, uint64_t size, const char *format, ...);
int32_t spile_guru_format_list(char *buffer, uint64_t size, const char *format,
			       __builtin_va_list arguments);
void spile_guru_set_error(struct spile_guru *guru, const char *format, ...);
/* Outside a handler, these two do nothing. */
void spile_guru_print(uint32_t item_format, const char *format, ...);
void spile_guru_raise(const char *format, ...);

/* strlcpy(), for every kernel. */
uint64_t spile_guru_copy_text(char *to, const char *from, uint64_t size);
/* Copies a C string into a script's string, cut to fit, and returns that. */
struct spile_string *spile_guru_string(struct spile_context *c, struct spile_string *to,
				       const char *text);
/*
 * These two return false on a fault. The second copies a kernel string, and `size` counts its NUL.
 */
bool spile_guru_read(struct spile_guru *guru, void *to, uint64_t address, uint32_t size, bool user);
bool spile_guru_read_text(char *to, uint64_t address, uint64_t size);
/* strncpy_from_user(), without ever faulting a page in. */
int64_t spile_guru_read_user_text(char *to, uint64_t address, uint64_t size);

/* kmalloc() and kfree(). */
void *spile_guru_allocate(uint64_t size, uint32_t gfp_flags);
void spile_guru_free(void *data);
