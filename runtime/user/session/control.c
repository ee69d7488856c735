// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/control.h"

#include "lib/base/failure.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* `action` completes the message "cannot ...". */
static bool call(int control, unsigned long request, void *argument, const char *action,
		 GError **error)
{
	return !ioctl(control, request, argument) || fail_errno(error, "cannot %s", action);
}

bool control_prepare(int control, struct spile_prepare *request, GError **error)
{
	return call(control, SPILE_CONTROL_PREPARE, request,
		    "allocate the script's arrays and output buffers (-s sets the buffers' size)",
		    error);
}

bool control_set_global(int control, struct spile_set_global request, GError **error)
{
	return call(control, SPILE_CONTROL_SET_GLOBAL, &request, "set a global", error);
}

bool control_set_file(int control, struct spile_set_file request, GError **error)
{
	return call(control, SPILE_CONTROL_SET_FILE, &request, "hand a file to the module", error);
}

bool control_set_cgroup(int control, int folder)
{
	return !ioctl(control, SPILE_CONTROL_SET_CGROUP, (unsigned long)folder);
}

bool control_set_trigger(int control, struct spile_set_trigger request, GError **error)
{
	return call(control, SPILE_CONTROL_SET_TRIGGER, &request, "set a trigger", error);
}

bool control_arm(int control, GError **error)
{
	return call(control, SPILE_CONTROL_ARM, NULL, "arm the probes", error);
}

bool control_begin(int control, GError **error)
{
	return call(control, SPILE_CONTROL_BEGIN, NULL, "run the begin probes", error);
}

void control_fire(int control, enum spile_trigger_side side)
{
	ioctl(control, SPILE_CONTROL_FIRE, (unsigned long)side);
}

bool control_end(int control, GError **error)
{
	return call(control, SPILE_CONTROL_END, NULL, "end the run", error);
}

void control_wait(int control, uint64_t next_sequence)
{
	ioctl(control, SPILE_CONTROL_WAIT, next_sequence);
}

bool control_read_totals(int control, struct spile_totals *totals, GError **error)
{
	return call(control, SPILE_CONTROL_TOTALS, totals, "read the totals", error);
}

struct spile_cpu_losses control_read_cpu_losses(int control)
{
	struct spile_cpu_losses losses = { 0 };

	ioctl(control, SPILE_CONTROL_CPU_LOSSES, &losses);
	return losses;
}

bool control_read_times(int control, struct spile_probe_times *times, GError **error)
{
	return call(control, SPILE_CONTROL_TIMES, times, "read a probe's times", error);
}

bool control_read_waits(int control, struct spile_waits *waits, GError **error)
{
	return call(control, SPILE_CONTROL_WAITS, waits, "read the counts of waits", error);
}

bool control_find_losses(int control, struct spile_probe_losses *losses)
{
	return !ioctl(control, SPILE_CONTROL_LOSSES, losses);
}

bool control_read_narrowing_outcome(int control, struct spile_narrowing_outcome *outcome)
{
	return !ioctl(control, SPILE_CONTROL_NARROWING_OUTCOME, outcome);
}

uint64_t control_count_unkept_stacks(int control)
{
	uint64_t count = 0;

	return ioctl(control, SPILE_CONTROL_UNKEPT_STACKS, &count) ? 0 : count;
}

void control_rule_out_live_tables(int control)
{
	ioctl(control, SPILE_CONTROL_NO_LIVE_TABLES);
}

bool control_take_image(int control, struct spile_take_image *image)
{
	return !TEMP_FAILURE_RETRY(ioctl(control, SPILE_CONTROL_TAKE_IMAGE, image));
}

bool control_next_image(int control, struct spile_next_image *image)
{
	return !TEMP_FAILURE_RETRY(ioctl(control, SPILE_CONTROL_NEXT_IMAGE, image));
}

bool control_set_image(int control, uint32_t number, GBytes *table)
{
	const struct spile_set_image request = { number, g_bytes_get_size(table),
						 (uintptr_t)g_bytes_get_data(table, NULL) };

	return !ioctl(control, SPILE_CONTROL_SET_IMAGE, &request);
}

/* A module of an older format knows only whose process it was, or not even that. */
bool control_find_jit(int control, struct spile_jit *jit)
{
	return !ioctl(control, SPILE_CONTROL_JIT, jit) ||
	       (errno == ENOTTY && !ioctl(control, SPILE_CONTROL_JIT_OWNER, &jit->owner));
}

bool control_read_function_search(int control, struct spile_function_search *search)
{
	return !ioctl(control, SPILE_CONTROL_FUNCTION_SEARCH, search);
}

bool control_set_functions(int control, const struct spile_set_functions *request)
{
	return !ioctl(control, SPILE_CONTROL_SET_FUNCTIONS, request);
}

bool control_read_kernel_symbol(int control, struct spile_kernel_symbol *symbol)
{
	return !ioctl(control, SPILE_CONTROL_KERNEL_SYMBOL, symbol);
}

bool control_read_kept_text(int control, struct spile_kept_text *text)
{
	return !ioctl(control, SPILE_CONTROL_KEPT_TEXT, text);
}

/* The first call has room for no frame, and only learns how many there are. */
struct spile_frame *control_read_kept_stack(int control, int64_t id, uint32_t *count,
					    enum spile_stack_ending *ending)
{
	struct spile_kept_stack request = { .id = id };

	*count = 0;
	*ending = SPILE_STACK_TABLE_FULL;
	if (ioctl(control, SPILE_CONTROL_KEPT_STACK, &request))
		return NULL;

	g_autofree struct spile_frame *frames = g_new0(struct spile_frame, request.count);

	request.frames = (uintptr_t)frames;
	if (ioctl(control, SPILE_CONTROL_KEPT_STACK, &request))
		return NULL;
	*count = request.count;
	*ending = request.ending;
	return g_steal_pointer(&frames);
}
