/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Images: the files that processes have mapped as code.
 *
 * An image is added, with the next number, when a probe first sees its file mapped. spile-run then
 * takes it (SPILE_CONTROL_TAKE_IMAGE), has the file read by a helper, and supplies its unwind table
 * (SPILE_CONTROL_SET_IMAGE). The module never reads a file itself. Images and their tables last
 * until the run ends, and a table never changes once it is published, so handlers read both with no
 * lock.
 */
#pragma once

#include "runtime/kernel/unwind/walk.h"

#include <linux/fs.h>

enum {
	SPILE_MOST_IMAGES = 1 << 16
};

/*
 * Returns the image for a file that `task` has mapped, and adds it if it is new. `file` is NULL for
 * the vDSO. Returns NULL if there is no room. It does not sleep.
 */
const struct image_slot *spile_image_for(struct task_struct *task, struct file *file);
/* Makes the current task wait before it returns to user space, until the image has its table. */
void spile_wait_for_image(const struct image_slot *image);

/* Whether spile-run has taken that image, and this is its file, still as it was mapped. */
bool spile_image_is_of(u32 number, const struct inode *inode);

/* Whether any image holds a Python interpreter. Until one does, no handler looks for one. */
extern bool spile_images_have_python;

/*
 * Fills in the parts of `name` that the unwind table has. The frame is in an image or the kernel.
 */
void spile_image_name_frame(struct spile_frame frame, struct spile_frame_name *name);

/* Where a frame is, in the terms of its file and so the same in every process. */
struct image_place {
	u64 link_address;
	const char *build_id; /* in hexadecimal, or "" if the file has none */
};

/* Returns false if the frame is in no image, or in one that has no table. */
bool spile_image_place_frame(struct spile_frame frame, struct image_place *place);

int spile_images_create(void);
/* Serves the control calls for images, and returns -ENOTTY for any other. */
long spile_images_control(unsigned int call, void __user *argument);
/* Wakes the tasks that wait for tables, and ends spile-run's wait for more images. */
void spile_images_finish(void);
void spile_images_destroy(void);

/* The rest is in waiters.c, for images.c and tracking.c. */
void spile_waiters_note_taken(u32 number); /* spile-run has taken that image */
void spile_waiters_release(u32 number); /* that image's table has come, or never will */
void spile_waiters_release_all(void); /* and no task will wait again */
