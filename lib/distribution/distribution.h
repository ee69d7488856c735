/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this machine's distribution calls the packages that Spile's messages tell a user to install.
 */
#pragma once

enum package {
	PACKAGE_KERNEL_IMAGE,
	PACKAGE_KERNEL_HEADERS,
	PACKAGE_KERNEL_DEBUG,
	PACKAGE_PROGRAM_DEBUG,
	PACKAGE_QEMU,
	PACKAGE_BUSYBOX,
	PACKAGE_COUNT
};

/*
 * Returns words that can follow "install", such as "kernel-devel-6.11.4-301.fc41.x86_64". `release`
 * is the kernel's, or NULL for a package that belongs to no kernel.
 */
char *distribution_package(enum package package, const char *release);
