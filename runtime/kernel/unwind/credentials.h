/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who can influence a mapped file, and the credentials of the process that mapped it. spile-run is
 * root, so it has the file read with those credentials, and charges the work to that user. Nothing
 * here waits for a file system.
 */
#pragma once

#include "runtime/common/control.h"

#include <linux/cred.h>
#include <linux/fs.h>

/*
 * Returns the user who is responsible for a process with these credentials, or SPILE_SYSTEM_USER if
 * only root can change the file or what lies beside it. It does not sleep.
 */
u32 spile_user_behind(struct file *file, const struct cred *credentials);

/*
 * Opens the path with O_PATH in the calling process. Returns the descriptor, or a negative errno.
 */
int spile_descriptor_for(const struct path *path);
/* Fills in the answer's `root` and `credentials`. The thread may have ended. */
void spile_describe_process(struct pid *thread, const struct cred *credentials, bool is_system_file,
			    struct spile_take_image *answer);

/* Takes a reference to the task's root folder. Leaves `root` as it is if the task has ended. */
void spile_get_root_of(struct task_struct *task, struct path *root);
/* Says whose process the task is in. It does not sleep. */
struct spile_jit_owner spile_jit_owner_of(struct task_struct *task);
