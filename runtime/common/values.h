/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a script's values are stored and locked. The translator and the kernel runtime share this. */
#pragma once

#include "runtime/common/types.h"

/*
 * A string holds no NUL, and is followed by one. A script's variables all have room for
 * `string_room` bytes of text. A string's storage is whole words, so that it can be copied,
 * compared and hashed a word at a time.
 */
struct spile_string {
	uint32_t length;
	char text[];
};

enum {
	SPILE_LOW_SQUARE_BITS = 62,
	SPILE_MOST_KEYS = 9, /* of one array */
	/* A key this long lies in its array's entry, as the name of any task or system call does.
	 */
	SPILE_SHORT_KEY_ROOM = 27,
	SPILE_STRING_KEY_SIZE = 40, /* the bytes of an entry that each string key takes */
	SPILE_CACHED_DELTAS = 256, /* that a summed array has on each CPU */
	SPILE_DELTA_CACHE_SIZE = SPILE_CACHED_DELTAS * 16 + SPILE_CACHED_DELTAS / 8, /* in bytes */
	SPILE_MOST_STRIPES = 4, /* that one hit locks for the keys that it foresees */
	SPILE_UPGRADE_POINTS = 64, /* in one script */
	SPILE_LARGEST_WHOLE =
		1000000000, /* that @percentile takes a part of; its square fits a long */
};

/* What @count, @sum, @min, @max, @avg and @variance read from an aggregate. */
enum spile_statistic {
	SPILE_COUNT,
	SPILE_SUM,
	SPILE_MIN,
	SPILE_MAX,
	SPILE_AVERAGE,
	SPILE_VARIANCE,
	/*
	 * The exact sum of the values' squares, modulo 2 ** SPILE_LOW_SQUARE_BITS, and the rest of
	 * it. Only the tapset reads these, and never from an aggregate that has a @variance.
	 */
	SPILE_LOW_SQUARES,
	SPILE_HIGH_SQUARES,
};

/*
 * How a hit holds a lock, as runtime/kernel/containers/locks.h describes. The bitwise or of two
 * modes is the weakest mode that allows both.
 */
enum spile_lock_mode {
	SPILE_LOCK_NONE = 0,
	SPILE_LOCK_READ = 1,
	SPILE_LOCK_UPDATE = 2,
	SPILE_LOCK_WRITE = 3,
};

/* What a striped array must keep, for the code that visits all its entries. */
enum spile_array_walk {
	SPILE_NEVER_WALKED,
	SPILE_WALKED_IN_ANY_ORDER, /* by slices */
	SPILE_WALKED_IN_ORDER, /* by foreach */
};
