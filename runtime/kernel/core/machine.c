/* Clocks and CPUs. None of these takes a lock or retries, so they are safe in any context. */
#include "runtime/kernel/script.h"

#include <linux/jiffies.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <linux/ktime.h>
#include <linux/timex.h>

int64_t spile_cpu(struct spile_context *c)
{
	return raw_smp_processor_id();
}

int64_t spile_online_cpus(struct spile_context *c)
{
	return num_online_cpus();
}

int64_t spile_real_time(struct spile_context *c)
{
	return ktime_get_real_fast_ns();
}

int64_t spile_monotonic_time(struct spile_context *c)
{
	return ktime_get_mono_fast_ns();
}

int64_t spile_local_clock(struct spile_context *c)
{
	return local_clock();
}

int64_t spile_cycles(struct spile_context *c)
{
	return get_cycles();
}

int64_t spile_jiffies(struct spile_context *c)
{
	return jiffies;
}

int64_t spile_jiffies_per_second(struct spile_context *c)
{
	return HZ;
}
