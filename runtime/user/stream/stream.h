/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stream: the one interface between a run and its presentation.
 *
 * A source makes the stream, and a consumer takes it. The live source, in session/, reads a module
 * in the running kernel. The presentation, in output/, makes text and reports. The consumer can
 * ask the source nothing, so the stream describes itself, and any other source of the same bytes
 * gives the same results.
 *
 * The stream is a sequence of records. Each is a struct spile_record and then a body, and is plain
 * data in the traced machine's byte order: it has no pointer and no descriptor. There are three
 * sorts of record.
 *
 *   Events       are the module's own records, of runtime/common/record.h, byte for byte. The live
 *                source hands them over where they lie in the rings. items.h reads their bodies.
 *   Definitions  give the meaning of the numbers in later records. definitions.h collects them.
 *   Results      are what the module counted, and come once the run has ended.
 *
 * They come in this order:
 *
 *   SCRIPT  [RUN]  [DROPPED]  { definition | event }...  [RUN]  [TIMES]  WAITS...  LOSSES  END
 *
 * A capture that was cut short has CUT in place of END, and may lack the other results.
 *
 * Everything is defined before its first use, but for the stack of a timed event. Naming that must
 * not delay a capture, so its STACK comes at any time before the results, or in a cut capture
 * perhaps never.
 *
 *   A record that has                         comes after
 *   the number of a format, probe or site     SCRIPT
 *   the number of a text or of a file         that TEXT or FILE
 *   a frame, in a stack item or in a STACK    its FRAME, or for code in no file its JIT_FRAME
 *   the id of a stack, in a profile item      that STACK
 *
 * A thread needs no definition, since an item that names one carries its ids and its process's
 * name. Texts, files, frames and stacks are each defined once, and last to the end. A JIT compiler
 * reuses its addresses, so a JIT_FRAME lasts only to the end of the next event that has an item
 * other than a timed one.
 *
 * A consumer trusts none of this. It checks every size and number, and takes each text for hostile
 * bytes. A system() item is only a request, which the consumer must choose to grant. What goes
 * wrong in the source itself, such as a file that cannot be read, is no part of the stream: the
 * source prints that, or returns it as an error.
 */
#pragma once

#include "runtime/common/counters.h"
#include "runtime/common/record.h"
#include "runtime/common/stack.h"

/* The kinds of record that a source adds to the module's. Their `sequence` is 0. */
enum stream_kind {
	STREAM_SCRIPT = 0x100, /* the module's metadata section: see runtime/common/metadata.h */
	STREAM_TEXT, /* the bytes of a text, with no NUL. Texts are numbered from 1 as they come */
	STREAM_FILE, /* a struct stream_file. Files too are numbered from 1 as they come */
	STREAM_FRAME, /* a struct stream_frame, and then any number of struct stream_call */
	STREAM_JIT_FRAME, /* a struct stream_frame, its name, a NUL, and the path of what named it
			   */
	STREAM_STACK, /* a struct stream_stack, and then its frames, the innermost first */
	STREAM_TIMES, /* under -t: a struct spile_probe_times for each probe that was hit */
	STREAM_WAITS, /* under -t: the struct spile_waits of one place at which some hit waited */
	STREAM_LOSSES, /* a struct spile_probe_losses for each probe that had any losses */
	STREAM_END, /* a struct stream_end */
	STREAM_RUN, /* where and how the script ran: "key=value" entries, each with a NUL */
	STREAM_DROPPED, /* a struct stream_dropped */
	STREAM_CUT, /* no body: the rest of the run was not saved */
};

/* The keys of RUN. A reader passes over those that it does not know, and any may be absent. */
#define STREAM_KEY_HOST "host="
#define STREAM_KEY_KERNEL "kernel=" /* its release */
#define STREAM_KEY_CPUS "cpus=" /* how many were online */
#define STREAM_KEY_DATE "date=" /* when the module was loaded, in ISO 8601 */
#define STREAM_KEY_COMMAND "command=" /* of -c or --exec */
#define STREAM_KEY_TARGET "target=" /* the id of the process of -x, or else of that command */
#define STREAM_KEY_SETTINGS "settings=" /* -G, --cgroup and --container, which narrow a run */
#define STREAM_KEY_SECONDS "seconds=" /* from the start to the stop. Only the second RUN has it */

