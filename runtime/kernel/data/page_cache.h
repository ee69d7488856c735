/* Reads a page that the process has mapped from a file and not yet touched. */
#pragma once

#include <linux/types.h>

/*
 * The bytes lie in one page. Interrupts must be off, in a task that holds no lock and is outside
 * the scheduler: dropping mmap_lock can wake another task.
 */
bool spile_read_untouched_page(void *to, u64 address, u32 size);
