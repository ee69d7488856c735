// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes file and process calls whose arguments the cases know. getppid() marks the start. */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	static char long_path[3000];
	const struct timespec moment = { 0, 1000 };
	const uint64_t signals = 1 << (SIGINT - 1) | 1 << (SIGUSR1 - 1);

	memset(long_path, 'x', sizeof(long_path) - 1);
	syscall(SYS_getppid);
	syscall(SYS_open, "/no/such/file", O_RDONLY, 0777);
	syscall(SYS_open, "/no/\"odd\"\n\303\251\377", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	syscall(SYS_open, 8, O_RDWR | O_SYNC | O_CLOEXEC, 0);
	syscall(SYS_open, long_path, O_RDONLY | O_NOFOLLOW, 0);
	syscall(SYS_openat, AT_FDCWD, "", O_RDONLY | O_DIRECTORY, 0);
	syscall(SYS_write, 99, "two\0parts\n", 10L);
	syscall(SYS_write, 99, long_path, 100L);
	syscall(SYS_pread64, -1, NULL, 1L, 1L << 40);
	syscall(SYS_lseek, 99, -5L, SEEK_END);
	syscall(SYS_access, "/no", R_OK | X_OK);
	syscall(SYS_mknodat, 99, "fifo", S_IFIFO | 0600, 0);
	syscall(SYS_unlinkat, AT_FDCWD, "/no", AT_REMOVEDIR);
	syscall(SYS_rename, "/no/a", "/no/b");
	syscall(SYS_chown, "/no", -1, 5);
	syscall(SYS_fcntl, 99, F_SETFD, 1L);
	syscall(SYS_mmap, 0x10000000L, 4096L, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0L);
	syscall(SYS_kill, 999999, SIGTERM);
	syscall(SYS_wait4, -1, NULL, WNOHANG, NULL);
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, NULL, sizeof(signals));
	syscall(SYS_nanosleep, &moment, NULL);
	syscall(SYS_getrlimit, RLIMIT_NOFILE, NULL);
	syscall(SYS_clone, 0x10000L | SIGCHLD, NULL, NULL, NULL, NULL);
	return 0;
}
