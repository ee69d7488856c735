/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The headers that most of the runtime reads. They are parsed once for each kernel, and no file
 * may rely on that. The first two are those that kbuild forces on every file.
 */
#include <linux/kconfig.h>

#include <linux/compiler_types.h>

#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
