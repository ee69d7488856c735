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
	SPILE_MOST_KEYS = 9, /* of one array */
	/* A key this long lies in its array's entry, as the name of any task or system call does.
	 */
	SPILE_SHORT_KEY_ROOM = 27,
	SPILE_STRING_KEY_SIZE = 40, /* the bytes of an entry that each string key takes */
};

/* What @count, @sum, @min, @max, @avg and @variance read from an aggregate. */
enum spile_statistic {
	SPILE_COUNT,
	SPILE_SUM,
	SPILE_MIN,
	SPILE_MAX,
	SPILE_AVERAGE,
	SPILE_VARIANCE,
};

/* How a handler holds a global's lock. An aggregate's lock has a part on each CPU. */
enum spile_lock_mode {
	SPILE_LOCK_SHARED, /* to read a global that is no aggregate */
	SPILE_LOCK_EXCLUSIVE, /* to write such a global */
	SPILE_LOCK_THIS_CPU, /* one part of an aggregate's lock, for <<< */
	SPILE_LOCK_ALL_CPUS, /* every part, for any other use of an aggregate */
};
