/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Limits on a whole process that reads an untrusted capture. A small file can ask for a great deal
 * in more ways than could each be counted, such as by printing one large table again and again. So
 * the kernel does the counting: the process may take the memory of memory_limit.h, and processor
 * time in proportion to the size of the file.
 */
#pragma once

#include <stdint.h>

/* From now on, passing either limit ends the process, with an error that names the file. */
void input_limits_impose(const char *path, uint64_t size);
/* For work that the user has asked for, whose length the file does not decide. */
void input_limits_lift_time(void);
