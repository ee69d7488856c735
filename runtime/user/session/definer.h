/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes a module's records into a stream that describes itself. A module writes only numbers: a
 * frame's file and offset, or a stack's id. Before each event is passed on, the definer looks
 * through its items, asks the module and the symbolizer about each number that is new, and sends
 * the definitions. For one thread.
 */
#pragma once

#include "runtime/user/stream/metadata.h"
#include "runtime/user/stream/stream.h"
#include "runtime/user/symbolize/symbolizer.h"

/* All the arguments must outlast the definer. */
struct definer *definer_create(int control, const struct metadata *metadata,
			       struct symbolizer *symbolizer,
			       const struct stream_consumer *consumer);
void definer_destroy(struct definer *definer);

/* Sends the definitions that the event needs, and then the event itself, which is not copied.
 * Naming a frame can wait for a helper, and the symbolizer's wait hook runs meanwhile. */
void definer_send_event(struct definer *definer, const struct spile_record *record);
/* As definer_send_event(), but never waits, and so takes only a record that has nothing but timed
 * events. Returns false, and does nothing, for any other. */
bool definer_send_if_timed(struct definer *definer, const struct spile_record *record);
/* Defines one of the stacks that timed events have named, or returns false if none is left. The
 * wait hook may call definer_send_if_timed() meanwhile. */
bool definer_catch_up(struct definer *definer);
