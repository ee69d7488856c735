/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that processes have mapped as code. Each is passed to spile-run once, which describes
 * it. */
#pragma once

#include "runtime/kernel/unwind/walk.h"

#include <linux/fs.h>

enum {
	SPILE_MOST_IMAGES = 1 << 16
};

/* For a file that `task` has mapped, or NULL for the vdso. Does not sleep. Returns NULL if there is
 * no room. */
const struct image_slot *spile_image_for(struct task_struct *task, struct file *file);
/* Keeps the current task from its own code until the image is described, or for a few seconds. */
void spile_hold_for(const struct image_slot *image);

extern bool spile_images_have_python;

/* Fills in what its description knows. The frame is in an image, or in the kernel. */
void spile_image_name_frame(struct spile_frame frame, struct spile_frame_name *name);

int spile_images_create(void);
long spile_images_control(unsigned int call, void __user *argument);
/* Ends the holds, and spile-run's wait for more. */
void spile_images_finish(void);
void spile_images_destroy(void);

/* For images.c, from holds.c. */
void spile_holds_note_taken(u32 number);
void spile_holds_release(u32 number);
void spile_holds_end(void);
