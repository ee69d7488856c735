/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An allocator for the probes that follow processes' mappings, which run in atomic context. */
#pragma once

#include <linux/types.h>

int spile_atomic_memory_create(void);
/* This is called from the module's exit, since a waiting task's block can outlast the run. */
void spile_atomic_memory_unload(void);

/* Returns zeroed memory, or NULL if there is none to be had. It does not sleep. */
void *spile_atomic_alloc(size_t size);
void spile_atomic_free(void *block);
/* Frees the block after an RCU grace period. */
void spile_atomic_free_rcu(void *block);
