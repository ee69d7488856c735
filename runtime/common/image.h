/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An image is a file that some process has mapped as code. This is what a module says of each, so
 * that spile-run can read the file with no more rights than that process has. Covered by
 * SPILE_FORMAT_VERSION.
 */
#pragma once

#include "runtime/common/types.h"

enum {
	SPILE_PATH_ROOM = 4096,
	SPILE_MOST_GROUPS = 128,
	/* The number of the image that holds the kernel's own lines. */
	SPILE_KERNEL_IMAGE = 0x7fffffff,
	/* In place of a descriptor: the image is the vDSO, which has no file. */
	SPILE_IMAGE_IS_VDSO = -1000,
	/* In place of a descriptor: the process has the same root folder as spile-run. */
	SPILE_ROOT_IS_TRACERS = -1001,
};

/* Stands for a user where no ordinary user has a say over a file. */
#define SPILE_SYSTEM_USER 0xffffffffU

/* The rights with which a process opens files. The ids are those of the initial user namespace. */
struct spile_credentials {
	uint32_t user; /* who is charged for the process: its user, or its user namespace's owner */
	uint32_t uid, gid;
	uint32_t reads_anything; /* the process has a capability that overrides permissions */
	uint32_t group_count;
	uint32_t groups[SPILE_MOST_GROUPS];
};

/* Both descriptors are new and have O_PATH, so that neither making nor closing them waits for a
 * file system. */
struct spile_take_image {
	uint32_t waits; /* in: whether the call sleeps until there is a new image */
	uint32_t number; /* images are numbered from 0, in the order in which they are taken */
	int32_t descriptor; /* or SPILE_IMAGE_IS_VDSO, or a negative errno */
	int32_t root; /* the process's root folder, SPILE_ROOT_IS_TRACERS, or a negative errno */
	uint64_t size;
	uint32_t owner; /* of the file */
	uint32_t is_on_fuse;
	struct spile_credentials credentials; /* of the process, but maybe SPILE_SYSTEM_USER's */
	char path[SPILE_PATH_ROOM];
};
