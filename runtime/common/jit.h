/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the module tells spile-run about code that is in no file, as a JIT compiler's is. Covered by
 * SPILE_FORMAT_VERSION.
 *
 * A compiler names its code in a perf map or in a jitdump, and uses an address again once its code
 * is freed. So a frame in such code has a number, which says whose files name it, and a stamp,
 * which says when the frame was seen. The stamp is in the frame's `offset`, and is one of these:
 *
 * - The size that the perf map had, since its lines carry no time.
 * - SPILE_STAMP_IS_TIME and the milliseconds since `clock_origin`, if there is a jitdump.
 * - 0, if the module knew of neither file.
 */
#pragma once

#include "runtime/common/types.h"

enum {
	/* A frame's number is that of a struct spile_jit from here on, and below it a process id.
	 */
	SPILE_FIRST_JIT = 1 << 23,
	SPILE_PROGRAM_NAME_ROOM = 32,
	SPILE_JIT_MAPPINGS = 4,
};

#define SPILE_STAMP_IS_TIME 0x80000000U

enum spile_jit_file {
	SPILE_PERF_MAP,
	SPILE_JITDUMP,
	SPILE_JIT_FILES
};

/* The user of a process that ran code in no file, as a module up to format 3 gives it. */
struct spile_jit_owner {
	int32_t process; /* in */
	uint32_t user, uid, gid; /* as in struct spile_credentials */
};

/* A program that has made code. It outlasts its process, and so do its files. */
struct spile_jit {
	/* In: a frame's number, or SPILE_FRAME_IN_IMAGE and the number of one of `mappings`. Out:
	 * the number of this struct. */
	uint32_t number;
	uint32_t parent; /* the number of the one whose code it inherited, or 0 */
	struct spile_jit_owner owner;
	/* New descriptors with O_PATH, by enum spile_jit_file, or negative errnos. */
	int32_t files[SPILE_JIT_FILES];
	uint32_t first_map_size; /* when the module first saw the perf map */
	uint64_t clock_origin; /* in nanoseconds of CLOCK_MONOTONIC */
	char program[SPILE_PROGRAM_NAME_ROOM]; /* the name of its executable file */
	/*
	 * The images in which its stacks had code with no CFI. V8's built-in functions are such
	 * code, and in a stripped file only the perf map names them. One that is not in use is 0.
	 */
	struct spile_jit_mapping {
		uint64_t image; /* SPILE_FRAME_IN_IMAGE and its number */
		uint64_t bias; /* added to an offset in the file, it gives the address */
	} mappings[SPILE_JIT_MAPPINGS];
};
