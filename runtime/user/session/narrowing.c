// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/narrowing.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/process/cgroups.h"
#include "runtime/user/process/containers.h"
#include "runtime/user/session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool narrowing_open(struct narrowing *narrowing, const struct run_options *options, GError **error)
{
	narrowing->folder = -1;
	if (!run_options_are_narrowed(options))
		return true;

	g_autofree char *folder = options->cgroup ? cgroup_find(options->cgroup, error) :
						    container_find(options->container, error);

	if (!folder) {
		g_prefix_error(error, "%s: ", options->cgroup ? "--cgroup" : "--container");
		return false;
	}
	if (options->verbosity)
		notice("narrowing the run to %s", folder);
	narrowing->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return narrowing->folder >= 0 || fail_errno(error, "cannot open %s", folder);
}

void narrowing_close(struct narrowing *narrowing)
{
	descriptor_close(&narrowing->folder);
}

bool narrowing_apply(const struct narrowing *narrowing, int control, GError **error)
{
	if (narrowing->folder < 0 || control_set_cgroup(control, narrowing->folder))
		return true;
	if (errno == ENOTTY)
		return fail(error, "the Spile that built this module could not narrow a run to a "
				   "cgroup: build the module again");
	return fail_errno(error, "cannot narrow the run to the cgroup");
}

void narrowing_explain(const struct narrowing *narrowing, int control, const struct job *job)
{
	struct spile_narrowing_outcome outcome;

	if (narrowing->folder < 0 || !control_read_narrowing_outcome(control, &outcome))
		return;

	g_autofree char *name = run_options_describe_narrowing(job->options);

	if (outcome.probe_in_interrupt && outcome.probe_in_interrupt <= job->metadata.probes.count)
		run_options_warn(job->options,
				 "hits in interrupts belong to no cgroup, so some of probe %s were "
				 "left out",
				 job->metadata.probes.items[outcome.probe_in_interrupt - 1]);
	if (outcome.had_hits_outside && !outcome.had_hits_inside)
		run_options_warn(job->options, "probes fired only outside %s", name);
	if (faccessat(narrowing->folder, "cgroup.procs", F_OK, 0))
		run_options_warn(job->options,
				 "%s went away during the run; if it was started again, the new "
				 "one was not traced",
				 name);
}
