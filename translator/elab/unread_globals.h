/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds an end probe that prints each of the user's globals that is written and never read. */
#pragma once

#include "translator/elab/names.h"

/*
 * Needs types and counts of uses. Returns whether it added a probe, whose types are then still to
 * be inferred.
 */
bool show_unread_globals(struct name_resolver *resolver);
