// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/session.h"

#include "runtime/kernel/compat/rcu.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/transport/transport.h"
#include "runtime/kernel/core/long_hit.h"

#include <linux/atomic.h>
#include <linux/pid.h>
#include <linux/uaccess.h>

#define FOR_EACH_FACILITY(facility)                                                  \
	for (const struct spile_facility *facility, *const *facility##_at =          \
							    spile_script.facilities; \
	     (facility = *facility##_at); facility##_at++)

enum stage {
	STAGE_LOADED,
	STAGE_UNPREPARED, /* it was tried, and failed */
	STAGE_PREPARED,
	STAGE_ARMED,
	STAGE_BEGUN,
	STAGE_ENDED
};

DEFINE_MUTEX(spile_arming_mutex);

static enum stage stage;
static u32 armed_groups;
static bool was_armed, stopping, failed;
static bool keeps_partial_results, is_partial;
static pid_t target, tracer;
static struct spile_prepare settings;
static atomic64_t errors, suppressed_errors, skipped[SPILE_SKIP_CAUSES], skips_toward_limit;

/* spile-run may be in a PID namespace, and pid() is not. */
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

	if (stage != STAGE_LOADED)
		return -EINVAL;
	stage = STAGE_UNPREPARED;
	target = global_pid(request->target);
	settings = *request;
	tracer = task_tgid_nr(current);
	request->ring_count = num_possible_cpus() + 1;
	result = spile_transport_create(request->ring_size, request->ring_count);
	if (!result)
		result = spile_handlers_create() ?: spile_losses_create();
	FOR_EACH_FACILITY(facility)
		if (!result && facility->create)
			result = facility->create();
	if (!result && spile_script.storage)
		result = spile_script.storage->create();
	if (result)
		return result;
	smp_store_release(&stage, STAGE_PREPARED);
	return 0;
}

int spile_session_set_global(const struct spile_set_global *request)
{
	const struct spile_global *global;

	if (stage != STAGE_PREPARED || request->index >= spile_script.global_count)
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
	return stage == STAGE_PREPARED ? spile_files_set(request) : -EINVAL;
}

int spile_session_set_trigger(const struct spile_set_trigger *request)
{
	return stage == STAGE_PREPARED && !was_armed ? spile_gate_set(request) : -EINVAL;
}

static void enter_phase(enum session_phase phase)
{
	for (u32 i = 0; i < spile_script.group_count; i++) {
		const struct spile_probe_group *group = &spile_script.groups[i];

		if (group->provider->enter_phase)
			group->provider->enter_phase(group, phase);
	}
}

/* The probes are in already, so no time passes between the begin probes and the first event. */
int spile_session_begin(void)
{
	if (stage != STAGE_ARMED)
		return -EINVAL;
	stage = STAGE_BEGUN;
	enter_phase(PHASE_BEGIN);
	spile_transport_announce_begun();
	spile_gate_begin();
	return 0;
}

void spile_session_start_groups(bool triggers)
{
	mutex_lock(&spile_arming_mutex);
	for (u32 i = 0; i < armed_groups && !spile_session_is_stopping(); i++)
		if (spile_script.groups[i].provider->start)
			spile_script.groups[i].provider->start(&spile_script.groups[i], triggers);
	mutex_unlock(&spile_arming_mutex);
}

static void disarm_groups(void)
{
	WRITE_ONCE(spile_probes_enabled, false);
	while (armed_groups) {
		const struct spile_probe_group *group = &spile_script.groups[--armed_groups];

		if (group->provider->disarm)
			group->provider->disarm(group);
	}
}

/* Each kind of probe waits for grace periods of its own, one after another. */
static void disarm(void)
{
	smp_store_mb(stopping, true);
	rcu_expedite_gp();
	mutex_lock(&spile_arming_mutex);
	disarm_groups();
	mutex_unlock(&spile_arming_mutex);
	spile_gate_disarm();
	rcu_unexpedite_gp();
}

static int arm_groups(void)
{
	int result = 0;

	mutex_lock(&spile_arming_mutex);
	while (!result && armed_groups < spile_script.group_count) {
		const struct spile_probe_group *group = &spile_script.groups[armed_groups++];

		result = group->provider->arm ? group->provider->arm(group) : 0;
	}
	if (result)
		disarm_groups();
	mutex_unlock(&spile_arming_mutex);
	return result;
}

void spile_session_follow_anchors(bool is_early)
{
	for (u32 i = 0; i < armed_groups; i++)
		if (spile_script.groups[i].provider->follow_anchors &&
		    !(is_early && spile_script.groups[i].provider->lets_modules_go_last))
			spile_script.groups[i].provider->follow_anchors(&spile_script.groups[i]);
}

int spile_session_arm(void)
{
	int result;

	if (stage != STAGE_PREPARED || was_armed || !spile_files_are_set())
		return -EINVAL;
	was_armed = true;
	result = arm_groups() ?: spile_gate_arm();
	if (!result)
		stage = STAGE_ARMED;
	return result;
}

bool spile_session_keeps_results(void)
{
	return keeps_partial_results && spile_transport_has_fired(SPILE_START);
}

/* The failure is put aside, so that one in the probes that follow can be told from it. */
bool spile_session_may_report(void)
{
	if (failed && spile_session_keeps_results()) {
		is_partial = true;
		failed = false;
	}
	return !failed;
}

/* An error in an end probe does not call for the error probes. */
static void run_last_probes(void)
{
	const bool had_failed = failed;

	if (spile_session_may_report())
		enter_phase(PHASE_END);
	if (had_failed)
		enter_phase(PHASE_ERROR);
}

int spile_session_end(void)
{
	if (stage < STAGE_PREPARED || stage == STAGE_ENDED)
		return -EINVAL;
	smp_store_mb(stopping, true);
	spile_gate_fire(SPILE_STOP);
	disarm();
	spile_gate_finish_stop();
	if (stage == STAGE_BEGUN)
		run_last_probes();
	FOR_EACH_FACILITY(facility)
		if (facility->finish)
			facility->finish();
	stage = STAGE_ENDED;
	spile_transport_announce_finished();
	return 0;
}

int spile_session_totals(struct spile_totals *totals)
{
	if (stage != STAGE_ENDED)
		return -EINVAL;
	*totals = (struct spile_totals){ .errors = atomic64_read(&errors),
					 .suppressed_errors = atomic64_read(&suppressed_errors) };
	for (u32 cause = 0; cause < SPILE_SKIP_CAUSES; cause++)
		totals->skipped[cause] = atomic64_read(&skipped[cause]);
	spile_handlers_add_totals(totals);
	return 0;
}

int spile_session_times(struct spile_probe_times *times)
{
	*times = (struct spile_probe_times){ .probe = times->probe };
	return stage == STAGE_ENDED ? spile_handlers_add_times(times) : -EINVAL;
}

int spile_session_losses(struct spile_trouble *request)
{
	return stage == STAGE_ENDED ? spile_losses_find(request) : -EINVAL;
}

void spile_session_release(void)
{
	disarm();
	if (spile_script.storage)
		spile_script.storage->destroy();
	FOR_EACH_FACILITY(facility)
		facility->destroy();
	spile_files_release();
	spile_losses_destroy();
	spile_handlers_destroy();
	spile_transport_destroy();
}

long spile_session_call_facility(unsigned int call, void __user *argument)
{
	long result = -ENOTTY;

	if (smp_load_acquire(&stage) < STAGE_PREPARED)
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

static void stop(void)
{
	smp_store_mb(stopping, true);
	WRITE_ONCE(spile_probes_enabled, false);
	spile_transport_announce_stop();
}

static void stop_for_failure(void)
{
	WRITE_ONCE(failed, true);
	spile_transport_note_failure();
	stop();
}

void spile_session_count_error(struct spile_context *c)
{
	bool room_for_more;

	if (spile_script.suppresses_errors) {
		atomic64_inc(&suppressed_errors);
		return;
	}
	/* No error is ever dropped: the one that takes the last room kept for them ends the run. */
	room_for_more = spile_ring_write_error(c);
	if (atomic64_inc_return(&errors) > spile_script.most_errors || !room_for_more)
		stop_for_failure();
}

void spile_session_end_with_error(struct spile_context *c)
{
	spile_ring_write_error(c);
	atomic64_inc(&errors);
	stop_for_failure();
}

/* A hit that gives way to a long one is reported, but does not end the run. */
void spile_session_count_skip(struct spile_context *c, enum spile_skip_cause cause)
{
	atomic64_inc(&skipped[cause]);
	if (spile_long_hit_holds_locks() ||
	    atomic64_inc_return(&skips_toward_limit) != spile_script.most_skipped + 1)
		return;
	spile_fail(c, "MAXSKIPPED exceeded");
	spile_advise(c, "%llu probe hits may be skipped: raise that with -DMAXSKIPPED=N",
		     spile_script.most_skipped);
	spile_session_end_with_error(c);
	c->pending &= ~SPILE_PENDING_ERROR;
}

bool spile_session_is_stopping(void)
{
	return READ_ONCE(stopping);
}

bool spile_session_has_failed(void)
{
	return READ_ONCE(failed);
}

void spile_exit(struct spile_context *c)
{
	stop();
}

void spile_abort(struct spile_context *c)
{
	stop();
	c->pending |= SPILE_PENDING_UNCATCHABLE;
}

void spile_keep_partial_results(struct spile_context *c)
{
	keeps_partial_results = true;
}

int64_t spile_results_are_partial(struct spile_context *c)
{
	return is_partial || READ_ONCE(failed);
}

int64_t spile_target(struct spile_context *c)
{
	return target;
}

int64_t spile_tracer_pid(struct spile_context *c)
{
	return tracer;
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
