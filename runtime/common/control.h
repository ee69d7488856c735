/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control file, through which spile-run drives a module: its ioctls, and the memory that it
 * maps. Covered by SPILE_FORMAT_VERSION. In user space, only runtime/user/session/ includes this.
 *
 * The calls come in the order PREPARE, SET_GLOBAL..., SET_FILE..., SET_CGROUP, SET_TRIGGER..., ARM,
 * BEGIN, FIRE..., END, TOTALS, CPU_LOSSES, TIMES..., WAITS..., LOSSES..., NARROWING_OUTCOME, while
 * another thread drains the mapped rings and calls WAIT. Closing the file removes the probes at any
 * point.
 *
 * A field that is marked "in" is set by the caller of a call that also fills in the others.
 */
#pragma once

#include "runtime/common/counters.h"
#include "runtime/common/function_search.h"
#include "runtime/common/image.h"
#include "runtime/common/jit.h"
#include "runtime/common/record.h"
#include "runtime/common/trigger.h"

/* The control file is in /proc, and its name is this prefix and then the module's name. */
#define SPILE_CONTROL_PREFIX "spile."
/* A module parameter that reads "Y" once the control file has been closed, or can no longer be
 * opened by whoever loaded the module. */
#define SPILE_RELEASED_PARAMETER spile_released

struct spile_prepare {
	/* A power of two, and at least SPILE_SMALLEST_RING. From SPILE_FORMAT_WITH_LATE_RINGS on it
	 * may be 0, and the module then fills in the usual size for its CPUs. */
	uint32_t ring_size;
	uint32_t most_rings; /* filled in by the module: how many the run can come to have */
	int32_t target; /* what target() returns */
	int32_t seconds_east; /* of UTC, in the time zone that `zone` names */
	char zone[16];
};

struct spile_set_global {
	uint32_t index; /* among the metadata's globals */
	uint32_t length;
	uint64_t value; /* a number, or the address of a string of `length` bytes */
};

/* Hands over a program or a library that the script probes. The metadata numbers these files, and
 * they are given in that order. */
struct spile_set_file {
	uint32_t number;
	int32_t descriptor;
};

/* Unless they are set, the start is SPILE_ON_NOW and the stop SPILE_ON_CALL. */
struct spile_set_trigger {
	uint32_t side, kind;
	uint32_t key, count; /* for SPILE_ON_KEY: the key's code, and which press of it fires */
	uint64_t text; /* the address of a name or a path */
};

/* What became of the hits in a run that was narrowed to a cgroup. */
struct spile_narrowing_outcome {
	uint32_t had_hits_inside, had_hits_outside;
	uint32_t probe_in_interrupt; /* 1 plus the number of one that lost hits there, or 0 */
};

/* What a module of format 1 has in place of struct spile_take_image. Its call opens the file, and
 * so can block. Its images must be answered in order. */
struct spile_next_image {
	uint32_t waits; /* in */
	uint32_t number;
	int32_t descriptor; /* a new one, SPILE_IMAGE_IS_VDSO, or a negative errno */
	char path[SPILE_PATH_ROOM];
};

/* Each image is answered once, in any order, with the unwind table of runtime/common/stack.h. */
struct spile_set_image {
	uint64_t number;
	uint64_t size, bytes; /* the table's size and address */
};

struct spile_kernel_symbol {
	uint64_t address; /* in */
	char text[1024]; /* as sprint_symbol() writes it: "name+0x1/0x20 [module]" */
};

/* A stack that the module keeps under an id. */
struct spile_kept_stack {
	int64_t id; /* in */
	uint64_t frames; /* in: the address of room for `count` frames */
	uint32_t count; /* in, and out: how many frames the stack has */
	uint32_t ending; /* enum spile_stack_ending */
};

/* A text that the module keeps for Python's frames: the name of a function or of a file. */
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
/* The caller sets `probe`. */
#define SPILE_CONTROL_TIMES _IOWR(0xd7, 8, struct spile_probe_times)
#define SPILE_CONTROL_SET_FILE _IOW(0xd7, 9, struct spile_set_file)
/* Finds the first probe from `probe` on that has any losses. Fails with ENOENT if none has. */
#define SPILE_CONTROL_LOSSES _IOWR(0xd7, 10, struct spile_probe_losses)
#define SPILE_CONTROL_SET_TRIGGER _IOW(0xd7, 11, struct spile_set_trigger)
/* The argument is a trigger's side. The file polls as readable once the start has fired. */
#define SPILE_CONTROL_FIRE _IO(0xd7, 12)
/* Fails with ENOTTY before SPILE_FORMAT_WITH_LATE_RINGS. */
#define SPILE_CONTROL_CPU_LOSSES _IOR(0xd7, 13, struct spile_cpu_losses)
/* The caller sets `place`. Only a module whose metadata lists such places has this call. */
#define SPILE_CONTROL_WAITS _IOWR(0xd7, 14, struct spile_waits)
/* The argument is the descriptor of the cgroup's folder. Older modules fail with ENOTTY. */
#define SPILE_CONTROL_SET_CGROUP _IO(0xd7, 15)
#define SPILE_CONTROL_NARROWING_OUTCOME _IOR(0xd7, 16, struct spile_narrowing_outcome)

