/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The QEMU process. It has no network, and dies with this one. */
#pragma once

#include "lib/kernel/release.h"

#include <sys/types.h>

struct qemu {
	pid_t pid;
	int channel; /* to the agent */
	int console; /* the kernel's messages, and QEMU's own */
};

/*
 * Starts the guest. `shared_folder`, if not NULL, is the one place where it can write to the host.
 */
bool qemu_start(struct qemu *qemu, const struct release *release, int initramfs,
		const char *shared_folder, GError **error);
/* Kills QEMU, if it was started, and closes the descriptors. */
void qemu_stop(struct qemu *qemu);
