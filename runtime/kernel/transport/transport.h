/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory shared with spile-run, and the waking of its reader. */
#pragma once

#include "runtime/kernel/transport/ring.h"

struct vm_area_struct;

int spile_transport_create(u32 ring_size, u32 ring_count);
void spile_transport_destroy(void);

void spile_transport_init_ring(struct ring *ring, u32 index);
int spile_transport_map(struct vm_area_struct *area);
int spile_transport_wait(u64 next_sequence);

/* The rest are safe in any context. */
u64 spile_transport_take_sequence(void);
/* Without `urgent`, a reader that has just been busy is left to gather a batch. */
void spile_transport_wake_reader(bool urgent);

void spile_transport_announce_begun(void);
void spile_transport_note_fired(enum spile_trigger_side side);
void spile_transport_note_failure(void);
void spile_transport_announce_stop(void);
void spile_transport_announce_finished(void);
