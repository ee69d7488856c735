/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What spile-run and the helper for one file say to each other.
 *
 * spile-run begins with a struct file_job. A helper that builds a file's unwind table needs no
 * other request. One that names frames answers each struct frame_request. Before any answer, a
 * helper may send notices and ask for debug files. Answers are GVariants, which GLib reads safely
 * whatever their bytes.
 */
#pragma once

#include "runtime/user/sandbox/confinement.h"

enum {
	BUILD_ID_ROOM = 129,
	KERNEL_SYMBOL_ROOM = 512,
};

enum file_task {
	TASK_BUILD_TABLE,
	TASK_NAME_FRAMES,
	TASK_READ_PERF_MAP,
	TASK_READ_JITDUMP,
	/* For these two the helper finds the file itself, by the job's path and build id. */
	TASK_NAME_RECORDED_FRAMES,
	TASK_NAME_RECORDED_KERNEL_FRAMES,
};

/* The descriptors that come with a job. */
enum job_descriptor {
	JOB_FILE,
	JOB_ROOT, /* none for spile-run's own */
	JOB_COPY, /* memory of the file's size, to be filled from it */
};

/* Tells whether a file has been written over. */
struct file_version {
	int64_t size, modified;
};

struct file_job {
	enum file_task task;
	struct confinement confinement;
	uint32_t needs; /* to build a table: the bits of enum spile_stack_need */
	/* To build a table: how many struct spile_function_search follow, in one message. */
	uint32_t search_count;
	/* To name frames: the file as it was when its table was built, or a size of -1 for
	 * a copy. */
	struct file_version version;
	int32_t process; /* for a perf map */
	int32_t process_in_namespace; /* its id as it sees it, or 0 if it has gone */
	char path[SPILE_PATH_ROOM];
	char build_id[BUILD_ID_ROOM]; /* for a capture's file */
};

/* For a capture's frame of the kernel, the position is an offset in a function. That function's
 * name comes first, as a message of KERNEL_SYMBOL_ROOM bytes. */
struct frame_request {
	uint64_t position; /* an offset in the file, or an address for a JIT compiler's file */
	uint32_t lag; /* as spile_frame_lag() */
	uint32_t wants_sources;
	uint64_t when; /* for a JIT compiler's file: the moment, as code_history.h has it */
	uint64_t link_address; /* for a capture's frame, as in struct stream_frame */
};

enum answer_kind {
	/* TASK_BUILD_TABLE gets both of these, in order. The table is no GVariant. */
	ANSWER_OPENED,
	ANSWER_TABLE,
	/* Between those two, for a job with searches: an array of struct spile_found_function. */
	ANSWER_FOUND_FUNCTIONS,
	/* A job for a capture's file gets this first. */
	ANSWER_HOLDINGS,
	/* A frame request gets a function, and then the sources if it wants them. */
	ANSWER_FUNCTION,
	ANSWER_SOURCES,
	/* A frame request for a perf map or a jitdump gets only this. */
	ANSWER_JIT_FUNCTION,
	/* Notices are plain texts, for the user. */
	NOTICE_OF_PYTHON, /* why an interpreter cannot be read */
	NOTICE_OF_DEBUG_FILE, /* the file's path, and why it was passed over */
	NOTICE_OF_LOST_DEBUGINFO, /* which file of the DWARF cannot be used, and why */
	NOTICE_OF_JIT_FILE, /* why the perf map or the jitdump was passed over */
	/* spile-run replies with an empty message, and a descriptor if it has found the file. */
	WANTS_DEBUG_FILE,
};

/* The GVariant types of the messages. */

/* The size and the time of the version, whether the copy was filled, and the build id or "". */
#define OPENED_TYPE "(xxbay)"
/* Whether the helper has found the program itself, a full table of symbols, and DWARF. */
#define HOLDINGS_TYPE "(bbb)"
/* The name or "", the offset, the size, the address of link time at which a function with no name
 * starts or 0, the frame's own address of link time or 0, and whether a name is missing for want of
 * debuginfo. */
#define FUNCTION_TYPE "(ayttttb)"
/* Of each place: the function or "", the file or "", and the line. */
#define SOURCES_TYPE "a(ayayu)"
/* The name or "", the offset, the size, the first and the last moment for which they hold, and a
 * number that grows with the file. */
#define JIT_FUNCTION_TYPE "(ayttttt)"
/* The build id, and the path that the file itself gives or "". */
#define DEBUG_FILE_TYPE "(ayay)"

enum {
	LONGEST_NAME = 4096,
	MOST_SOURCES = 256,
};
