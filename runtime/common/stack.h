/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks as the kernel hands them to spile-run, and what it is given to unwind them. Covered by
 * SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/intrinsics.h"
#include "runtime/common/python.h"

/* A frame's owner is one of the first four, perhaps the fifth, and a number. */
enum {
	SPILE_FRAME_IN_KERNEL = 0,
	SPILE_FRAME_IN_IMAGE = 1 << 28, /* the number is the image's */
	SPILE_FRAME_IN_PROCESS = 2 << 28, /* in no file; the number is the process id */
	SPILE_FRAME_IN_PYTHON = 3 << 28, /* it has texts for an address, and a line for an offset */
	SPILE_FRAME_EXACT = 1 << 27, /* the address is that of an instruction that has yet to run,
					and no return address */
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
		uint64_t origin;
	};
};

static inline uint32_t spile_frame_kind(struct spile_frame frame)
{
	return frame.owner & SPILE_FRAME_KIND;
}

enum spile_stack_ending {
	SPILE_STACK_WHOLE,
	SPILE_STACK_TOO_DEEP,
	SPILE_STACK_NO_DATA,
	SPILE_STACK_NO_RULE,
	SPILE_STACK_UNREADABLE,
	SPILE_STACK_BAD_DATA,
	SPILE_STACK_STRING_FULL,
	SPILE_STACK_TABLE_FULL,
	SPILE_STACK_ENDINGS,
};

/* The format number of an item that is a stack: this, and then its frames, the innermost first. */
#define SPILE_STACK_FORMAT 0xffffffffU

struct spile_stack_item {
	uint16_t style, ending;
	uint32_t count;
};

/* What a script asks of spile-run, in the metadata. */
enum spile_stack_need {
	SPILE_NEEDS_FRAME_DATA = 1,
	SPILE_NEEDS_SYMBOLS = 2,
	SPILE_NEEDS_LINES = 4,
	SPILE_NEEDS_KERNEL_LINES = 8,
	SPILE_NEEDS_PROFILES = 16,
	SPILE_NEEDS_PYTHON = 32,
};

/*
 * An image is a file that some process has mapped as code. Its description is this header, the
 * three tables, its .eh_frame, and texts that start with its path. The tables are sorted by
 * `start`, which is an offset in the file.
 */
struct spile_image_header {
	uint64_t bias; /* from an offset to an address of link time; or, in the kernel, of this boot
			*/
	uint32_t function_count, symbol_count, line_count;
	uint32_t frame_size, text_size;
	uint32_t reserved;
	struct spile_python python;
};

struct spile_function_entry {
	uint32_t start;
	uint32_t description; /* where its FDE is in the .eh_frame */
};

struct spile_symbol_entry {
	uint32_t start, size, name;
};

struct spile_line_entry {
	uint32_t start, file;
	uint32_t line; /* 0 where there is none */
};

/* Returns how many entries of such a table start at or below the offset. */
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

/* A return address may be past the end of its caller, so it is the byte before that is looked up.
 */
static inline uint32_t spile_frame_lag(struct spile_frame frame)
{
	return !(frame.owner & SPILE_FRAME_EXACT);
}

/* All that is known of a frame. Any text may be NULL. */
struct spile_frame_name {
	uint64_t address;
	const char *function;
	uint64_t offset, size; /* with no function, the offset is the address of link time */
	const char *image;
	const char *source;
	uint32_t line;
	bool is_inlined;
	bool is_python; /* then it has a function and a source, and perhaps a line */
};

void spile_write_frame(struct spile_writer *writer, enum spile_frame_style style,
		       const struct spile_frame_name *name);
/* A line that says why, or nothing for a whole stack. */
void spile_write_stack_ending(struct spile_writer *writer, enum spile_stack_ending ending);
/* Cuts up the kernel's "name+0x1/0x20 [module]". */
void spile_split_kernel_symbol(char *text, struct spile_frame_name *name);
