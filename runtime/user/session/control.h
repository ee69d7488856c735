/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control calls of runtime/common/control.h, as typed functions. control.c is the only file of
 * spile-run that makes one. `control` is the control file's descriptor, and any thread may use it.
 * A function that has no `error` sets errno when it fails.
 */
#pragma once

#include "runtime/common/control.h"
#include "runtime/common/stack.h"

#include <glib.h>

/* The steps of a run, in their order. */
bool control_prepare(int control, struct spile_prepare *request, GError **error);
bool control_set_global(int control, struct spile_set_global request, GError **error);
bool control_set_file(int control, struct spile_set_file request, GError **error);
bool control_set_cgroup(int control, int folder);
bool control_set_trigger(int control, struct spile_set_trigger request, GError **error);
bool control_arm(int control, GError **error);
bool control_begin(int control, GError **error);
void control_fire(int control, enum spile_trigger_side side);
bool control_end(int control, GError **error);

/* Sleeps until the record with that sequence number may have come, or the status has changed. */
void control_wait(int control, uint64_t next_sequence);

/* What the module counted. */
bool control_read_totals(int control, struct spile_totals *totals, GError **error);
/* A module of an older format has none. */
struct spile_cpu_losses control_read_cpu_losses(int control);
bool control_read_times(int control, struct spile_probe_times *times, GError **error);
bool control_read_waits(int control, struct spile_waits *waits, GError **error);
/* Finds the first probe from `losses->probe` on that had any. */
bool control_find_losses(int control, struct spile_probe_losses *losses);
bool control_read_narrowing_outcome(int control, struct spile_narrowing_outcome *outcome);
uint64_t control_count_unkept_stacks(int control);
/* A module that makes no profile, or is older than this call, takes no notice. */
void control_rule_out_live_tables(int control);

/* The files that processes map as code. control_next_image() is for modules of format 1. */
bool control_take_image(int control, struct spile_take_image *image);
bool control_next_image(int control, struct spile_next_image *image);
bool control_set_image(int control, uint32_t number, GBytes *table);
bool control_find_jit(int control, struct spile_jit *jit);

/* The search for the functions of process.defining(). */
bool control_read_function_search(int control, struct spile_function_search *search);
bool control_set_functions(int control, const struct spile_set_functions *request);

/* What the module knows of frames and stacks. */
bool control_read_kernel_symbol(int control, struct spile_kernel_symbol *symbol);
bool control_read_kept_text(int control, struct spile_kept_text *text);
/* Gives the frames, to be freed, and sets the count and the ending. A stack that the module had no
 * room to keep has no frames, and an ending that says so. */
struct spile_frame *control_read_kept_stack(int control, int64_t id, uint32_t *count,
					    enum spile_stack_ending *ending);
