/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's interfaces to mapped files and address spaces. */
#pragma once

#include "kernel_features.h"

#include <linux/fs.h>
#include <linux/sched/mm.h>

/* FUSE has several types of file system, such as "fuseblk". */
static inline bool compat_is_on_fuse(const struct inode *inode)
{
	return str_has_prefix(inode->i_sb->s_type->name, "fuse");
}

/* The path by which a mapped file was opened, and not that of its layer in an overlay. The two
 * differ from kernel commit def3ae83da02 on. */
static inline const struct path *compat_mapped_path(struct file *file)
{
#ifdef SPILE_EXPORTS_backing_file_user_path
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* Dropping the last use of a process's memory writes its mapped files back, which can wait for
 * ever. Not every kernel exports the way to leave that to a worker. */
static inline void compat_mmput_without_waiting(struct mm_struct *memory)
{
#ifdef SPILE_EXPORTS_mmput_async
	mmput_async(memory);
#else
	mmput(memory);
#endif
}

/* Kernel commit 12cd44023651 hid the field. */
static inline u64 compat_modified_at(const struct inode *inode)
{
#ifdef SPILE_EXPORTS_simple_inode_init_ts
	const struct timespec64 time = inode_get_mtime(inode);
#else
	const struct timespec64 time = inode->i_mtime;
#endif

	return timespec64_to_ns(&time);
}