/* The calls below may come from any thread, at any time after PREPARE. Each belongs to a facility
 * of the runtime, and fails with ENOTTY if the script does not link that facility. */
#define SPILE_FACILITY_CALLS 0xd8
#define SPILE_CONTROL_NEXT_IMAGE _IOWR(SPILE_FACILITY_CALLS, 1, struct spile_next_image)
#define SPILE_CONTROL_SET_IMAGE _IOW(SPILE_FACILITY_CALLS, 2, struct spile_set_image)
#define SPILE_CONTROL_KERNEL_SYMBOL _IOWR(SPILE_FACILITY_CALLS, 3, struct spile_kernel_symbol)
/* Gives how many times there was no room to keep a stack. */
#define SPILE_CONTROL_UNKEPT_STACKS _IOR(SPILE_FACILITY_CALLS, 4, uint64_t)
#define SPILE_CONTROL_KEPT_TEXT _IOWR(SPILE_FACILITY_CALLS, 5, struct spile_kept_text)
#define SPILE_CONTROL_KEPT_STACK _IOWR(SPILE_FACILITY_CALLS, 6, struct spile_kept_stack)
/* Gives the next image. Fails with ENOENT if there is none, or with `waits` once the run
 * has ended. */
#define SPILE_CONTROL_TAKE_IMAGE _IOWR(SPILE_FACILITY_CALLS, 16, struct spile_take_image)
/* Only formats 2 and 3 have this. It fails with ENOENT if the module does not know the process. */
#define SPILE_CONTROL_JIT_OWNER _IOWR(SPILE_FACILITY_CALLS, 17, struct spile_jit_owner)
/* Says that no table of a profile will be shown before the run ends. */
#define SPILE_CONTROL_NO_LIVE_TABLES _IO(SPILE_FACILITY_CALLS, 18)
/* Fails with ENOENT if the module knows no such number. */
#define SPILE_CONTROL_JIT _IOWR(SPILE_FACILITY_CALLS, 19, struct spile_jit)
/* The caller sets `number`. Fails with ENOENT past the last search. */
#define SPILE_CONTROL_FUNCTION_SEARCH _IOWR(SPILE_FACILITY_CALLS, 24, struct spile_function_search)
/* Fails with ESTALE if the file is no longer the image's, with EREMOTE if a user could stall its
 * file system, and with ENOMEM if there is no room. */
#define SPILE_CONTROL_SET_FUNCTIONS _IOW(SPILE_FACILITY_CALLS, 25, struct spile_set_functions)

/*
 * The file has parts, each of which is mapped by itself: a struct spile_status, and the rings. A
 * part's offset is its number, in pages. A ring is a header for its positions, `ring_size` bytes,
 * and SPILE_RECORD_LARGEST more, into which a record runs on instead of wrapping. A header's size
 * is part of the format, whatever the machine.
 *
 * A ring is added when a CPU first comes online. Older formats have all `most_rings` from the
 * start, in one part: the status in a header of its own, and then the rings, end to end.
 */
enum {
	SPILE_FORMAT_WITH_LATE_RINGS = 3,
	SPILE_PART_STATUS = 0,
	SPILE_PART_FIRST_RING = 1,
	SPILE_RING_HEADER_SIZE = 4096,
	SPILE_SMALLEST_RING = 4 * SPILE_RECORD_LARGEST,
	SPILE_USUAL_RING = 4 << 20,
	SPILE_USUAL_TOTAL_OF_RINGS = 64 << 20,
};

/* The module writes this, and spile-run only reads it. */
struct spile_status {
	uint32_t stop_wanted; /* by exit(), or by an error */
	uint32_t finished; /* no record will follow those that are in the rings */
	uint64_t records_after_begin; /* how many had been written when the begin probes ended */
	uint32_t has_fired[SPILE_TRIGGER_SIDES];
	uint32_t has_failed; /* an error ended the run, and was not one that MAXERRORS allows */
	uint32_t ring_count; /* raised before the new ring has a record; 0 in older formats */
};

/* Both count bytes since the start, and have a cache line of their own. Only the module writes
 * `head`, and only spile-run writes `tail`. */
struct spile_ring_positions {
	uint64_t head __attribute__((aligned(128)));
	uint64_t tail __attribute__((aligned(128)));
};

/* The size of each ring, if the user gives none. Many CPUs get smaller ones. */
static inline uint32_t spile_usual_ring_size(uint64_t cpus)
{
	uint32_t size = SPILE_USUAL_RING;

	while (size > SPILE_SMALLEST_RING && cpus * size > SPILE_USUAL_TOTAL_OF_RINGS)
		size /= 2;
	return size;
}

/* The bytes of a ring, with its header and its spare end. */
static inline uint64_t spile_ring_span(uint32_t ring_size)
{
	return (uint64_t)SPILE_RING_HEADER_SIZE + ring_size + SPILE_RECORD_LARGEST;
}
