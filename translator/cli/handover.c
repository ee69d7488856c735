// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/handover.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/kernel/release.h"
#include "lib/kernel/running.h"

#include <unistd.h>

bool handover_check(const struct compilation *compilation, GError **error)
{
	if (compilation->options->run.in_guest)
		return release_require_bootable(compilation->release, error);
	if (!compilation->release->running)
		return fail(
			error,
			"kernel %s is not the one that is running: use -p4 to only build for it, "
			"or --vm to run it in a guest",
			compilation->release->name);
	/* The build signs the module if the kernel wants that. */
	return running_kernel_accepts_module(true, error);
}

/* The module travels in memory, so that nothing is left to clean up after the run. */
bool handover(const struct compilation *compilation, GBytes *module, GError **error)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	auto_close int descriptor = memory_file_create(module, error);

	if (descriptor < 0)
		return false;
	g_ptr_array_add(argv, install_program_path("spile-run"));
	g_ptr_array_add(argv, g_strdup_printf("--module-fd=%d", descriptor));
	run_options_to_argv(&compilation->options->run, argv);
	g_ptr_array_add(argv, NULL);
	execv(argv->pdata[0], (char **)argv->pdata);
	return fail_errno(error, "cannot run %s", (char *)argv->pdata[0]);
}
