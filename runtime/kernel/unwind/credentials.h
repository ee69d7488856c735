/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who has a say over a mapped file, and the rights of the process that mapped it. spile-run has the
 * file read with those rights, and charges the work to that user. Nothing here waits for a file
 * system.
 */
#pragma once

#include "runtime/common/control.h"

#include <linux/cred.h>
#include <linux/fs.h>

/* The user who answers for a process with these credentials, or SPILE_SYSTEM_USER if only root can
 * change the file or what lies beside it. Does not sleep. */
u32 spile_user_behind(struct file *file, const struct cred *credentials);
bool spile_is_on_fuse(const struct inode *inode);

/* A new descriptor with O_PATH in the calling process, or an error. */
int spile_descriptor_for(const struct path *path);
/* Fills in `root` and `credentials`. The thread may have ended. */
void spile_describe_process(struct pid *thread, const struct cred *credentials, bool is_system_file,
			    struct spile_take_image *answer);

/* A process's perf map is read later, maybe when the process has gone. Does not sleep. */
void spile_note_jit_owner(struct task_struct *task);
int spile_find_jit_owner(struct spile_jit_owner __user *request);
