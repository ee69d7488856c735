// SPDX-License-Identifier: GPL-2.0-or-later
/* Fails to execute in several odd ways, forks, returns from a signal, and then uses execveat. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void ignore(int number)
{
	(void)number;
}

int main(void)
{
	static char long_word[2000];
	const char *const words[] = {
		"zero", "plain-1.txt", "", "a b", "$x", "tab\t", "q\"", NULL
	};
	const char *const unreadable[] = { "zero", (const char *)16, "after", NULL };
	const char *const long_line[] = { "zero", long_word, NULL };
	const char *const environment[] = { "SECRET=hunter2", NULL };

	memset(long_word, 'w', sizeof(long_word) - 1);
	syscall(SYS_execve, "/no/such program", words, environment);
	syscall(SYS_execve, "/no", unreadable, NULL);
	syscall(SYS_execve, 8L, 24L, NULL);
	syscall(SYS_execve, "/no", long_line, NULL);
	if (!syscall(SYS_fork))
		_exit(0);
	wait(NULL);
	signal(SIGUSR1, ignore);
	raise(SIGUSR1);
	syscall(SYS_execveat, AT_FDCWD, "/bin/true", words, environment, 0);
	return 1;
}
