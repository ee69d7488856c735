/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the names in a call path tell: which part is the thread's own, and what is to blame for it.
 */
#pragma once

#include "runtime/user/report/profiles.h"

/* A path's note ends the thread's own frames: those of a waker or a lock's holder follow. */
location_list path_own_part(const struct call_path *path);
/* Whether the thread's own frames end in the scheduler. */
bool path_is_blocked(const struct call_path *path);
/* Whether the thread is waiting for a lock that the kernel cannot tell from an idle wait. */
bool path_takes_lock(const struct call_path *path);

/*
 * The index of the location that gets a path's self weight. That is its innermost own frame, or
 * the process if it has none. With `charges_callers` it is the innermost Python function, or else
 * the function that called the C library or the kernel.
 */
uint32_t path_charged_index(const struct call_path *path, bool charges_callers);
/* Whether every stack of a bundled profile of that name ends in the scheduler or an allocator. */
bool profile_name_charges_callers(const char *name);

bool image_is_c_library(const char *path);
