/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes images from a module of format 1, as release 5ee2b34 built them, whose control call opens
 * each file and can wait for ever. So a process of its own makes that call. While that process is
 * stuck, no other file gets names and the module cannot be unloaded, but the run still ends, and
 * the probes come out if spile-run is killed. Such a module does not say who mapped a file, so the
 * file is read with its owner's rights.
 */
#pragma once

#include "runtime/common/image.h"
#include "runtime/user/sandbox/sandbox.h"

/* Forks that process, and gives the channel to it, or -1. The process ends when the channel is
 * closed. */
int format1_images_start(int control);
/* As control_take_image(). Once the hook has given a wait up, this must not be
 * called again. */
bool format1_images_take(int channel, struct spile_take_image *image, struct wait_hook wait_hook);
