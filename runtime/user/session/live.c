// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/live.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/writer.h"
#include "runtime/user/process/terminal.h"
#include "runtime/user/session/control.h"
#include "runtime/user/session/input.h"
#include "runtime/user/session/probed_files.h"
#include "runtime/user/session/reader.h"
#include "runtime/user/session/run_facts.h"
#include "runtime/user/session/triggers.h"
#include "runtime/user/session/unwind_loader.h"
#include "runtime/user/stream/records.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct live_source {
	struct live_setup setup;
	struct loaded_module module;
	struct unwind_loader *unwind_loader;
	struct symbolizer *symbolizer;
	struct probed_files *probed_files;
};

static bool find_jit(void *data, struct spile_jit *jit)
{
	const struct loaded_module *module = data;

	return control_find_jit(module->control, jit);
}

static pid_t target_of(const struct live_setup *setup)
{
	const struct run_options *options = setup->job->options;

	return run_options_target_command(options) ? setup->command->pid :
						     (pid_t)options->target_pid;
}

struct live_source *live_open(const struct live_setup *setup, GError **error)
{
	const struct job *job = setup->job;
	const pid_t target = target_of(setup);
	struct live_source *live = g_new0(struct live_source, 1);

	live->setup = *setup;
	live->probed_files = probed_files_note(&job->metadata, target);
	if (!module_load(&live->module, job, target, error) ||
	    !narrowing_apply(&setup->narrowing, live->module.control, error)) {
		live_close(live);
		return NULL;
	}
	/* A job that is in the background now may be brought to its terminal later. */
	if (job->options->output_path ||
	    !(isatty(STDOUT_FILENO) || terminal_measure(&(struct terminal_size){ 0 })))
		control_rule_out_live_tables(live->module.control);
	live->unwind_loader = unwind_loader_start(
		live->module.control, (uint32_t)job->metadata.stack_needs, setup->helpers);
	live->symbolizer =
		symbolizer_create(unwind_loader_files(live->unwind_loader), setup->helpers,
				  (struct jit_finder){ find_jit, &live->module, target });
	return live;
}

void live_close(struct live_source *live)
{
	g_clear_pointer(&live->symbolizer, symbolizer_destroy);
	g_clear_pointer(&live->unwind_loader, unwind_loader_finish);
	module_unload(&live->module);
	probed_files_free(live->probed_files);
	g_free(live);
}

/* Two runs that both made /proc/systemtap would draw a warning from the kernel, so until it is
 * there they take turns. The lock is on a file that only root can open. */
static bool arm(const struct loaded_module *module, GError **error)
{
	auto_close int turn = access("/proc/systemtap", F_OK) ?
				      open("/proc/vmallocinfo", O_RDONLY | O_CLOEXEC) :
				      -1;

	if (turn >= 0)
		flock(turn, LOCK_EX);
	return control_arm(module->control, error);
}

/* Whoever reads what a begin probe prints must be able to count on the other probes. So the output
 * is held back until the call has returned, when they are on. */
static bool begin(const struct loaded_module *module, struct reader *reader, GError **error)
{
	reader_hold(reader, true);

	const bool ok = control_begin(module->control, error);

	reader_hold(reader, false);
	return ok;
}

/* Returns when the run should end, and gives its length. */
static bool run_probes(struct live_source *live, struct reader *reader, int64_t *microseconds,
		       GError **error)
{
	const struct live_setup *setup = &live->setup;
	const struct loaded_module *module = &live->module;
	const struct spile_status *status = rings_status(&module->rings);
	const struct waiting waiting = { setup->job,
					 module,
					 setup->signals,
					 reader_stop_event(reader),
					 setup->command->exit_event,
					 setup->background };

	if (!triggers_set(module, setup->job, error) || !arm(module, error))
		return false;
	capture_writer_start(setup->capture);
	if (!begin(module, reader, error))
		return false;
	reader_wait_for_begin_output(reader);
	if (status->stop_wanted && !status->has_fired[SPILE_START])
		return true;
	if (setup->job->options->verbosity)
		notice("tracing with module %s", module->name);
	waiting_announce(&waiting);
	background_ready(setup->background);
	notify_service_manager();
	if (!status->stop_wanted)
		command_release(setup->command);

	struct input *input = input_start(module->name, setup->job);

	*microseconds = wait_for_the_end(&waiting);
	input_finish(input);
	return true;
}

