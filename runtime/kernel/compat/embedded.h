/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's differences as embedded C meets them. The STAPCONF_ macros are those by which
 * SystemTap's examples tell kernels apart, and each is defined if the kernel has what it names.
 */
#pragma once

#include "kernel_features.h"

#include <linux/fdtable.h>
#include <linux/string.h>

/* Every kernel that Spile supports has these. */
#define STAPCONF_DPATH_PATH 1
#define STAPCONF_LINUX_UIDGID_H 1

/* fcheck() went away as files_lookup_fd_raw() came. */
#ifndef fcheck
#define STAPCONF_FILES_LOOKUP_FD_RAW 1
#endif

#ifdef SPILE_EXPORTS_do_sock_getsockopt
#define STAPCONF_DO_SOCK_GETSOCKOPT 1
#endif

#if __has_include(<linux/filelock.h>)
#include <linux/filelock.h>
#define STAPCONF_LINUX_FILELOCK_H 1
#endif

/* This macro came with struct file_lock_core. */
#ifdef for_each_file_lock
#define STAPCONF_FILE_LOCK_CORE 1
#endif

/* Existing scripts call strncpy(), which newer kernels lack. */
#ifndef SPILE_EXPORTS_strncpy
static inline char *compat_strncpy(char *to, const char *from, size_t size)
{
	memcpy_and_pad(to, size, from, strnlen(from, size), 0);
	return to;
}

#undef strncpy
#define strncpy compat_strncpy
#endif
