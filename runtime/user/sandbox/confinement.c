// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/sandbox/confinement.h"

#include "lib/arch/arch.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/sandbox/sandbox.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/keyctl.h>
#include <linux/mount.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No account or container is given an id from here on. Each helper adds its process id. */
#define FIRST_UNOWNED_ID 0xff000000U
#define READING_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

enum {
	SIGNAL_STACK_SIZE = 64 << 10,
	LARGEST_COUNTED_FILE_GB = 16,
};

static int own_descriptors = -1; /* /proc/self/fd */
static int crash_channel = -1;
static bool can_open_paths;

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW_IF(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(SECCOMP_RET_ALLOW)
#define REFUSE_UNLESS(value) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), RETURN(SECCOMP_RET_ERRNO | EPERM)

/* Helpers inherit the filter from the spawner, so it allows the spawner's calls too. A helper that
 * has no capability and may have no child gains nothing by those. */
static void install_filter(void)
{
	/* clang-format off */
	struct sock_filter rules[] = {
		LOAD(arch), REFUSE_UNLESS(arch_host()->audit_arch), LOAD(nr),
		/* Reading and answering. */
		ALLOW_IF(SYS_read), ALLOW_IF(SYS_pread64), ALLOW_IF(SYS_lseek), ALLOW_IF(SYS_fstat),
		ALLOW_IF(SYS_newfstatat), ALLOW_IF(SYS_readlinkat), ALLOW_IF(SYS_fcntl),
		ALLOW_IF(SYS_close), ALLOW_IF(SYS_sendfile), ALLOW_IF(SYS_sendto),
		ALLOW_IF(SYS_sendmsg), ALLOW_IF(SYS_recvmsg),
		/* The C library's needs. */
		ALLOW_IF(SYS_brk), ALLOW_IF(SYS_mmap), ALLOW_IF(SYS_mremap), ALLOW_IF(SYS_munmap),
		ALLOW_IF(SYS_mprotect), ALLOW_IF(SYS_madvise), ALLOW_IF(SYS_futex),
		ALLOW_IF(SYS_getrandom), ALLOW_IF(SYS_sysinfo), ALLOW_IF(SYS_clock_gettime),
		ALLOW_IF(SYS_rt_sigprocmask), ALLOW_IF(SYS_rt_sigreturn), ALLOW_IF(SYS_getpid),
		ALLOW_IF(SYS_set_robust_list), ALLOW_IF(SYS_restart_syscall), ALLOW_IF(SYS_exit_group),
		/* Spawning, and giving up root. */
		ALLOW_IF(SYS_clone), ALLOW_IF(SYS_pidfd_open),
		ALLOW_IF(SYS_wait4), ALLOW_IF(SYS_prctl), ALLOW_IF(SYS_prlimit64), ALLOW_IF(SYS_capset),
		ALLOW_IF(SYS_setgroups), ALLOW_IF(SYS_setresgid), ALLOW_IF(SYS_setresuid),
		ALLOW_IF(SYS_setfsuid), ALLOW_IF(SYS_open_tree), ALLOW_IF(SYS_fchdir),
		ALLOW_IF(SYS_chroot),
		/* A datagram socket could send to any other that has a name. */
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 0, 4),
		LOAD(args[1]), ALLOW_IF(SOCK_STREAM), RETURN(SECCOMP_RET_ERRNO | EPERM),
		REFUSE_UNLESS(SYS_openat), LOAD(args[2]),
		ALLOW_IF(READING_FLAGS), ALLOW_IF(O_PATH), ALLOW_IF(O_PATH | O_NOFOLLOW),
		RETURN(SECCOMP_RET_ERRNO | EPERM),
	};
	/* clang-format on */

	/* A kernel that was built without seccomp leaves the other limits. */
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ G_N_ELEMENTS(rules), rules });
}

static void report_crash(int number)
{
	const char *cause = number == SIGBUS ? "it was cut short while it was being read" :
			    errno == ENOMEM  ? "reading it took too much memory" :
					       "it is damaged, and crashed the helper that read it";

	channel_send(crash_channel, MESSAGE_OF_FAILURE, cause, strlen(cause), NO_DESCRIPTORS);
	_exit(1);
}

/* libdw exits when it has no memory. */
static void report_exit(void)
{
	report_crash(0);
}

/* The handler has its own stack, since a crafted name can make the demangler overflow the usual
 * one. */
static void catch_crashes(void)
{
	static const int numbers[] = { SIGBUS, SIGSEGV, SIGABRT, SIGTRAP, SIGFPE, SIGILL };
	const struct sigaction action = { .sa_handler = report_crash, .sa_flags = SA_ONSTACK };
	sigset_t caught;

	sigaltstack(
		&(stack_t){ .ss_sp = g_malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE },
		NULL);
	sigemptyset(&caught);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		sigaction(numbers[i], &action, NULL);
		sigaddset(&caught, numbers[i]);
	}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
	atexit(report_exit);
}

