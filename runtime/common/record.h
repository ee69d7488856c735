/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What handlers write to the rings. Covered by SPILE_FORMAT_VERSION.
 *
 * A record is a header and then, unaligned, its items. An item is a 32-bit format number and that
 * format's arguments: 64 bits for a number, and a 32-bit length and the bytes for a string. The
 * highest format numbers are for items with layouts of their own: words, below, a stack, in
 * stack.h, what is said of a profile, in profile.h, and a timed event, in timed.h.
 */
#pragma once

#include "runtime/common/types.h"

enum spile_record_kind {
	SPILE_RECORD_ITEMS, /* what a handler printed */
	SPILE_RECORD_CUT_ITEMS, /* the handler printed more than one record holds */
	SPILE_RECORD_ERROR, /* a struct spile_error_record, then the message */
};

struct spile_record {
	uint32_t size; /* with this header, without the padding to SPILE_RECORD_ALIGNMENT */
	uint32_t kind;
	uint64_t sequence; /* from 0, with no gaps, across all the rings */
};

enum {
	SPILE_RECORD_ALIGNMENT = 8,
	SPILE_RECORD_LARGEST = 128 * 1024,
	SPILE_NO_SITE = 0x7fffffff,
};

/* The format number of a command line: a struct spile_words_item, and then the words, each of which
 * ends with a NUL. */
#define SPILE_WORDS_FORMAT 0xfffffffeU

struct spile_words_item {
	uint32_t size; /* of the words, in bytes */
	uint32_t is_cut; /* the command line was longer */
};

/* Where an error happened. The metadata numbers the probes and the sites. */
struct spile_error_record {
	uint32_t probe;
	uint32_t site; /* or SPILE_NO_SITE */
};

/* How far a record of that size is from the next in its ring. */
static inline uint32_t spile_record_stride(uint32_t size)
{
	return (size + SPILE_RECORD_ALIGNMENT - 1) & ~(uint32_t)(SPILE_RECORD_ALIGNMENT - 1);
}
