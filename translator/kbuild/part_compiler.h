/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compiles parts of the runtime, as many at once as there are CPUs. */
#pragma once

#include "translator/kbuild/configuration.h"
#include "translator/kbuild/parts.h"

/* Returns an untried part that is wanted now, or NULL. It is asked again after each part's end. */
typedef struct part *part_chooser(void *data);

/*
 * Compiles the parts that `choose` returns, until it has none and none is compiling. If the recipe
 * is not usable, make compiles all the untried parts at once, since each run of it takes long.
 *
 * Each part ends as compiled or broken. A failure that names no line of C, such as a full disk, may
 * pass: its part stays untried, and the error is set.
 */
bool compile_parts(const struct configuration *configuration, struct parts *parts,
		   part_chooser *choose, void *data, GError **error);
