/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control file, through which spile-run drives a module. Covered by SPILE_FORMAT_VERSION.
 *
 * The calls come in the order PREPARE, SET_GLOBAL..., SET_FILE..., SET_TRIGGER..., ARM, BEGIN,
 * FIRE..., END, TOTALS, TIMES..., TROUBLE..., while another thread drains the mapped rings and
 * calls WAIT. Closing the file removes the probes at any point.
 */
#pragma once

#include "runtime/common/record.h"

/* Followed by the module's name, in /proc. */
#define SPILE_CONTROL_PREFIX "spile."
/* A module parameter that reads "Y" once the control file has been closed, or can no longer be
 * opened by whoever loaded the module. */
#define SPILE_RELEASED_PARAMETER spile_released

struct spile_prepare {
	uint32_t ring_size; /* in: a power of two */
	uint32_t ring_count; /* out */
	int32_t target;
	int32_t seconds_east; /* of UTC, in the time zone named here */
	char zone[16];
};

struct spile_set_global {
	uint32_t index;
	uint32_t length;
	uint64_t value; /* a number, or the address of a string of `length` bytes */
};

/* The files are given in the order of their numbers. */
struct spile_set_file {
	uint32_t number;
	int32_t descriptor;
};

enum spile_trigger_side {
	SPILE_START,
	SPILE_STOP,
	SPILE_TRIGGER_SIDES
};

enum spile_trigger_kind {
	SPILE_ON_NOW,
	SPILE_ON_CALL, /* of FIRE, and nothing else */
	SPILE_ON_KEY,
	SPILE_ON_EXEC,
	SPILE_ON_EXIT,
	SPILE_ON_OPEN,
	SPILE_ON_MARK,
	SPILE_ON_PROBE,
	SPILE_TRIGGER_KINDS,
};

#define SPILE_MARK_PROGRAM "spile-mark"

/* Unless they are set, the start is SPILE_ON_NOW and the stop SPILE_ON_CALL. */
struct spile_set_trigger {
	uint32_t side, kind;
	uint32_t key, count;
	uint64_t text; /* the address of a name or a path */
};

enum spile_miss_cause {
	SPILE_MISSED_NESTED,
	SPILE_MISSED_RETURN_SLOT,
	SPILE_MISSED_TOO_DEEP,
	SPILE_MISSED_ENTRY,
	SPILE_MISS_CAUSES,
	/* For probes in programs, which are never nested. The format fixes the number of causes. */
	SPILE_MISSED_RETURN_SITE = SPILE_MISSED_NESTED,
};

/* Of the first probe from `probe` on that had any. The call fails with ENOENT if none did. */
struct spile_trouble {
	uint32_t probe; /* in and out */
	int32_t failure; /* the errno with which it could not be armed, or 0 */
	uint64_t misses[SPILE_MISS_CAUSES];
};

enum spile_skip_cause {
	SPILE_SKIPPED_NESTED,
	SPILE_SKIPPED_LOCKED,
	SPILE_SKIP_CAUSES,
};

struct spile_totals {
	uint64_t errors;
	uint64_t suppressed_errors;
	uint64_t lost_records;
	uint64_t cut_records;
	uint64_t skipped[SPILE_SKIP_CAUSES];
};

/* In cycles. */
struct spile_probe_times {
	uint64_t probe; /* in */
	uint64_t hits, least, most, sum, sum_of_squares;
};

static inline void spile_probe_times_merge(struct spile_probe_times *total,
					   const struct spile_probe_times *part)
{
	if (part->hits && (!total->hits || part->least < total->least))
		total->least = part->least;
	if (part->most > total->most)
		total->most = part->most;
	total->hits += part->hits;
	total->sum += part->sum;
	total->sum_of_squares += part->sum_of_squares;
}

enum {
	SPILE_PATH_ROOM = 4096,
	SPILE_IMAGE_IS_VDSO = -1000,
	SPILE_KERNEL_IMAGE = 0x7fffffff,
};

/* Only the modules of release 5ee2b34 have this call, which opens the file and so can block. It
 * fails as TAKE_IMAGE does, and their images must be answered in order. */
struct spile_next_image {
	uint32_t waits; /* in */
	uint32_t number;
	int32_t descriptor; /* a new one, SPILE_IMAGE_IS_VDSO, or an error */
	char path[SPILE_PATH_ROOM];
};

/* Stands for a user where no ordinary user has a say over a file. */
#define SPILE_SYSTEM_USER 0xffffffffU

enum {
	SPILE_MOST_GROUPS = 128,
	SPILE_ROOT_IS_TRACERS = -1001,
};

/* The rights with which a process opens files. The ids are those of the first user namespace. */
struct spile_credentials {
	uint32_t user; /* who answers for it: its own user, or the maker of its user namespace */
	uint32_t uid, gid;
	uint32_t reads_anything; /* it has a capability that overrides permissions */
	uint32_t group_count;
	uint32_t groups[SPILE_MOST_GROUPS];
};

/*
 * The next file that a process has mapped as code. Both descriptors are new and have O_PATH, so
 * that neither making nor closing them waits for a file system. The call fails with ENOENT if there
 * is no such file, or with `waits` once the run has ended.
 */
