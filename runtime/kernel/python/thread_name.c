// SPDX-License-Identifier: GPL-2.0-or-later
/* The name of a thread, from the dictionary by thread id that the `threading` module keeps. */
#include "arch_cpu.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/python/objects.h"

static u64 find_thread(struct python_process *process)
{
	for_each_interpreter(process, interpreter) {
		const u64 module = spile_python_module(process, interpreter, "threading");
		const u64 thread = spile_python_item_by_number(
			process, spile_python_attribute(process, module, "_active"),
			arch_pthread_self(process->c->task));

		if (thread)
			return thread;
	}
	return 0;
}

void spile_python_thread_name(struct spile_context *c, struct spile_string *result)
{
	struct spile_writer writer = string_open(c, result, 0);
	struct python_process process;

	if (spile_python_open_objects(c, &process))
		spile_python_write_string(
			&process, &writer,
			spile_python_attribute(&process, find_thread(&process), "_name"));
	string_close(result, &writer);
}
