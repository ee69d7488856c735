/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory shared with spile-run, and the waking of its reader. */
#pragma once

#include "runtime/kernel/transport/ring.h"

struct vm_area_struct;

/*
 * Allocates the status, and fills in the request's sizes for a run that starts with that many CPUs.
 * Returns 0 or a negative errno: -ENOMEM if their rings would be too much to spare.
 */
int spile_transport_create(struct spile_prepare *request, u32 cpus);
/* May be called though spile_transport_create() failed or never ran. */
void spile_transport_destroy(void);

/* Allocates the next ring, and offers it to spile-run. Calls may not overlap. Returns 0 or -ENOMEM.
 */
int spile_transport_add_ring(struct ring *ring);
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
