/* Interval timers. The parameters are the interval and its random spread, in nanoseconds. */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/memory.h"

#include <linux/prandom.h>
#include <linux/random.h>

/* However the spread falls, and however slow the handler, the CPU gets this long to itself. */
enum {
	SHORTEST_PAUSE = 20 * NSEC_PER_USEC
};

struct interval_timer {
	struct hrtimer timer;
	const struct spile_probe *probe;
	struct rnd_state random;
};

static struct interval_timer *timers;

static s64 next_interval(struct interval_timer *timer)
{
	const s64 interval = timer->probe->parameters[0], spread = timer->probe->parameters[1];
	u64 random;

	if (!spread)
		return interval;
	prandom_bytes_state(&timer->random, &random, sizeof(random));
	return max_t(s64, interval - spread + random % (2 * spread + 1), SHORTEST_PAUSE);
}

static enum hrtimer_restart expired(struct hrtimer *hrtimer)
{
	struct interval_timer *timer = container_of(hrtimer, struct interval_timer, timer);

	spile_run_atomic(timer->probe, NULL, NULL);
	hrtimer_forward(hrtimer, ktime_get() + SHORTEST_PAUSE, next_interval(timer));
	return HRTIMER_RESTART;
}

static int arm(const struct spile_probe_group *group)
{
	timers = spile_allocate_zeroed(group->count, sizeof(*timers));
	if (!timers)
		return -ENOMEM;
	for (u32 i = 0; i < group->count; i++) {
		timers[i].probe = &group->probes[i];
		prandom_seed_state(&timers[i].random, get_random_u64());
		compat_hrtimer_setup(&timers[i].timer, expired);
	}
	return 0;
}

static void start(const struct spile_probe_group *group, bool triggers)
{
	for (u32 i = 0; i < group->count; i++)
		if (group->probes[i].is_trigger == triggers)
			hrtimer_start(&timers[i].timer, next_interval(&timers[i]),
				      HRTIMER_MODE_REL_HARD);
}

static void disarm(const struct spile_probe_group *group)
{
	for (u32 i = 0; timers && i < group->count; i++)
		hrtimer_cancel(&timers[i].timer);
	kvfree(timers);
}

const struct spile_provider spile_timer_provider = { .arm = arm, .start = start, .disarm = disarm };
