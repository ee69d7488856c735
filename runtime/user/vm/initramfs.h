/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's first file system: busybox, the drivers that reach the host, and the job. */
#pragma once

#include "lib/kernel/release.h"
#include "runtime/user/cli/job.h"

/*
 * Packs the archive. `folder` is to be the job's current one. Returns a descriptor for QEMU to
 * inherit, or -1.
 */
int initramfs_create(const struct job *job, const struct release *release, const char *folder,
		     bool folder_is_shared, GError **error);
