/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's globals that are written and never read are printed when the run ends. */
#pragma once

#include "translator/elab/names.h"

/* Needs the types and the uses. Returns whether it added a probe, whose types are yet to be found.
 */
bool show_unread_globals(struct name_resolver *resolver);
