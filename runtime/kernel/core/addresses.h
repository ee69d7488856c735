/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds what a script names: its kernel addresses in this boot, and the files of its programs. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/fs.h>
#include <linux/mm_types.h>

/* Gives the address in this boot, or 0 while the module that holds it is not loaded. */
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
	/* The inode that processes map. Under overlayfs it is not the file's own. */
	struct inode *inode;
};

/* The SET_FILE call: takes a reference to the next file. Returns 0 or a negative errno. */
int spile_files_set(const struct spile_set_file *request);
/* Whether spile-run has handed over every file that the script names. */
bool spile_files_are_set(void);
void spile_files_release(void);
const struct script_file *spile_file(u32 number);

static inline bool spile_runs_program(const struct mm_struct *memory,
				      const struct script_file *program)
{
	const struct inode *inode = NULL;
	const struct file *file;

	rcu_read_lock();
	file = rcu_dereference(memory->exe_file);
	if (file)
		inode = READ_ONCE(file->f_inode);
	rcu_read_unlock();
	return inode == program->inode || inode == file_inode(program->file);
}
