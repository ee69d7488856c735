// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/loader.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/elf/elf_image.h"
#include "lib/kernel/module_image.h"
#include "lib/kernel/release.h"
#include "lib/kernel/running.h"
#include "runtime/user/session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum {
	REMOVAL_TRIES = 200,
	MICROSECONDS_BETWEEN_TRIES = 10000,
};

static bool remove_module(const char *name)
{
	return !syscall(SYS_delete_module, name, O_NONBLOCK) || errno == ENOENT;
}

/* A process that was held for an unwind table keeps the module in use until it next runs. */
static bool remove_when_free(const char *name)
{
	for (uint32_t tries = 1; !remove_module(name); tries++) {
		if (errno != EWOULDBLOCK || tries == REMOVAL_TRIES)
			return false;
		g_usleep(MICROSECONDS_BETWEEN_TRIES);
	}
	return true;
}

/* A spile-run that was killed leaves its module loaded, though with no probes and no buffers. */
static void remove_abandoned_modules(void)
{
	glob_t found;

	if (glob("/sys/module/*/parameters/" G_STRINGIFY(SPILE_RELEASED_PARAMETER), GLOB_NOSORT,
		 NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		g_autofree char *released = file_read_trimmed(found.gl_pathv[i]);
		g_auto(GStrv) parts = g_strsplit(found.gl_pathv[i], "/", -1);

		if (!g_strcmp0(released, "Y"))
			remove_module(parts[3]);
	}
	globfree(&found);
}

static bool insert(GBytes *image)
{
	return !syscall(SYS_init_module, g_bytes_get_data(image, NULL), g_bytes_get_size(image),
			"");
}

/* Under lockdown, an unknown key gives EPERM, as any other refusal does. */
static bool is_for_untrusted_key(int failure)
{
	return failure == EKEYREJECTED || failure == ENOKEY ||
	       (failure == EPERM && running_kernel_signature_rule());
}

static bool insert_under_free_name(struct loaded_module *module, const struct job *job,
				   GError **error)
{
	g_autofree char *name = g_strdup(job->module_name);
	bool inserted = insert(job->image);

	if (!inserted && errno == EEXIST) {
		if (module_image_is_signed(job->image))
			return fail(error,
				    "module %s is already running, and a signed module cannot "
				    "take another name",
				    name);
		g_free(name);
		name = g_strdup_printf("%.40s_%d", job->module_name, getpid());

		g_autoptr(GBytes) renamed = module_image_rename(job->image, name, error);

		if (!renamed)
			return false;
		inserted = insert(renamed);
	}
	if (!inserted && is_for_untrusted_key(errno))
		return fail(
			error,
			"the kernel does not trust the key that the module is signed with: enrol its certificate, as with mokutil --import");
	if (!inserted)
		return fail_errno(error,
				  "the kernel refused the module (dmesg may say why; --vm runs "
				  "it in a guest instead)");
	module->name = g_steal_pointer(&name);
	return true;
}

/* Returns 0 to leave the choice to the module. */
static uint32_t choose_ring_size(const struct job *job)
{
	uint32_t size = SPILE_SMALLEST_RING;

	if (job->options->ring_megabytes) {
		while (size < job->options->ring_megabytes << 20)
			size *= 2;
		return size;
	}
	if (job->metadata.version < SPILE_FORMAT_WITH_LATE_RINGS)
		return spile_usual_ring_size((uint64_t)get_nprocs_conf());
	return 0;
}

static bool map_rings(struct loaded_module *module, const struct job *job, pid_t target,
		      GError **error)
{
	struct spile_prepare prepare = { .ring_size = choose_ring_size(job), .target = target };
	const time_t now = time(NULL);
	struct tm local;

	if (localtime_r(&now, &local)) {
		prepare.seconds_east = (int32_t)local.tm_gmtoff;
		g_strlcpy(prepare.zone, local.tm_zone, sizeof(prepare.zone));
	}
	if (!control_prepare(module->control, &prepare, error))
		return false;
	return rings_map(&module->rings, module->control, &prepare, job->metadata.version) ||
	       fail(error, "cannot map the module's buffers: %s",
		    g_strerror(module->rings.mapping_error));
}

static bool set_globals(const struct loaded_module *module, const struct job *job, GError **error)
{
	LIST_FOR_EACH(setting, job->settings) {
		const struct spile_set_global request = {
			.index = setting.index,
			.length = setting.string ? (uint32_t)strlen(setting.string) : 0,
			.value = setting.string ? (uintptr_t)setting.string :
						  (uint64_t)setting.number,
		};

		if (!control_set_global(module->control, request, error))
			return false;
	}
	return true;
}

/* Whoever owns the folder may have put a FIFO there by now, or a link to a device. So the file is
 * opened for reading only through an O_PATH descriptor that has been checked. */
static int open_regular(const char *path, GError **error)
{
	auto_close int handle = open(path, O_PATH | O_CLOEXEC);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", handle);
	struct stat status;
	const bool exists = handle >= 0 && !fstat(handle, &status);

	if (exists && !S_ISREG(status.st_mode)) {
		fail(error, "%s, which the script probes, is not a regular file", path);
		return -1;
	}

	const int descriptor = exists ? open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;

	if (descriptor < 0)
		fail_errno(error, "cannot open %s, which the script probes", path);
	return descriptor;
}

/* `entry` is as SPILE_KEY_FILE has it. The descriptor whose build id is checked is the very one
 * that the module gets. */
static bool open_probed_file(const char *entry, GArray *descriptors, GError **error)
{
	const int length = (int)strcspn(entry, " ");
	const char *path = entry + length + !!entry[length];
	const int descriptor = open_regular(path, error);

	if (descriptor < 0)
		return false;
	g_array_append_val(descriptors, descriptor);

	g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(descriptor, FALSE, error);
	g_autoptr(GBytes) image = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
	g_autofree char *identity = image ? elf_image_identity(image) : NULL;

	if (identity && (strncmp(identity, entry, (size_t)length) != 0 || identity[length]))
		return fail(
			error,
			"%s has changed since the module was built: its build id is %s, not %.*s; build the module again",
			path, identity, length, entry);
	return identity;
}

/* This comes before the module is loaded, since reading a user's file can stall. */
static GArray *open_probed_files(const struct job *job, GError **error)
{
	g_autoptr(GArray) descriptors = g_array_new(FALSE, FALSE, sizeof(int));

	g_array_set_clear_func(descriptors, (GDestroyNotify)descriptor_close);
	LIST_FOR_EACH(entry, job->metadata.files)
		if (!open_probed_file(entry, descriptors, error))
			return NULL;
	return g_steal_pointer(&descriptors);
}

static bool set_files(const struct loaded_module *module, const GArray *descriptors, GError **error)
{
	for (uint32_t i = 0; i < descriptors->len; i++)
		if (!control_set_file(
			    module->control,
			    (struct spile_set_file){ i, g_array_index(descriptors, int, i) },
			    error))
			return false;
	return true;
}

static bool check_kernel_build(const char *wanted, GError **error)
{
	g_autofree char *running = notes_file_build_id("/sys/kernel/notes");

	return !g_strcmp0(running, wanted) ||
	       fail(error,
		    "the module was built for the kernel with build id %s, but that of the running one is %s: if the kernel "
		    "was upgraded, reboot; otherwise build the module again",
		    wanted, running ?: "not in /sys/kernel/notes");
}

static bool check_kernel(const struct job *job, GError **error)
{
	g_autoptr(release_owner) running = release_find(NULL, NULL);

	if (strcmp(running->name, job->metadata.release) != 0)
		return fail(error,
			    "the module was built for kernel %s, but %s is running: build it "
			    "for this one, or use --vm to run it in a guest",
			    job->metadata.release, running->name);
	if (job->metadata.kernel_build && !check_kernel_build(job->metadata.kernel_build, error))
		return false;
	return running_kernel_accepts_module(module_image_is_signed(job->image), error);
}

/* The module counts the memory that it takes, but cannot count its own, which holds the script's
 * scalar globals. The kernel also keeps a copy of the file while it loads it. */
static bool check_memory(GBytes *image, GError **error)
{
	static const char key[] = "MemAvailable:";
	g_autofree char *figures = file_read_trimmed("/proc/meminfo");
	const char *line = figures ? strstr(figures, key) : NULL;
	const uint64_t available =
		line ? g_ascii_strtoull(line + strlen(key), NULL, 10) << 10 : UINT64_MAX;
	const uint64_t size = elf_image_loaded_size(image) + g_bytes_get_size(image);

	return size <= available / 2 ||
	       fail(error,
		    "the module would take %" PRIu64
		    " MB, which is over half of the available memory: use fewer global strings, or lower MAXSTRINGLEN",
		    size >> 20);
}

bool module_load(struct loaded_module *module, const struct job *job, pid_t target, GError **error)
{
	*module = (struct loaded_module){ .control = -1 };

	g_autoptr(GArray) probed_files =
		check_kernel(job, error) && check_memory(job->image, error) ?
			open_probed_files(job, error) :
			NULL;

	if (!probed_files)
		return false;
	remove_abandoned_modules();
	if (!insert_under_free_name(module, job, error))
		return false;

	g_autofree char *path = g_strconcat("/proc/" SPILE_CONTROL_PREFIX, module->name, NULL);

	module->control = open(path, O_RDWR | O_CLOEXEC);
	if (module->control < 0)
		return fail_errno(error, "cannot open %s", path);
	return map_rings(module, job, target, error) && set_globals(module, job, error) &&
	       set_files(module, probed_files, error);
}

void module_unload(struct loaded_module *module)
{
	rings_unmap(&module->rings);
	descriptor_close(&module->control);
	if (module->name && !remove_when_free(module->name))
		notice("cannot remove module %s: %s", module->name, g_strerror(errno));
	g_clear_pointer(&module->name, g_free);
}
