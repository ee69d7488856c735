/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes images from a module of release 5ee2b34, whose control call opens each file and can wait
 * for ever. So a process of its own makes that call. While it is stuck no other file gets names and
 * the module cannot be unloaded, but the run still ends, and the probes come out if spile-run is
 * killed. Such a module does not say who mapped a file, so the file is read with its owner's
 * rights.
 */
#pragma once

#include "runtime/common/image.h"
#include "runtime/user/sandbox/sandbox.h"

/* Gives the channel to that process, which ends when it is closed; or -1. */
int format1_images_start(int control);
/* As control_take_image(). After `meanwhile` has given a wait up, it must not be called again.
 */
bool format1_images_take(int channel, struct spile_take_image *image, struct wait_hook wait_hook);
