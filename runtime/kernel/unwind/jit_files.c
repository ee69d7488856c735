// SPDX-License-Identifier: GPL-2.0-or-later
/* Recognises and finds the files in which a JIT compiler names its code. Nothing here waits for a
 * file system. */
#include "runtime/kernel/unwind/jit.h"

#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/unwind/credentials.h"

#include <linux/namei.h>

enum {
	NAME_ROOM = sizeof("perf-2147483647.map"),
	MOST_STACKED_MOUNTS = 16,
};

/* The name has the process's id as the process itself sees it. */
static void write_name(char name[NAME_ROOM], struct task_struct *task, enum spile_jit_file kind)
{
	const struct pid *process;
	int id = 0;

	rcu_read_lock();
	process = task_tgid(task);
	if (process)
		id = process->numbers[process->level].nr;
	rcu_read_unlock();
	snprintf(name, NAME_ROOM, kind == SPILE_PERF_MAP ? "perf-%d.map" : "jit-%d.dump", id);
}

/* A helper could not open a file on FUSE by its descriptor, so that is looked for by its path. */
static bool can_be_held(const struct inode *inode)
{
	return inode && S_ISREG(inode->i_mode) && !compat_is_on_fuse(inode);
}

enum spile_jit_file spile_jit_file_kind(struct task_struct *task, const struct file *file)
{
	char name[NAME_ROOM], wanted[NAME_ROOM];
	enum spile_jit_file kind;
	const unsigned char *start;

	if (!can_be_held(file_inode(file)))
		return SPILE_JIT_FILES;
	rcu_read_lock();
	start = READ_ONCE(file->f_path.dentry->d_name.name);
	kind = !strncmp(start, "perf-", 5) ? SPILE_PERF_MAP :
	       !strncmp(start, "jit-", 4)  ? SPILE_JITDUMP :
					     SPILE_JIT_FILES;
	rcu_read_unlock();
	if (kind == SPILE_JIT_FILES)
		return kind;
	snprintf(name, sizeof(name), "%pD", file);
	write_name(wanted, task, kind);
	return strcmp(name, wanted) ? SPILE_JIT_FILES : kind;
}

/* Moves the path to a child that the kernel has cached. It follows no link. */
static bool step_down(struct path *path, const char *name)
{
	struct qstr key = QSTR_INIT(name, strlen(name));
	struct dentry *child;

	key.hash = full_name_hash(path->dentry, name, key.len);
	child = d_lookup(path->dentry, &key);
	if (!child)
		return false;
	dput(path->dentry);
	path->dentry = child;
	return true;
}

struct file *spile_find_perf_map(struct task_struct *task)
{
	struct file *file = NULL;
	struct path path = {};
	char name[NAME_ROOM];

	spile_get_root_of(task, &path);
	if (!path.dentry)
		return NULL;
	write_name(name, task, SPILE_PERF_MAP);
	if (step_down(&path, "tmp")) {
		for (u32 i = 0; i < MOST_STACKED_MOUNTS && follow_down_one(&path); i++)
			;
		if (step_down(&path, name) && can_be_held(d_inode(path.dentry)))
			file = dentry_open(&path, O_PATH, current_cred());
	}
	path_put(&path);
	return IS_ERR(file) ? NULL : file;
}
