// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/command.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

enum {
	STATUS_CANNOT_EXECUTE = 126
};

/* As in SystemTap, a shell is used only if the command needs one, so that target() is usually the
 * command itself.
 */
static bool split_words(struct arena *arena, const char *text, string_list *argv, GError **error)
{
	wordexp_t words;
	const int result = wordexp(text, &words, WRDE_NOCMD);
	const bool needs_shell = result || (words.we_wordc && strchr(words.we_wordv[0], '='));

	if (result == WRDE_SYNTAX)
		return fail(error, "the -c command has an unmatched quote or bracket: %s", text);
	if (needs_shell) {
		LIST_APPEND(arena, *argv, "/bin/sh");
		LIST_APPEND(arena, *argv, "-c");
		LIST_APPEND(arena, *argv, text);
	}
	for (size_t i = 0; !needs_shell && i < words.we_wordc; i++)
		LIST_APPEND(arena, *argv, arena_strdup(arena, words.we_wordv[i]));
	if (!result)
		wordfree(&words);
	return true;
}

struct command_line *command_line_resolve(struct arena *arena, const struct run_options *options,
					  GError **error)
{
	struct command_line *line = ARENA_NEW(arena, struct command_line);

	if (options->command_line && !split_words(arena, options->command_line, &line->argv, error))
		return NULL;
	for (char **word = options->command_argv; word && *word; word++)
		LIST_APPEND(arena, line->argv, *word);
	LIST_APPEND(arena, line->argv, NULL);

	const char *name = line->argv.items[0] ?: "";
	g_autofree char *found = g_find_program_in_path(name);

	if (!found) {
		fail(error, "cannot run '%s': %s", name,
		     strchr(name, '/') && !access(name, F_OK) ? "it is not an executable file" :
								"command not found");
		return NULL;
	}
	line->program = strchr(name, '/') ? name : arena_strdup(arena, found);
	return line;
}

static G_NORETURN void wait_and_execute(int gate, const struct command_line *line)
{
	char go;

	spawn_reset_signals();
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(0);
	/* Unlike execv(), this gives a script that has no "#!" line to the shell. */
	execvp(line->program, (char *const *)line->argv.items);
	notice("cannot run %s: %s", line->program, g_strerror(errno));
	_exit(STATUS_CANNOT_EXECUTE);
}

bool command_start_held(struct command *command, const struct command_line *line, GError **error)
{
	int gate[2];

	if (pipe2(gate, O_CLOEXEC))
		return fail_errno(error, "cannot start %s", line->program);

	auto_close int waiting_end = gate[0];

	command->gate = gate[1];
	command->pid = fork();
	if (!command->pid) {
		close(command->gate);
		wait_and_execute(waiting_end, line);
	}
	if (command->pid > 0)
		command->exit_event = (int)syscall(SYS_pidfd_open, command->pid, 0);
	return command->exit_event >= 0 || fail_errno(error, "cannot start %s", line->program);
}

void command_release(struct command *command)
{
	if (command->gate >= 0)
		descriptor_write_all(command->gate, "", 1);
	descriptor_close(&command->gate);
}

int command_finish(struct command *command)
{
	int status = 0;

	if (command->pid > 0 && !waitpid(command->pid, &status, WNOHANG))
		kill(command->pid, SIGTERM);
	descriptor_close(&command->gate);
	descriptor_close(&command->exit_event);
	command->pid = 0;
	return status;
}

void command_warn_of_failure(int status)
{
	if (WIFSIGNALED(status))
		fprintf(stderr, "WARNING: Child process exited with signal %d (%s)\n",
			WTERMSIG(status), strsignal(WTERMSIG(status)));
	else
		fprintf(stderr, "WARNING: Child process exited with status %d\n",
			WEXITSTATUS(status));
}
