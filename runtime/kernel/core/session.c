// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Carries out the control calls. Each call first sends its event to run_state.c, and fails with
 * EINVAL if it has come out of turn.
 */
#include "runtime/kernel/core/session.h"

#include "runtime/kernel/compat/rcu.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/containers/waits.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/core/gate.h"
#include "runtime/kernel/core/groups.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/outcome.h"
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/core/triggers.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/pid.h>
#include <linux/uaccess.h>

struct spile_processes spile_processes __read_mostly;
static struct spile_prepare settings __read_mostly;

/* spile-run may be in a PID namespace, while a script's pid() is that of the initial one. */
static pid_t global_pid(pid_t local)
{
	pid_t global;

	rcu_read_lock();
	global = pid_nr(find_vpid(local));
	rcu_read_unlock();
	return global ?: local;
}

int spile_session_prepare(struct spile_prepare *request)
{
	int result;

	if (!spile_run_apply(RUN_ON_PREPARE))
		return -EINVAL;
	spile_processes.target = global_pid(request->target);
	settings = *request;
	spile_processes.tracer = task_tgid_nr(current);
	result = spile_transport_create(request, spile_cpus_plan());
	if (!result)
		result = spile_handlers_create() ?: spile_losses_create();
	FOR_EACH_FACILITY(facility)
		if (!result && facility->create)
			result = facility->create();
	if (!result && spile_script.storage)
		result = spile_script.storage->create();
	if (!result)
		result = spile_cpus_follow();
	if (!result)
		spile_run_apply(RUN_ON_PREPARED);
	return result;
}

int spile_session_set_global(const struct spile_set_global *request)
{
	const struct spile_global *global;

	if (spile_run_phase() != RUN_PREPARED || request->index >= spile_script.global_count)
		return -EINVAL;
	global = &spile_script.globals[request->index];
	if (global->number)
		*global->number = (s64)request->value;
	if (!global->string)
		return 0;
	if (request->length > spile_script.string_room)
		return -E2BIG;
	if (copy_from_user(global->string->text, u64_to_user_ptr(request->value),
			   request->length)) {
		spile_string_end_at(global->string, 0);
		return -EFAULT;
	}
	spile_string_end_at(global->string, strnlen(global->string->text, request->length));
	return 0;
}

int spile_session_set_file(const struct spile_set_file *request)
{
	return spile_run_phase() == RUN_PREPARED ? spile_files_set(request) : -EINVAL;
}

int spile_session_set_trigger(const struct spile_set_trigger *request)
{
	return spile_run_phase() == RUN_PREPARED ? spile_gate_set(request) : -EINVAL;
}

int spile_session_arm(void)
{
	int result;

	if (!spile_files_are_set() || !spile_run_apply(RUN_ON_ARM))
		return -EINVAL;
	result = spile_groups_arm() ?: spile_triggers_watch();
	if (!result)
		spile_run_apply(RUN_ON_ARMED);
	return result;
}

/* The probes are armed already, so no time passes between the begin probes and the first event. */
int spile_session_begin(void)
{
	if (!spile_run_apply(RUN_ON_BEGIN))
		return -EINVAL;
	spile_groups_enter_phase(PHASE_BEGIN);
	spile_transport_announce_begun();
	spile_gate_begin();
	return 0;
}

/*
 * Each kind of probe waits for RCU grace periods of its own, one after another, so those are
 * expedited. The gate goes last, since both the script's probes and the triggers can fire it.
 */
static void disarm(void)
{
	rcu_expedite_gp();
	spile_groups_disarm();
	spile_triggers_unwatch();
	spile_gate_disarm();
	rcu_unexpedite_gp();
}

/* An error in an end probe does not call for the error probes. */
static void run_last_probes(void)
{
	const bool had_failed = spile_run_is(RUN_FAILED);

	if (spile_run_apply(RUN_ON_REPORT))
		spile_groups_enter_phase(PHASE_END);
	if (had_failed)
		spile_groups_enter_phase(PHASE_ERROR);
}

int spile_session_end(void)
{
	if (!spile_run_apply(RUN_ON_END))
		return -EINVAL;
	spile_gate_fire(SPILE_STOP);
	spile_run_apply(RUN_ON_DISARM);
	disarm();
	spile_gate_finish_stop();
	spile_cpus_unfollow();
	if (spile_run_is(RUN_HAS_BEGUN))
		run_last_probes();
	FOR_EACH_FACILITY(facility)
		if (facility->finish)
			facility->finish();
	spile_run_apply(RUN_ON_ENDED);
	spile_transport_announce_finished();
	return 0;
}

int spile_session_totals(struct spile_totals *totals)
{
	if (spile_run_phase() != RUN_ENDED)
		return -EINVAL;
	*totals = (struct spile_totals){};
	spile_outcome_add_totals(totals);
	spile_handlers_add_totals(totals);
	return 0;
}

int spile_session_cpu_losses(struct spile_cpu_losses *losses)
{
	if (spile_run_phase() != RUN_ENDED)
		return -EINVAL;
	spile_cpus_read_losses(losses);
	return 0;
}

int spile_session_times(struct spile_probe_times *times)
{
	*times = (struct spile_probe_times){ .probe = times->probe };
	return spile_run_phase() == RUN_ENDED ? spile_handlers_add_times(times) : -EINVAL;
}

int spile_session_waits(struct spile_waits *waits)
{
	*waits = (struct spile_waits){ .place = waits->place };
	return spile_run_phase() == RUN_ENDED && spile_sum_waits(waits) ? 0 : -EINVAL;
}

int spile_session_losses(struct spile_probe_losses *request)
{
	return spile_run_phase() == RUN_ENDED ? spile_losses_find(request) : -EINVAL;
}

void spile_session_release(void)
{
	spile_run_apply(RUN_ON_RELEASE);
	disarm();
	spile_cpus_unfollow();
	if (spile_script.storage)
		spile_script.storage->destroy();
	FOR_EACH_FACILITY(facility)
		facility->destroy();
	spile_files_release();
	spile_narrowing_release();
	spile_losses_destroy();
	spile_cpus_destroy();
	spile_handlers_destroy();
	spile_transport_destroy();
}

long spile_session_call_facility(unsigned int call, void __user *argument)
{
	long result = -ENOTTY;

	if (spile_run_phase() < RUN_PREPARED)
		return -EINVAL;
	FOR_EACH_FACILITY(facility)
		if (result == -ENOTTY && facility->control)
			result = facility->control(call, argument);
	return result;
}

void spile_session_unload(void)
{
	spile_deferred_unload();
	FOR_EACH_FACILITY(facility)
		if (facility->unload)
			facility->unload();
}

int64_t spile_zone_offset(struct spile_context *c)
{
	return settings.seconds_east;
}

void spile_zone_name(struct spile_context *c, struct spile_string *result)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_bytes(&writer, settings.zone, strnlen(settings.zone, sizeof(settings.zone)));
	string_close(result, &writer);
}
