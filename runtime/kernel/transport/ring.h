/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The writing end of a ring. Each has one writer at a time, whose handler builds its record in
 * place: the reader sees nothing of it until the head moves.
 */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/types.h>

enum record_fate {
	RECORD_WHOLE,
	RECORD_CUT,
	RECORD_LOST
};

struct ring {
	struct spile_ring_positions *positions;
	char *data;
	u64 head; /* the shared copy is never read back */
	u32 size;
	enum record_fate fate; /* of the open record */
	u64 lost_records;
	u64 cut_records;
};

/* An open record, taken out of its ring so that others can be written meanwhile. */
struct suspended_record {
	bool is_open;
	enum record_fate fate;
	u32 size;
	char items[SPILE_RECORD_LARGEST];
};

/* The record is lost, and counted, if the ring no longer has room for it. */
void spile_ring_suspend_record(struct spile_context *c, struct suspended_record *record);
void spile_ring_resume_record(struct spile_context *c, const struct suspended_record *record);

/* Closes the record that spile_make_room() opened. */
void spile_ring_close_record(struct spile_context *c, bool publish);
/* Writes the context's error. Returns whether another would be sure to fit. */
bool spile_ring_write_error(struct spile_context *c);
