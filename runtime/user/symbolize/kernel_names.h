/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Build ids and source lines of the running kernel and its modules. The lines need the kernel's
 * debug package. Functions' names come from the kernel itself, and are not looked up here. */
#pragma once

#include "lib/dwarf/source.h"
#include "runtime/common/stack.h"

/* Start from zeros but for `set`. */
struct kernel_names {
	struct binary_set *set;
	const char *build_id; /* of the kernel itself, once it has been read */
	bool image_tried;
	struct binary *image; /* with DWARF, or NULL */
	uint64_t slide; /* from an address of link time to one of this boot */
};

/* `image` is "kernel" or a module's name. Gives NULL if the build id is not known. */
const char *kernel_build_id(struct kernel_names *names, const char *image);
/* `name` is what spile_split_kernel_symbol() gave for the address. */
source_list kernel_source_at(struct kernel_names *names, uint64_t address,
			     const struct spile_frame_name *name);

/* An unwind table that holds only the kernel's lines, for a script that wants them as strings.
 * Gives NULL, with a warning, if they cannot be had. */
GBytes *kernel_line_table(void);
