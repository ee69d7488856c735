/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How pair.c tells bouncing.c what it is doing. A QEMU plugin sees the address of each access, so
 * pair.c maps a page at a fixed place and stores to these words of it.
 */
#pragma once

#define PAIR_PAGE 0x5b11e0000000
#define PAIR_START PAIR_PAGE /* the stretch to watch begins, if it has not yet */
#define PAIR_STOP (PAIR_PAGE + 8) /* both CPUs are done */
#define PAIR_EVENT (PAIR_PAGE + 16) /* this CPU begins its next event */
