/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this machine's distribution calls the packages that Spile tells a user to install. */
#pragma once

#include "lib/arch/arch.h"

enum package {
	PACKAGE_KERNEL_IMAGE,
	PACKAGE_KERNEL_HEADERS,
	PACKAGE_KERNEL_DEBUG,
	PACKAGE_PROGRAM_DEBUG,

	PACKAGE_BUSYBOX,
	PACKAGE_COUNT
};

/*
 * Returns words that can follow "install", such as "linux-headers-RELEASE", to be freed. `release`
 * is the kernel's, or NULL for a package that belongs to no kernel.
 */
char *distribution_package(enum package package, const char *release);

/* The words that can follow "install" for the QEMU that emulates that processor. To be freed. */
char *distribution_qemu_package(const struct arch *arch);
