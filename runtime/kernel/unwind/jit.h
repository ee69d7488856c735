/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The programs that make code as they run. runtime/common/jit.h says what spile-run is told.
 *
 * A process gets a struct jit when it first maps code that is in no file, or opens a perf map or a
 * jitdump. A child of fork() shares its parent's, until it opens a file of its own. A struct jit
 * holds its files, so that they can be read after the process has ended, its container has gone or
 * the files have been deleted. It is freed with its last process, unless a frame has its number.
 *
 * processes.c calls the functions that change one, under its lock. Handlers read one under RCU.
 */
#pragma once

#include "runtime/common/jit.h"
#include "runtime/kernel/unwind/walk.h"

#include <linux/fs.h>

struct jit {
	struct generated_code code;
	struct spile_jit told; /* all but its `files` */
	struct file *files[SPILE_JIT_FILES];
	const struct inode *inodes[SPILE_JIT_FILES]; /* which RCU keeps for a handler */
	u32 users;
	atomic_t mapping_count;
	bool is_pinned; /* it lasts to the end of the run */

	/* The stamp that frames get from a jitdump, and that file's size and when it last grew. */
	u32 epoch, dump_size, dump_grew_at;
};

void spile_jits_create(void);
void spile_jits_destroy(void);

/* Makes one for the task's process, with one user. Returns NULL if there is no room. */
struct jit *spile_jit_add(struct task_struct *task, const struct mm_struct *memory,
			  struct jit *parent);
void spile_jit_put(struct jit *jit);
void spile_jit_add_code(struct jit *jit, u64 start, u64 end);
/* Returns false if the file needs a struct jit of its own, since this one is not its process's. */
bool spile_jit_take_file(struct jit *jit, const struct task_struct *task, enum spile_jit_file kind,
			 struct file *file);
/* Returns the pinned one that has this number or this image, or NULL. */
struct jit *spile_jit_numbered(u32 number);

static inline void spile_jit_pin(struct jit *jit)
{
	if (!READ_ONCE(jit->is_pinned))
		WRITE_ONCE(jit->is_pinned, true);
}

/* Gives the number and the stamp to each of a walk's frames that is in no file. */
void spile_jit_stamp_frames(struct jit *jit, const struct walk *walk, struct spile_frame *frames,
			    u32 count);
/* Fills in the answer to SPILE_CONTROL_JIT. The jit must be pinned. */
void spile_jit_describe(const struct jit *jit, struct spile_jit *answer);

/* The rest is in jit_files.c. */

/* Returns what the file is to the task's process by its name, or SPILE_JIT_FILES for neither. */
enum spile_jit_file spile_jit_file_kind(struct task_struct *task, const struct file *file);
/* Opens the task's perf map with O_PATH, if the kernel has its path cached. Else returns NULL. */
struct file *spile_find_perf_map(struct task_struct *task);
