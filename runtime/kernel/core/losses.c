// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"

#include <linux/atomic.h>

static struct {
	atomic64_t misses[SPILE_MISS_CAUSES];
	int failure; /* the errno with which it could not be armed, or 0 */
} * losses; /* by probe */

int spile_losses_create(void)
{
	losses = spile_allocate_zeroed(spile_script.probe_count, sizeof(*losses));
	return losses ? 0 : -ENOMEM;
}

void spile_losses_destroy(void)
{
	kvfree(losses);
}

int spile_losses_find(struct spile_probe_losses *request)
{
	for (; request->probe < spile_script.probe_count; request->probe++) {
		bool found = losses[request->probe].failure;

		request->failure = losses[request->probe].failure;
		for (u32 cause = 0; cause < SPILE_MISS_CAUSES; cause++) {
			request->misses[cause] =
				atomic64_read(&losses[request->probe].misses[cause]);
			found |= request->misses[cause];
		}
		if (found)
			return 0;
	}
	return -ENOENT;
}

void spile_count_misses(const struct spile_probe *probe, enum spile_miss_cause cause, u64 count)
{
	atomic64_add(count, &losses[probe->number].misses[cause]);
}

void spile_note_trouble(const struct spile_probe *probe, enum spile_trouble trouble)
{
	cmpxchg(&losses[probe->number].failure, 0, trouble);
}

int spile_note_arming(const struct spile_probe *probe, int result)
{
	if (result)
		losses[probe->number].failure = -result;
	return probe->is_optional ? 0 : result;
}

int spile_note_other_build(const struct spile_probe *probe, struct spile_address address)
{
	const bool differs =
		address.anchor >= 0 && spile_script.anchors[address.anchor].is_other_build;

	spile_note_arming(probe, differs ? -ELIBBAD : 0);
	return differs ? -ELIBBAD : 0;
}