/*
 * A flight recorder has dropped the run's older events. It keeps those few on which later ones
 * depend, such as each thread's names and last switch, so timed events from before `until` still
 * come, but are not all that happened then.
 */
struct stream_dropped {
	uint64_t records;
	int64_t until; /* by the clock of timed events, or 0 if the run has none */
};

/* The number of no text, or of no file. */
enum {
	STREAM_NONE = 0
};

struct stream_file {
	uint32_t path; /* a text: a path, "kernel", or the name of a kernel module */
	uint32_t build_id; /* a text in hexadecimal, or STREAM_NONE if it is not known */
};

/* How much is asked about a frame. Lines can be slow to find, so not every stack has them. */
enum stream_detail {
	STREAM_SYMBOL, /* only the function */
	STREAM_LINES, /* also the source line and the inlined calls */
};

/* Identifies a frame's definition. stream_frame_key() makes one. */
struct stream_frame_key {
	struct spile_frame frame;
	uint64_t detail; /* enum stream_detail */
};

/* The file's build id and `link_address` are enough to name the frame again from a debug file
 * alone. A frame of the kernel has no such address, but always has a function and an offset in
 * that. */
struct stream_frame {
	struct stream_frame_key key;
	uint64_t offset, size, start; /* as in struct spile_frame_name */
	/* A file and a text. A JIT_FRAME has STREAM_NONE for both, and either of the two strings
	 * that follow it may be empty. */
	uint32_t file, function;
	uint64_t link_address; /* the address of link time, or 0 if it is not known */
};

/* A frame's calls are those that are inlined at its address, the innermost first, and last the
 * function itself. A frame whose lines are not known has none. A frame of Python has just one. */
struct stream_call {
	uint32_t function, source; /* texts */
	uint32_t line;
};

/* Id 0 is the empty stack, and is never defined. */
struct stream_stack {
	int64_t id;
	uint64_t ending; /* enum spile_stack_ending */
};

struct stream_end {
	struct spile_totals totals;
	struct spile_cpu_losses cpu_losses;
	uint64_t unkept_stacks; /* how many times the module had no room to keep a stack */
	uint32_t has_started; /* the start trigger fired, so there is something to report */
	uint32_t has_failed; /* an error ended the run, so the reports are partial */
};

/* The source calls these from one thread at a time, though not always the same one. */
struct stream_consumer {
	/* Returns false for a record that is not valid. The record is aligned to
	 * SPILE_RECORD_ALIGNMENT, and its memory is the source's again after the call. */
	bool (*take)(void *data, const struct spile_record *record);
	/* No record is ready for now, so what has been buffered should be written out. Returns
	 * false if the consumer can make no use of more, as when its disk is full. */
	bool (*flush)(void *data);
	void *data;
};

/* A frame in a file means the same at whatever address a process has mapped the file. */
static inline struct stream_frame_key stream_frame_key(struct spile_frame frame,
						       enum stream_detail detail)
{
	const uint32_t kind = spile_frame_kind(frame);

	if (kind == SPILE_FRAME_IN_IMAGE)
		frame.address = 0;
	return (struct stream_frame_key){ frame,
					  kind == SPILE_FRAME_IN_PROCESS ? STREAM_SYMBOL : detail };
}

/* The key of a frame in a stack item of that style. */
static inline struct stream_frame_key stream_printed_key(struct spile_frame frame,
							 enum spile_frame_style style)
{
	return stream_frame_key(frame, style == SPILE_STYLE_BRIEF ? STREAM_SYMBOL : STREAM_LINES);
}

/* The key of a frame in a STACK. Profiles do without the kernel's lines, which is much quicker. */
static inline struct stream_frame_key stream_profiled_key(struct spile_frame frame)
{
	return stream_frame_key(frame, spile_frame_kind(frame) == SPILE_FRAME_IN_KERNEL ?
					       STREAM_SYMBOL :
					       STREAM_LINES);
}
