/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names and lines in the running kernel. The names are its own, and the lines need its debug
 * package. */
#pragma once

#include "lib/dwarf/source.h"
#include "runtime/common/stack.h"

struct kernel_names {
	int control;
	struct binary_set *set;
	bool image_tried;
	struct binary *image; /* with DWARF, or NULL */
	uint64_t slide; /* from an address of link time to one of this boot */
};

void kernel_name_address(struct kernel_names *names, uint64_t address,
			 struct spile_frame_name *name);
/* `name` is what kernel_name_address() gave for the address. */
source_list kernel_source_at(struct kernel_names *names, uint64_t address,
			     const struct spile_frame_name *name);

/* For the module. NULL, with a warning, if they cannot be had. */
GBytes *kernel_line_table(void);
