// SPDX-License-Identifier: GPL-2.0-or-later
/* The tapset's functions that act on the machine, which are not safe at every probe. */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/script.h"

#include <linux/delay.h>
#include <linux/kernel.h>
#include <linux/sched/signal.h>

enum {
	MOST_TURNS_PER_MICROSECOND = 16
};

void spile_delay_microseconds(struct spile_context *c, int64_t count)
{
	const u64 start = ktime_get_mono_fast_ns();

	/*
	 * udelay() can be far too quick in a virtual machine, so the clock decides. The clock can
	 * stand still, so the turns are bounded too.
	 */
	for (s64 turns = 0; turns / MOST_TURNS_PER_MICROSECOND < count &&
			    (ktime_get_mono_fast_ns() - start) / NSEC_PER_USEC < count;
	     turns++)
		udelay(1);
}

void spile_delay_milliseconds(struct spile_context *c, int64_t count)
{
	spile_delay_microseconds(c, count * USEC_PER_MSEC);
}

static void signal_later(u64 signal)
{
	send_sig(signal, current, 0);
}

void spile_signal_self(struct spile_context *c, int64_t signal)
{
	int result;

	/* Signal 0 means no signal, as for kill(2), but send_sig() would make signal 64 of it. */
	if (!signal)
		return;
	if (!valid_signal(signal))
		result = -EINVAL;
	else if (COMPAT_SPINLOCKS_SLEEP && c->probe->context != SPILE_IN_SLEEPABLE)
		result = spile_defer_call(signal_later, signal) ? 0 : -EAGAIN;
	else
		result = send_sig(signal, current, 0);
	if (result)
		spile_fail(c, "raise/send_sig error %d", result);
}

void spile_log_to_kernel(struct spile_context *c, int64_t level, const struct spile_string *text)
{
	printk(KERN_SOH "%c%s\n", (char)('0' + clamp_t(s64, level, 0, LOGLEVEL_DEBUG)), text->text);
}

void spile_log_stack(struct spile_context *c)
{
	dump_stack();
}

void spile_panic(struct spile_context *c, const struct spile_string *text)
{
	panic("%s", text->text);
}

void spile_log_to_ftrace(struct spile_context *c, const struct spile_string *text)
{
	compat_trace_puts(text->text, text->length);
}