struct spile_take_image {
	uint32_t waits; /* in */
	uint32_t number;
	int32_t descriptor; /* or SPILE_IMAGE_IS_VDSO, or an error */
	int32_t root; /* the process's root folder, SPILE_ROOT_IS_TRACERS, or an error */
	uint64_t size;
	uint32_t owner; /* of the file */
	uint32_t is_on_fuse;
	struct spile_credentials credentials; /* of the process, but maybe SPILE_SYSTEM_USER's */
	char path[SPILE_PATH_ROOM];
};

/* Whose process it was that made code of its own. The call fails with ENOENT if that is not known.
 */
struct spile_jit_owner {
	int32_t process; /* in */
	uint32_t user, uid, gid; /* as in struct spile_credentials */
};

/* Each image is answered once, in any order, with the description of runtime/common/stack.h. */
struct spile_set_image {
	uint64_t number;
	uint64_t size, bytes;
};

struct spile_kernel_symbol {
	uint64_t address; /* in */
	char text[1024];
};

struct spile_kept_stack {
	int64_t id; /* in */
	uint64_t frames; /* in: the address of room for `count` */
	uint32_t count; /* in, and out: how many it has */
	uint32_t ending;
};

struct spile_kept_text {
	uint32_t number; /* in */
	char text[1024];
};

/* Where these are used, <linux/ioctl.h> must be included too. */
#define SPILE_CONTROL_PREPARE _IOWR(0xd7, 1, struct spile_prepare)
#define SPILE_CONTROL_SET_GLOBAL _IOW(0xd7, 2, struct spile_set_global)
#define SPILE_CONTROL_BEGIN _IO(0xd7, 3)
#define SPILE_CONTROL_ARM _IO(0xd7, 4)
#define SPILE_CONTROL_END _IO(0xd7, 5)
#define SPILE_CONTROL_TOTALS _IOR(0xd7, 6, struct spile_totals)
/* Sleeps until there is news for a reader whose next sequence number is the argument. */
#define SPILE_CONTROL_WAIT _IO(0xd7, 7)
#define SPILE_CONTROL_TIMES _IOWR(0xd7, 8, struct spile_probe_times)
#define SPILE_CONTROL_SET_FILE _IOW(0xd7, 9, struct spile_set_file)
#define SPILE_CONTROL_TROUBLE _IOWR(0xd7, 10, struct spile_trouble)
#define SPILE_CONTROL_SET_TRIGGER _IOW(0xd7, 11, struct spile_set_trigger)
/* The argument is a side. The file polls as readable once the start has fired. */
#define SPILE_CONTROL_FIRE _IO(0xd7, 12)

/* These are for the facilities that a script has, from any thread and at any time after PREPARE. */
#define SPILE_FACILITY_CALLS 0xd8
#define SPILE_CONTROL_NEXT_IMAGE _IOWR(SPILE_FACILITY_CALLS, 1, struct spile_next_image)
#define SPILE_CONTROL_SET_IMAGE _IOW(SPILE_FACILITY_CALLS, 2, struct spile_set_image)
#define SPILE_CONTROL_KERNEL_SYMBOL _IOWR(SPILE_FACILITY_CALLS, 3, struct spile_kernel_symbol)
#define SPILE_CONTROL_UNKEPT_STACKS _IOR(SPILE_FACILITY_CALLS, 4, uint64_t)
#define SPILE_CONTROL_KEPT_TEXT _IOWR(SPILE_FACILITY_CALLS, 5, struct spile_kept_text)
#define SPILE_CONTROL_KEPT_STACK _IOWR(SPILE_FACILITY_CALLS, 6, struct spile_kept_stack)
#define SPILE_CONTROL_TAKE_IMAGE _IOWR(SPILE_FACILITY_CALLS, 16, struct spile_take_image)
#define SPILE_CONTROL_JIT_OWNER _IOWR(SPILE_FACILITY_CALLS, 17, struct spile_jit_owner)

/*
 * The mapping is a page for struct spile_status, then the rings. A ring is a page for its
 * positions, `ring_size` bytes, and SPILE_RECORD_LARGEST more, into which a record runs on instead
 * of wrapping.
 */
enum {
	SPILE_PAGE_SIZE = 4096,
	SPILE_SMALLEST_RING = 4 * SPILE_RECORD_LARGEST
};

struct spile_status {
	uint32_t stop_wanted; /* by exit(), or by an error */
	uint32_t finished; /* no record will follow those that are there */
	uint64_t records_after_begin;
	uint32_t has_fired[SPILE_TRIGGER_SIDES];
	uint32_t has_failed; /* an error ended the run, and was not one that MAXERRORS allows */
};

/* Both count bytes since the start, and each has one writer and a cache line of its own. */
struct spile_ring_positions {
	uint64_t head __attribute__((aligned(128)));
	uint64_t tail __attribute__((aligned(128)));
};

static inline uint64_t spile_ring_offset(uint32_t ring_size, uint32_t index)
{
	return SPILE_PAGE_SIZE +
	       (uint64_t)index * ((uint64_t)SPILE_PAGE_SIZE + ring_size + SPILE_RECORD_LARGEST);
}
