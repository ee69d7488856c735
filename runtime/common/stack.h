/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks as the kernel hands them to spile-run, and what it is given to unwind them. Covered by
 * SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/intrinsics.h"
#include "runtime/common/python.h"

/* The bits of a frame's `owner`: one SPILE_FRAME_IN kind, perhaps SPILE_FRAME_EXACT, and
 * a number. */
enum {
	SPILE_FRAME_IN_KERNEL = 0,
	SPILE_FRAME_IN_IMAGE = 1 << 28, /* the number is the image's */
	SPILE_FRAME_IN_PROCESS = 2 << 28, /* in no file; jit.h explains the number and the offset */
	SPILE_FRAME_IN_PYTHON = 3 << 28, /* with texts for an address, a line for an offset */
	SPILE_FRAME_EXACT = 1 << 27, /* the address is that of an instruction that has yet to run,
					and no return address */
	/* These two are masks. */
	SPILE_FRAME_KIND = 3 << 28,
	SPILE_FRAME_NUMBER = SPILE_FRAME_EXACT - 1,
};

/* The most that a text which the kernel keeps can take, with its NUL. */
enum {
	SPILE_KEPT_TEXT_ROOM = 1024
};

struct spile_frame {
	union {
		uint64_t address;
		struct {
			uint32_t name, file; /* numbers of kept texts, or 0 */
		} texts;
	};
	union {
		struct {
			uint32_t owner;
			uint32_t offset; /* in an image's file */
		};
		uint64_t origin; /* both at once, to compare and to hash */
	};
};

static inline uint32_t spile_frame_kind(struct spile_frame frame)
{
	return frame.owner & SPILE_FRAME_KIND;
}

/* Why a stack has no more frames. */
enum spile_stack_ending {
	SPILE_STACK_WHOLE, /* the outermost frame was reached */
	SPILE_STACK_TOO_DEEP, /* for MAXBACKTRACE */
	SPILE_STACK_NO_DATA, /* the module had no unwind table for the last frame's file */
	SPILE_STACK_NO_RULE, /* nothing says how to unwind the last frame */
	SPILE_STACK_UNREADABLE, /* the stack's memory could not be read */
	SPILE_STACK_BAD_DATA, /* the file's call frame information is not valid */
	SPILE_STACK_STRING_FULL, /* the stack came from a string that MAXSTRINGLEN had cut */
	SPILE_STACK_TABLE_FULL, /* there was no room to keep the stack under an id */
	SPILE_STACK_ENDINGS,
};

/* The format number of an item that is a stack: a struct spile_stack_item, and then the frames, the
 * innermost first. */
#define SPILE_STACK_FORMAT 0xffffffffU

struct spile_stack_item {
	uint16_t style; /* enum spile_frame_style */
	uint16_t ending; /* enum spile_stack_ending */
	uint32_t count;
};

/* What a script asks of spile-run, in the metadata. */
enum spile_stack_need {
	SPILE_NEEDS_FRAME_DATA = 1, /* an unwind table for each image */
	SPILE_NEEDS_SYMBOLS =
		2, /* the names of functions and variables in those tables, to make strings */
	SPILE_NEEDS_LINES = 4, /* the source lines in those tables */
	SPILE_NEEDS_KERNEL_LINES = 8, /* a table of the kernel's source lines */
	SPILE_NEEDS_PROFILES = 16, /* the script makes profiles, so --report is allowed */
	SPILE_NEEDS_PYTHON = 32, /* an interpreter's layout in its table */
	SPILE_NEEDS_PYTHON_OBJECTS = 64, /* and its struct spile_python_extension */
	SPILE_NEEDS_TIMELINE = 128, /* the script sends timed events */
};

/*
 * An image is a file that some process has mapped as code. Its unwind table is this header, the
 * arrays of function, symbol and line entries, its .eh_frame, and texts that start with its path.
 * Each array is sorted by `start`, which is an offset in the file.
 */
struct spile_image_header {
	/* Added to an offset, this gives an address of link time, or for the kernel of
	 * this boot. */
	uint64_t bias;
	uint32_t function_count, symbol_count, line_count;
	uint32_t frame_size, text_size; /* the bytes of the .eh_frame, and of the texts */
	uint32_t build_id; /* an offset in the texts, or 0 if the file has none */
	struct spile_python python;
};

struct spile_function_entry {
	uint32_t start;
	uint32_t fde; /* the offset of its FDE in the .eh_frame */
};

struct spile_symbol_entry {
	uint32_t start, size;
	uint32_t name; /* an offset in the texts */
};

struct spile_line_entry {
	uint32_t start;
	uint32_t file; /* an offset in the texts */
	uint32_t line; /* 0 where there is none */
};

/* Returns how many entries of such an array start at or below the offset. */
static inline uint32_t spile_entries_up_to(const void *entries, uint32_t count, uint32_t entry_size,
					   uint32_t offset)
{
	uint32_t low = 0;

	while (low < count) {
		const uint32_t middle = low + (count - low) / 2;

		if (*(const uint32_t *)((const char *)entries + (uint64_t)middle * entry_size) <=
		    offset)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* What to take off a frame's address before it is looked up. A return address may be past the end
 * of its caller, so the byte before it stands for the call. */
static inline uint32_t spile_frame_lag(struct spile_frame frame)
{
	return !(frame.owner & SPILE_FRAME_EXACT);
}

/* All that is known of a frame. Any text may be NULL. */
struct spile_frame_name {
	uint64_t address;
	const char *function;
	uint64_t offset; /* in the function; or with no function, the address of link time */
	uint64_t size; /* of the function */
	const char *image; /* a path, "kernel", or the name of a kernel module */
	const char *source;
	uint32_t line;
	bool is_inlined;
	bool is_python; /* such a frame has a function and a source, and perhaps a line */
	uint64_t start; /* with no function: the address of link time of its FDE's code, or 0 */
};

void spile_write_frame(struct spile_writer *writer, enum spile_frame_style style,
		       const struct spile_frame_name *name);
/* Writes a line that says why the stack was cut short, or nothing for a whole stack. */
void spile_write_stack_ending(struct spile_writer *writer, enum spile_stack_ending ending);
/* Cuts up the kernel's "name+0x1/0x20 [module]" in place, and points `name` into it. Leaves `name`
 * as it is for any other text. */
void spile_split_kernel_symbol(char *text, struct spile_frame_name *name);
