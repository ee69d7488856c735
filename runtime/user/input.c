#include "runtime/user/input.h"

#include "lib/base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <termios.h>
#include <unistd.h>

struct input {
	int characters, lines; /* the procfs files of tapset/input.stp, or -1 */
	int stop_event;
	size_t longest_line;
	GThread *thread;
	struct termios terminal;
	bool changed_terminal;
};

static int open_probe(const struct loaded_module *module, const char *name)
{
	g_autofree char *path = g_build_filename("/proc/systemtap", module->name, name, NULL);

	return open(path, O_WRONLY | O_CLOEXEC);
}

static void send_line(const struct input *input, GString *line)
{
	if (input->lines >= 0 && line->len)
		descriptor_write_all(input->lines, line->str, MIN(line->len, input->longest_line));
	g_string_truncate(line, 0);
}

static void *forward(void *data)
{
	const struct input *input = data;
	struct pollfd events[] = { { STDIN_FILENO, POLLIN, 0 }, { input->stop_event, POLLIN, 0 } };
	g_autoptr(GString) line = g_string_new(NULL);
	char byte;

	while (TEMP_FAILURE_RETRY(poll(events, G_N_ELEMENTS(events), -1)) > 0 &&
	       !events[1].revents && TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) == 1) {
		if (input->characters >= 0)
			descriptor_write_all(input->characters, &byte, 1);
		if (line->len < input->longest_line)
			g_string_append_c(line, byte);
		if (byte == '\n')
			send_line(input, line);
	}
	send_line(input, line);
	return NULL;
}

/* A terminal would otherwise hold characters back until the end of the line. */
static void unbuffer_terminal(struct input *input)
{
	if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &input->terminal))
		return;

	struct termios changed = input->terminal;

	changed.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	changed.c_cc[VMIN] = 1;
	changed.c_cc[VTIME] = 0;
	input->changed_terminal = !tcsetattr(STDIN_FILENO, TCSANOW, &changed);
}

bool input_is_probed(const struct metadata *metadata)
{
	LIST_FOR_EACH(probe, metadata->probes)
		if (g_str_has_prefix(probe, "procfs(\"__stdin"))
			return true;
	return false;
}

struct input *input_start(const struct loaded_module *module, const struct metadata *metadata)
{
	const int characters = open_probe(module, "__stdin"),
		  lines = open_probe(module, "__stdin_lines");

	if (characters < 0 && lines < 0)
		return NULL;

	struct input *input = g_new(struct input, 1);

	*input = (struct input){ characters, lines, eventfd(0, EFD_CLOEXEC),
				 .longest_line = (size_t)metadata->string_room };
	if (characters >= 0)
		unbuffer_terminal(input);
	input->thread = g_thread_new("spile-run", forward, input);
	return input;
}

void input_finish(struct input *input)
{
	if (!input)
		return;
	eventfd_write(input->stop_event, 1);
	g_thread_join(input->thread);
	if (input->changed_terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &input->terminal);
	descriptor_close(&input->characters);
	descriptor_close(&input->lines);
	descriptor_close(&input->stop_event);
	g_free(input);
}
