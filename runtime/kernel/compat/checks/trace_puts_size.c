// SPDX-License-Identifier: GPL-2.0-or-later
/* __trace_puts() took the text's length until kernel commit 86e685ff3643. */
#include <linux/kernel.h>

int (*const function)(unsigned long, const char *, int) = __trace_puts;
