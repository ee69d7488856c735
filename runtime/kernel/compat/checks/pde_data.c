// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit 359745d78351 replaced PDE_DATA(). */
#include <linux/proc_fs.h>

void *(*const function)(const struct inode *) = pde_data;
