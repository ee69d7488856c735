// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/input.h"

#include "lib/base/files.h"
#include "runtime/user/process/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct input {
	int characters, lines, keys; /* the procfs files behind the probes, or -1 */
	int stop_event;
	size_t longest_line;
	GThread *thread;
};

static int open_probe(const char *module_name, const char *name)
{
	g_autofree char *path = g_build_filename("/proc/systemtap", module_name, name, NULL);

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
		if (input->keys >= 0)
			descriptor_write_all(input->keys, &byte, 1);
		if (line->len < input->longest_line)
			g_string_append_c(line, byte);
		if (byte == '\n')
			send_line(input, line);
	}
	send_line(input, line);
	return NULL;
}

static bool has_probe(const struct metadata *metadata, const char *start)
{
	LIST_FOR_EACH(probe, metadata->probes)
		if (g_str_has_prefix(probe, start))
			return true;
	return false;
}

static bool wants_keys(const struct job *job)
{
	return has_probe(&job->metadata, "procfs(\"__stdin_keys\")") &&
	       !job->options->output_path && terminal_has_keys();
}

static bool wants_each_byte(const struct job *job)
{
	return has_probe(&job->metadata, "procfs(\"__stdin\")") || wants_keys(job);
}

bool input_is_probed(const struct job *job)
{
	return wants_each_byte(job) || has_probe(&job->metadata, "procfs(\"__stdin_lines\")");
}

void input_prepare_terminal(const struct job *job)
{
	if (wants_each_byte(job))
		terminal_unbuffer();
}

struct input *input_start(const char *module_name, const struct job *job)
{
	if (!input_is_probed(job))
		return NULL;

	struct input *input = g_new(struct input, 1);

	*input = (struct input){ open_probe(module_name, "__stdin"),
				 open_probe(module_name, "__stdin_lines"),
				 wants_keys(job) ? open_probe(module_name, "__stdin_keys") : -1,
				 eventfd(0, EFD_CLOEXEC),
				 .longest_line = (size_t)job->metadata.string_room };
	input_prepare_terminal(job);
	input->thread = g_thread_new("spile-run", forward, input);
	return input;
}

void input_finish(struct input *input)
{
	if (!input)
		return;
	eventfd_write(input->stop_event, 1);
	g_thread_join(input->thread);
	terminal_restore();
	descriptor_close(&input->keys);
	descriptor_close(&input->characters);
	descriptor_close(&input->lines);
	descriptor_close(&input->stop_event);
	g_free(input);
}
