// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/qemu.h"

#include "lib/arch/arch.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"
#include "lib/distribution/distribution.h"
#include "runtime/user/vm/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHARE_OPTIONS "security_model=none,multidevs=remap"

/* An oops or a warning becomes a panic, and a panic ends QEMU. */
#define KERNEL_ARGUMENTS "loglevel=5 panic=-1 oops=panic panic_on_warn=1"

/* With a thread for each CPU, QEMU 7.2 hangs for good after some hundred static-key flips. */
#define EMULATION "-accel tcg,thread=single"

/* /dev/kvm can exist on a machine that cannot use it. */
static bool kvm_is_usable(const struct arch *arch)
{
	g_autofree char *cpus = file_read_trimmed("/proc/cpuinfo");
	bool has_flag = !*arch->qemu.kvm_flags;

	for (const char *const *flag = arch->qemu.kvm_flags; cpus && *flag; flag++)
		has_flag |= strstr(cpus, *flag) != NULL;
	return arch->is_host && has_flag && !access("/dev/kvm", R_OK | W_OK);
}

static void add_words(GPtrArray *argv, const char *words)
{
	g_auto(GStrv) split = g_strsplit(words, " ", -1);

	for (char **word = split; *word; word++)
		g_ptr_array_add(argv, g_strdup(*word));
}

static void add_option(GPtrArray *argv, const char *option, char *value)
{
	g_ptr_array_add(argv, g_strdup(option));
	g_ptr_array_add(argv, value);
}

static GPtrArray *make_arguments(const struct release *release, int initramfs, int channel,
				 const char *shared_folder)
{
	GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
	const struct arch_qemu *target = &release->arch->qemu;
	const bool uses_kvm = kvm_is_usable(release->arch);

	add_words(argv, target->program);
	add_words(argv, target->machine_options);
	add_words(argv, "-nodefaults -no-user-config -display none -nic none");
	add_words(argv, "-no-reboot -m 2048 -smp 2");
	add_words(argv, uses_kvm ? "-accel kvm" : EMULATION);
	add_option(argv, "-cpu", g_strdup(uses_kvm ? "host" : target->emulated_cpu));
	add_option(argv, "-kernel", g_strdup(release->image));
	add_option(argv, "-initrd", g_strdup_printf("/proc/self/fd/%d", initramfs));
	add_option(argv, "-append",
		   g_strdup_printf("console=%s " KERNEL_ARGUMENTS, target->console));
	add_words(argv, "-chardev stdio,id=console,signal=off -serial chardev:console");
	add_option(argv, "-chardev", g_strdup_printf("socket,id=agent,fd=%d", channel));
	add_words(argv,
		  "-device virtio-serial-pci,max_ports=2 -device virtserialport,chardev=agent");
	add_words(argv, "-virtfs local,path=/,mount_tag=root,readonly=on," SHARE_OPTIONS);
	if (shared_folder) {
		g_autoptr(GString) path = g_string_new(shared_folder);

		g_string_replace(path, ",", ",,", 0);
		add_option(argv, "-virtfs",
			   g_strdup_printf("local,path=%s,mount_tag=" GUEST_WORK_TAG
					   "," SHARE_OPTIONS,
					   path->str));
	}
	g_ptr_array_add(argv, NULL);
	return argv;
}

struct child_setup {
	pid_t parent;
	int channel;
};

/*
 * QEMU gets a session of its own, so that Ctrl-C reaches the script and does not end the machine.
 */
static void prepare_child(void *data)
{
	const struct child_setup *setup = data;

	spawn_reset_signals();
	setsid();
	fcntl(setup->channel, F_SETFD, 0);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != setup->parent)
		_exit(1);
}

bool qemu_start(struct qemu *qemu, const struct release *release, int initramfs,
		const char *shared_folder, GError **error)
{
	g_autofree char *program = g_find_program_in_path(release->arch->qemu.program);
	int channel[2], console[2];

	*qemu = (struct qemu){ .channel = -1, .console = -1 };
	if (!program) {
		g_autofree char *package = distribution_qemu_package(release->arch);

		return fail(error, "--vm needs %s: install %s", release->arch->qemu.program,
			    package);
	}
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) ||
	    pipe2(console, O_CLOEXEC))
		return fail_errno(error, "cannot start QEMU");
	qemu->channel = channel[0];
	qemu->console = console[0];

	auto_close int far_channel = channel[1];
	auto_close int far_console = console[1];
	struct child_setup setup = { getpid(), far_channel };
	g_autoptr(GPtrArray) argv = make_arguments(release, initramfs, far_channel, shared_folder);

	return g_spawn_async_with_fds(
		NULL, (char **)argv->pdata, NULL,
		G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
		prepare_child, &setup, &qemu->pid, -1, far_console, far_console, error);
}

void qemu_stop(struct qemu *qemu)
{
	if (qemu->pid > 0) {
		kill(qemu->pid, SIGKILL);
		waitpid(qemu->pid, NULL, 0);
	}
	descriptor_close(&qemu->channel);
	descriptor_close(&qemu->console);
}
