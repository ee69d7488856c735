/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The run's account of kernel memory. The kernel's allocators would wake the OOM killer sooner than
 * fail, so whatever grows with the script or the machine is counted here before it is taken. That
 * includes what the kernel takes on the run's behalf, as it does for a return probe.
 */
#pragma once

#include <linux/mm.h>
#include <linux/slab.h>

/* Whether the run may take that many more bytes. Safe in an interrupt. */
bool spile_can_spare(u64 size);
/* Counts the bytes for the rest of the run, if they can be spared. Safe in an interrupt. */
bool spile_claim_memory(u64 size);
/* The bytes that have been counted so far. */
u64 spile_claimed_memory(void);

/* These claim memory and then allocate it, or return NULL. They may sleep. kvfree() frees it. */
void *spile_allocate_gently(size_t size); /* does not zero it */
void *spile_allocate_zeroed(size_t count, size_t size);
void *spile_allocate_zeroed_near(u32 cpu, size_t size); /* on that CPU's NUMA node */
