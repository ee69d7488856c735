/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that a JIT compiler gives its code, in jit-PID.dump. For a confined helper. */
#pragma once

#include "runtime/user/symbolize/code_history.h"

#include <glib.h>

/* The descriptor stays the caller's. */
struct jitdump *jitdump_create(int descriptor);
void jitdump_destroy(struct jitdump *dump);
/* Reads the whole records that have been added, and returns a number that grows if any has. */
uint64_t jitdump_update(struct jitdump *dump, GError **problem);
/* `time` is in nanoseconds of CLOCK_MONOTONIC. */
struct code_finding jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time);
