// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit 55b8fe703bc5 added this way to take only a page that is present. */
#include <linux/mm.h>

const unsigned int flag = FOLL_NOFAULT;
