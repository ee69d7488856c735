/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the things that a script names are in this boot, and the files that spile-run opened for
 * it. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/fs.h>

/* Gives 0 while the module that holds it is not loaded. */
static inline u64 spile_resolve(struct spile_address address)
{
	const u64 base = address.anchor == SPILE_IN_KERNEL ?
				 spile_kernel_anchor :
			 address.anchor == SPILE_ABSOLUTE ?
				 0 :
				 READ_ONCE(spile_script.anchors[address.anchor].address);

	return base || address.anchor == SPILE_ABSOLUTE ? base + address.offset : 0;
}

struct script_file {
	struct file *file;
	struct inode
		*inode; /* the one that is mapped, which under overlayfs is not the file's own */
};

int spile_files_set(const struct spile_set_file *request);
bool spile_files_are_set(void);
void spile_files_release(void);
const struct script_file *spile_file(u32 number);