void confinement_forget_secrets(void)
{
	for (char **entry = environ; entry && *entry; entry++)
		explicit_bzero(*entry, strlen(*entry));
	clearenv();
	syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
}

void confinement_prepare(void)
{
	confinement_forget_secrets();
	prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP | SECBIT_NOROOT);
	catch_crashes();
	install_filter();
}

static bool keep_only_capabilities(uint32_t mask)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { { mask, mask, 0 } };

	return !syscall(SYS_capset, &header, sets);
}

static bool take_ids(const struct confinement *confinement)
{
	const struct spile_credentials *theirs = &confinement->credentials;
	const uid_t uid =
		confinement->takes_all_ids ? theirs->uid : FIRST_UNOWNED_ID + (uid_t)getpid();

	if (setgroups(MIN(theirs->group_count, SPILE_MOST_GROUPS), theirs->groups) ||
	    setresgid(theirs->gid, theirs->gid, theirs->gid) || setresuid(uid, uid, uid))
		return false;
	setfsuid(theirs->uid);
	return (uid_t)setfsuid(theirs->uid) == theirs->uid;
}

static bool limit(int resource, rlim_t most)
{
	struct rlimit now;

	if (getrlimit(resource, &now))
		return false;
	most = MIN(most, now.rlim_max);
	return !setrlimit(resource, &(struct rlimit){ most, most });
}

/* spile-run kills a helper at the memory limit, and RLIMIT_DATA bounds it while spile-run is not
 * looking. libelf maps files as writable, so they count towards that, and libelf reads what it
 * cannot map piece by piece. */
static bool limit_resources(int mapped)
{
	struct stat status = { 0 };

	if (mapped >= 0)
		fstat(mapped, &status);
	return limit(RLIMIT_DATA,
		     2 * sandbox_memory_limit() +
			     MIN((rlim_t)status.st_size, (rlim_t)LARGEST_COUNTED_FILE_GB << 30)) &&
	       limit(RLIMIT_NPROC, 0) && limit(RLIMIT_CORE, 0);
}

static int reopen(int descriptor)
{
	char name[sizeof("-2147483648")];

	snprintf(name, sizeof(name), "%d", descriptor);
	return openat(own_descriptors, name, READING_FLAGS);
}

/* A helper reopens descriptors through /proc/self/fd. For a helper in another root folder, that
 * folder is cloned as a mount of its own, from which ".." leads nowhere. */
bool confinement_enter(const struct confinement *confinement, int channel, int root, int *mapped,
		       GError **error)
{
	const uint32_t reading = 1U << CAP_DAC_READ_SEARCH;
	auto_close int handle = *mapped;

	crash_channel = channel;
	own_descriptors = root >= 0 ? (int)syscall(SYS_open_tree, AT_FDCWD, "/proc/self/fd",
						   OPEN_TREE_CLONE) :
				      open("/proc/self/fd", O_PATH);

	const bool has_ids =
		take_ids(confinement) && keep_only_capabilities(reading | 1U << CAP_SYS_CHROOT);

	if (own_descriptors < 0 || (!has_ids && !confinement->is_for_own_user))
		return fail_errno(error, "its helper cannot take on the rights of its process");

	/* The change of ids has reset both of these settings. */
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (handle >= 0) {
		*mapped = reopen(handle);
		if (*mapped < 0)
			return fail_errno(error, "it cannot be opened");
	}
	can_open_paths =
		confinement->has_root_folder && (root < 0 || (!fchdir(root) && !chroot(".")));
	return (limit_resources(*mapped) &&
		keep_only_capabilities(
			has_ids && confinement->credentials.reads_anything ? reading : 0)) ||
	       fail_errno(error, "its helper cannot give up its privileges");
}

bool confinement_become_user(uint32_t uid, uint32_t gid, int root, GError **error)
{
	if (fchdir(root) || chroot(".") || setgroups(0, NULL) || setresgid(gid, gid, gid) ||
	    setresuid(uid, uid, uid) || !keep_only_capabilities(0))
		return fail_errno(error, "its helper cannot take on the rights of its process");
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return true;
}

int confinement_open(const char *path, int flags)
{
	auto_close int handle = can_open_paths ? open(path, O_PATH | flags) : -1;
	struct stat status;

	if (!can_open_paths)
		errno = ENOENT;
	if (handle < 0 || fstat(handle, &status))
		return -1;
	if (S_ISREG(status.st_mode))
		return reopen(handle);
	errno = ENXIO;
	return -1;
}

char *confinement_path_of(int descriptor)
{
	g_autofree char *name = g_strdup_printf("%d", descriptor);
	char path[PATH_MAX];
	const ssize_t length = readlinkat(own_descriptors, name, path, sizeof(path));

	return length > 0 ? g_strndup(path, (size_t)length) : NULL;
}