/* Only a module that was built with -t has origins, and times. */
static bool send_times(int control, const struct metadata *metadata,
		       const struct stream_consumer *consumer, GError **error)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct spile_probe_times));

	for (uint32_t i = 0; i < MIN(metadata->origins.count, metadata->probes.count); i++) {
		struct spile_probe_times times = { .probe = i };

		if (!control_read_times(control, &times, error))
			return false;
		if (times.hits)
			g_array_append_val(all, times);
	}
	if (metadata->origins.count)
		stream_send(consumer, STREAM_TIMES, all->data,
			    all->len * sizeof(struct spile_probe_times), NULL, 0);
	return true;
}

static bool send_waits(int control, const struct metadata *metadata,
		       const struct stream_consumer *consumer, GError **error)
{
	for (uint32_t i = 0; i < metadata->wait_places.count; i++) {
		struct spile_waits waits = { .place = i };

		if (!control_read_waits(control, &waits, error))
			return false;
		if (waits.hits)
			stream_send(consumer, STREAM_WAITS, &waits, sizeof(waits), NULL, 0);
	}
	return true;
}

/* A probe that matched no process is explained here, where its file and the processes can be seen.
 * A run that never started or that failed has a better explanation already. */
static void send_losses(const struct live_source *live, bool ran_to_its_end,
			const struct stream_consumer *consumer)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct spile_probe_losses));

	for (struct spile_probe_losses losses = { 0 };
	     control_find_losses(live->module.control, &losses) &&
	     losses.probe < live->setup.job->metadata.probes.count;
	     losses.probe++) {
		if (!is_unmatched(losses.failure))
			g_array_append_val(all, losses);
		else if (ran_to_its_end)
			probed_files_explain(live->probed_files, &losses);
	}
	if (ran_to_its_end)
		probed_files_warn_of_changes(live->probed_files);
	stream_send(consumer, STREAM_LOSSES, all->data,
		    all->len * sizeof(struct spile_probe_losses), NULL, 0);
}

/* Every step is taken whatever has failed, and `error` gets the first failure. */
bool live_run(struct live_source *live, const struct stream_consumer *consumer, GError **error)
{
	const struct job *job = live->setup.job;
	const int control = live->module.control;
	const struct spile_status *status = rings_status(&live->module.rings);

	stream_send(consumer, STREAM_SCRIPT, g_bytes_get_data(job->metadata_section, NULL),
		    g_bytes_get_size(job->metadata_section), NULL, 0);
	run_facts_send(job->options, target_of(&live->setup), consumer);

	struct reader *reader =
		reader_start(&live->module, &job->metadata, live->symbolizer, consumer);
	int64_t microseconds = 0;
	bool ok = run_probes(live, reader, &microseconds, error);

	capture_writer_mark_stop(live->setup.capture);
	ok &= control_end(control, ok ? error : NULL);
	ok &= reader_finish(reader, ok ? error : NULL);
	run_facts_send_length(microseconds, consumer);

	struct stream_end end = { .cpu_losses = control_read_cpu_losses(control),
				  .unkept_stacks = control_count_unkept_stacks(control),
				  .has_started = status->has_fired[SPILE_START],
				  .has_failed = status->has_failed };

	ok &= control_read_totals(control, &end.totals, ok ? error : NULL);
	ok = ok && send_times(control, &job->metadata, consumer, error);
	ok = ok && send_waits(control, &job->metadata, consumer, error);
	send_losses(live, ok && end.has_started && !end.has_failed, consumer);
	stream_send(consumer, STREAM_END, &end, sizeof(end), NULL, 0);
	return ok;
}

void live_note_gaps(const struct live_source *live)
{
	narrowing_explain(&live->setup.narrowing, live->module.control, live->setup.job);
	symbolizer_note_unnamed(live->symbolizer);
}

bool live_check_triggers(const struct live_source *live, GError **error)
{
	const struct spile_status *status = rings_status(&live->module.rings);
	const struct trigger *triggers = live->setup.job->triggers;

	if (status->has_fired[SPILE_STOP])
		notice("stopped on %s", triggers[SPILE_STOP].spelling);
	return status->has_fired[SPILE_START] || triggers[SPILE_START].kind == SPILE_ON_NOW ||
	       fail(error, "the start, %s, never fired, so nothing was recorded",
		    triggers[SPILE_START].spelling);
}
