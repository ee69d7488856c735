/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a flight recorder keeps of the pieces that it drops, so that the prelude and then the pieces
 * that are left make a valid stream. The prelude has, in this order:
 *
 *   SCRIPT and RUN
 *   DROPPED, if any event was
 *   every lasting definition, with each STACK's JIT_FRAMEs before it
 *   the items that carried.h lists
 *   the JIT_FRAMEs that were still in force at the end of the last piece that was dropped
 *   any results
 */
#pragma once

#include "runtime/user/capture/piece_list.h"

struct prelude *prelude_create(void);
void prelude_destroy(struct prelude *prelude);

/* The pieces must come in order, from the capture's first. */
void prelude_absorb(struct prelude *prelude, const struct capture_piece *piece);
void prelude_add_to(struct prelude *prelude, struct piece_list *capture);
/* About how many bytes of memory the prelude takes. */
uint64_t prelude_size(const struct prelude *prelude);
