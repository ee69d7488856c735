/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives each CPU its state as it comes online. cpus.c has the model, and containers/platform.h the
 * calls that list the CPUs.
 */
#pragma once

#include "runtime/common/counters.h"
#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/script.h"

/* Asks the kernel to tell of new CPUs, and returns how many the run expects to start with. */
u32 spile_cpus_plan(void);
/* Adds the CPUs that are online, and from then on each that comes. The handlers, the facilities and
 * the storage must have been created. Returns 0 or a negative errno. */
int spile_cpus_follow(void);
/* No CPU is added once this has returned. It may be called at any point, and more than once. */
void spile_cpus_unfollow(void);
/* Frees all that was allocated for the CPUs. May be called though spile_cpus_follow() never ran. */
void spile_cpus_destroy(void);

/*
 * Allocates zeroed memory for the CPU that is being added, on its NUMA node and on cache lines of
 * its own, or returns NULL. The caller never frees it.
 */
void *spile_allocate_for_cpu(struct spile_context *c, size_t size);

/* Calls the function on a CPU that has state, if any is online, and waits for it. */
void spile_cpus_call_with_state(long (*function)(void *unused));
/* Tells what was lost on CPUs that had no state. No handler may be running. */
void spile_cpus_read_losses(struct spile_cpu_losses *losses);
