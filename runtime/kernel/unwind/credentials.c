// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/credentials.h"

#include "runtime/kernel/compat/files.h"

#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/sched/task.h>
#include <linux/user_namespace.h>

enum {
	DEEPEST_FOLDER = 64,
};

/*
 * Returns the effective user or, inside a user namespace, the user who made the outermost one. A
 * user can have thousands of ids in a namespace, and they must all share one quota.
 */
static u32 responsible_user(const struct cred *credentials)
{
	kuid_t user = credentials->euid;

	for (const struct user_namespace *space = credentials->user_ns; space->parent;
	     space = space->parent)
		user = space->owner;
	return __kuid_val(user);
}

static bool only_root_can_change(const struct inode *inode)
{
	return inode && uid_eq(inode->i_uid, GLOBAL_ROOT_UID) &&
	       !(inode->i_mode & (S_IWGRP | S_IWOTH));
}

/*
 * Whether only root can change the file and each folder above it in its file system. Dentries and
 * inodes are freed through RCU, so a rename meanwhile does no harm.
 */
static bool only_root_controls_path(const struct dentry *entry)
{
	bool is_at_top = false;

	rcu_read_lock();
	for (u32 depth = 0; depth < DEEPEST_FOLDER && !is_at_top; depth++) {
		const struct dentry *parent = READ_ONCE(entry->d_parent);

		if (!only_root_can_change(d_inode_rcu(entry)))
			break;
		is_at_top = parent == entry;
		entry = parent;
	}
	rcu_read_unlock();
	return is_at_top;
}

/* In a user namespace a user can mount anything anywhere, and a FUSE server can claim any owner. */
u32 spile_user_behind(struct file *file, const struct cred *credentials)
{
	const struct dentry *entry = compat_mapped_path(file)->dentry;

	if (credentials->user_ns->parent || entry->d_sb->s_user_ns->parent ||
	    compat_is_on_fuse(file_inode(file)) || !only_root_controls_path(entry))
		return responsible_user(credentials);
	return SPILE_SYSTEM_USER;
}

int spile_descriptor_for(const struct path *path)
{
	const int descriptor = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (descriptor < 0)
		return descriptor;
	file = dentry_open(path, O_PATH, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(descriptor);
		return PTR_ERR(file);
	}
	fd_install(descriptor, file);
	return descriptor;
}

void spile_get_root_of(struct task_struct *task, struct path *root)
{
	task_lock(task);
	if (task->fs)
		get_fs_root(task->fs, root);
	task_unlock(task);
}

/*
 * Many services have a mount namespace of their own over the same system files as the tracer's, and
 * for such a file the tracer's root will do.
 */
static int descriptor_for_root(struct pid *thread, bool is_system_file)
{
	struct task_struct *task = get_pid_task(thread, PIDTYPE_PID);
	struct path theirs = {}, ours;
	int result;

	if (task) {
		spile_get_root_of(task, &theirs);
		put_task_struct(task);
	}
	if (!theirs.dentry)
		return is_system_file ? SPILE_ROOT_IS_TRACERS : -ESRCH;
	get_fs_root(current->fs, &ours);
	result = theirs.dentry == ours.dentry && (is_system_file || theirs.mnt == ours.mnt) ?
			 SPILE_ROOT_IS_TRACERS :
			 spile_descriptor_for(&theirs);
	path_put(&ours);
	path_put(&theirs);
	return result;
}

void spile_describe_process(struct pid *thread, const struct cred *credentials, bool is_system_file,
			    struct spile_take_image *answer)
{
	struct spile_credentials *rights = &answer->credentials;

	answer->root = descriptor_for_root(thread, is_system_file);
	/* A file that is root's in a container is not one of the machine's own system files. */
	rights->user = is_system_file && answer->root == SPILE_ROOT_IS_TRACERS ?
			       SPILE_SYSTEM_USER :
			       responsible_user(credentials);
	rights->uid = __kuid_val(credentials->fsuid);
	rights->gid = __kgid_val(credentials->fsgid);
	rights->reads_anything = !credentials->user_ns->parent &&
				 (cap_raised(credentials->cap_effective, CAP_DAC_OVERRIDE) ||
				  cap_raised(credentials->cap_effective, CAP_DAC_READ_SEARCH));
	rights->group_count = min_t(u32, credentials->group_info->ngroups, SPILE_MOST_GROUPS);
	for (u32 i = 0; i < rights->group_count; i++)
		rights->groups[i] = __kgid_val(credentials->group_info->gid[i]);
}

struct spile_jit_owner spile_jit_owner_of(struct task_struct *task)
{
	const struct cred *credentials = get_task_cred(task);
	const struct spile_jit_owner owner = { task->tgid, responsible_user(credentials),
					       __kuid_val(credentials->fsuid),
					       __kgid_val(credentials->fsgid) };

	put_cred(credentials);
	return owner;
}
