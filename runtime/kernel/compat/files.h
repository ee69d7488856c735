/* Mapped files, and work on a task's way out of the kernel. */
#pragma once

#include "exports.h"

#include <linux/fs.h>
#include <linux/task_work.h>

/* The path by which a mapped file was opened, and not that of its layer in an overlay. */
static inline const struct path *compat_mapped_path(struct file *file)
{
#ifdef SPILE_EXPORTS_backing_file_user_path
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* That of a layer under an overlay is the kernel's own. */
static inline bool compat_may_have_descriptor(const struct file *file)
{
#ifdef FMODE_BACKING
	return !(file->f_mode & FMODE_BACKING);
#else
	return true;
#endif
}

static inline u64 compat_modified_at(const struct inode *inode)
{
#ifdef SPILE_EXPORTS_simple_inode_init_ts
	const struct timespec64 time = inode_get_mtime(inode);
#else
	const struct timespec64 time = inode->i_mtime;
#endif

	return timespec64_to_ns(&time);
}

static inline int compat_work_before_user_space(struct callback_head *work)
{
#ifdef SPILE_EXPORTS_task_work_add
	return task_work_add(current, work, TWA_RESUME);
#else
	return -EOPNOTSUPP;
#endif
}
