// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Takes the place of the runtime's parts while the runtime is configured for a kernel. kbuild
 * records how it compiles this file, and every part is then compiled the same way.
 */
#include <linux/module.h>

MODULE_DESCRIPTION("A stand-in");
MODULE_LICENSE("GPL");
