// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CPUs, their own clocks and random numbers. None of these takes a lock or waits for a writer, so
 * they are safe in any context.
 */
#include "arch_cpu.h"
#include "runtime/kernel/script.h"

#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

int64_t spile_cpu(struct spile_context *c)
{
	return raw_smp_processor_id();
}

int64_t spile_online_cpus(struct spile_context *c)
{
	return num_online_cpus();
}

int64_t spile_local_clock(struct spile_context *c)
{
	return local_clock();
}

int64_t spile_cycles(struct spile_context *c)
{
	return arch_cycles();
}

int64_t spile_jiffies(struct spile_context *c)
{
	return jiffies;
}

int64_t spile_jiffies_per_second(struct spile_context *c)
{
	return HZ;
}

int64_t spile_clock_of_cpu(struct spile_context *c, int64_t cpu)
{
	if ((u64)cpu < nr_cpu_ids && cpu_possible(cpu))
		return cpu_clock(cpu);
	spile_fail(c, "there is no CPU %lld", cpu);
	return 0;
}

/* This mixes a counter with the cycle count, since the kernel's own generators take locks. */
int64_t spile_random_below(struct spile_context *c, int64_t bound)
{
	static DEFINE_PER_CPU(u64, draws);
	const u64 bits = spile_mix(spile_mix(this_cpu_inc_return(draws), arch_cycles()), c->cpu);

	if (bound < 0) {
		spile_fail(c, "range too wide");
		spile_advise(c, "the bound of randint() cannot be %lld", bound);
	}
	return (unsigned __int128)bits * (u64)bound >> 64;
}
