// SPDX-License-Identifier: GPL-2.0-or-later
/* The begin, end and error probes, which run when the run reaches their phases. */
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"

static void run_begin(const struct spile_probe_group *group, enum session_phase phase)
{
	for (u32 i = 0; phase == PHASE_BEGIN && i < group->count && !spile_run_is(RUN_EXITING); i++)
		spile_run_sleepable(&group->probes[i]);
}

static void run_end(const struct spile_probe_group *group, enum session_phase phase)
{
	for (u32 i = 0; phase == PHASE_END && i < group->count && spile_run_apply(RUN_ON_REPORT);
	     i++)
		spile_run_sleepable(&group->probes[i]);
}

static void run_error(const struct spile_probe_group *group, enum session_phase phase)
{
	for (u32 i = 0; phase == PHASE_ERROR && i < group->count; i++)
		spile_run_sleepable(&group->probes[i]);
}

const struct spile_provider spile_begin_provider = { .enter_phase = run_begin };
const struct spile_provider spile_end_provider = { .enter_phase = run_end };
const struct spile_provider spile_error_provider = { .enter_phase = run_error };
