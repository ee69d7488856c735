/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory shared with spile-run, and the waking of its reader. */
#pragma once

#include "runtime/kernel/transport/ring.h"

struct vm_area_struct;

/* Allocates the mapping that control.h describes. Returns 0 or a negative errno. */
int spile_transport_create(u32 ring_size, u32 ring_count);
/* May be called though spile_transport_create() failed or never ran. */
void spile_transport_destroy(void);

void spile_transport_init_ring(struct ring *ring, u32 index);
/* The control file's mmap method. */
int spile_transport_map(struct vm_area_struct *area);
/* The WAIT call: sleeps until a record has that number, or the status has changed. */
int spile_transport_wait(u64 next_sequence);

/*
 * These write struct spile_status, and are safe in any context. An announcement also wakes the
 * reader. The module never reads the status back, since user space can write it.
 */
void spile_transport_announce_begun(void);
void spile_transport_note_fired(enum spile_trigger_side side);
void spile_transport_note_failure(void);
void spile_transport_announce_stop(void);
void spile_transport_announce_finished(void);
