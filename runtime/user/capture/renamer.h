/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A filter on a capture's stream, which gives its frames the names and lines that the debug files
 * on this machine allow. A frame that lacks its function, or the lines that its key asks for, is
 * looked up by its file's build id. If nothing better is found, every record passes unchanged.
 */
#pragma once

#include "runtime/user/stream/stream.h"

#include <glib.h>

/* Forks, so it must come before any other thread is started and while this process is small. `next`
 * is copied. If the fork fails, this warns, and the filter changes nothing. */
struct renamer *renamer_create(const struct stream_consumer *next, bool hides_warnings);
void renamer_destroy(struct renamer *renamer);
typedef struct renamer renamer_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(renamer_owner, renamer_destroy)

struct stream_consumer renamer_consumer(struct renamer *renamer);
