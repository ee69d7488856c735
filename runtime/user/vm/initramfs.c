// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/initramfs.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/base/scratch.h"
#include "lib/base/spawn.h"
#include "lib/elf/elf_image.h"
#include "lib/distribution/distribution.h"
#include "lib/kernel/unpack.h"
#include "runtime/user/process/terminal.h"
#include "runtime/user/vm/protocol.h"
#include "runtime/user/vm/timed_reports.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool stage(const char *root, const char *name, GBytes *contents, GError **error)
{
	g_autofree char *path = g_build_filename(root, name, NULL);

	return contents && file_replace_bytes(path, contents, error) &&
	       (!chmod(path, 0755) || fail_errno(error, "cannot write %s", path));
}

static bool stage_programs(const char *root, const char *busybox_path, GError **error)
{
	g_autoptr(GBytes) busybox = file_read(busybox_path, NULL);
	g_autoptr(GBytes) interpreter = busybox ? elf_image_section(busybox, ".interp") : NULL;

	if (!busybox || interpreter) {
		g_autofree char *package = distribution_package(PACKAGE_BUSYBOX, NULL);

		return fail(error, "--vm needs a statically linked busybox: install %s", package);
	}

	g_autofree char *init_path = install_data_path("runtime/user/vm/init.sh");
	g_autoptr(GBytes) init = file_read(init_path, error);

	return stage(root, "init", init, error) && stage(root, "bin/busybox", busybox, error);
}

static bool stage_drivers(const char *root, const struct release *release, GError **error)
{
	static const char *const drivers[] = { "virtio_pci", "virtio_console", "9pnet_virtio",
					       "9p",	     "overlay",	       NULL };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	if (!release_find_modules(release, drivers, paths, error))
		return false;
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *name = g_strdup_printf("modules/%02u.ko", i);
		g_autoptr(GBytes) module = unpack_module(paths->pdata[i], error);

		if (!stage(root, name, module, error))
			return false;
	}
	return true;
}

static GBytes *make_request(const struct job *job, const char *agent, const char *folder,
			    bool folder_is_shared)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) environment =
		g_environ_setenv(terminal_pass_to_guest(g_get_environ()), "PWD", folder, TRUE);
	g_autoptr(GPtrArray) reports = g_ptr_array_new();
	struct run_options options = *job->options;

	options.in_guest = false;
	options.reports = reports;
	if (job->options->reports->len)
		g_ptr_array_add(reports, GUEST_PROFILE_PATH);
	options.file_megabytes = 0;
	if (options.output_path)
		options.output_path = GUEST_OUTPUT_PATH;
	options.keep_last = NULL;
	if (options.record_path || timed_reports_are_wanted(job))
		options.record_path = GUEST_CAPTURE_PATH;
	g_ptr_array_add(argv, g_strdup(agent));
	g_ptr_array_add(argv, g_strdup(GUEST_MODULE_PATH));
	run_options_to_argv(&options, argv);
	g_ptr_array_add(argv, NULL);

	g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
		"(^aay^aay^ayb)", argv->pdata, environment, folder, (gboolean)folder_is_shared));

	return g_variant_get_data_as_bytes(request);
}

/*
 * Records where a fetched kernel's modules are. init.sh links that into /lib/modules, for modprobe
 * and for a spile that runs in the guest.
 */
static bool stage_modules_folder(const char *root, const struct release *release, GError **error)
{
	g_autofree char *folder = *release->root ? realpath(release->modules_folder, NULL) : NULL;
	g_autoptr(GBytes) text = folder ? g_bytes_new(folder, strlen(folder)) : NULL;

	return !text || stage(root, "job/modules", text, error);
}

static bool stage_job(const char *root, const struct job *job, const char *folder,
		      bool folder_is_shared, GError **error)
{
	g_autofree char *agent = g_file_read_link("/proc/self/exe", error);

	if (!agent)
		return false;

	g_autoptr(GBytes) agent_name = g_bytes_new(agent, strlen(agent));
	g_autoptr(GBytes) request = make_request(job, agent, folder, folder_is_shared);

	return stage(root, "job/agent", agent_name, error) &&
	       stage(root, "job/request", request, error) &&
	       stage(root, "job/module.ko", job->image, error);
}

static GBytes *archive(const char *root, const char *busybox, GError **error)
{
	static const char pipeline[] =
		"\"$0\" find . ! -name archive | \"$0\" cpio -o -H newc -R 0:0 >archive";
	const char *const argv[] = { busybox, "sh", "-c", pipeline, busybox, NULL };
	g_autoptr(GString) output = g_string_new(NULL);
	g_autofree char *path = g_build_filename(root, "archive", NULL);

	if (spawn_and_wait(&(struct spawn){ .argv = argv, .folder = root }, output, error))
		return file_read(path, error);
	g_prefix_error(error, "cannot pack the guest's initramfs: %s", output->str);
	return NULL;
}

int initramfs_create(const struct job *job, const struct release *release, const char *folder,
		     bool folder_is_shared, GError **error)
{
	g_autofree char *busybox = g_find_program_in_path("busybox-static")  ?:
					   g_find_program_in_path("busybox") ?:
					   g_strdup("/bin/busybox");
	g_autofree char *root = scratch_create(error);
	g_autoptr(GBytes) packed = NULL;

	if (!root)
		return -1;
	if (stage_programs(root, busybox, error) && stage_drivers(root, release, error) &&
	    stage_modules_folder(root, release, error) &&
	    stage_job(root, job, folder, folder_is_shared, error))
		packed = archive(root, busybox, error);
	scratch_remove();
	return packed ? memory_file_create(packed, error) : -1;
}
