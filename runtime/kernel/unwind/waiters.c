// SPDX-License-Identifier: GPL-2.0-or-later
/* A process that has mapped a new file waits on its way back to user space. */
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/atomic_memory.h"

#include <linux/sched/signal.h>
#include <linux/wait.h>

enum {
	LONGEST_HOLD = 5 * HZ
};

struct hold {
	struct deferred deferred;
	u32 image;
};

static DECLARE_WAIT_QUEUE_HEAD(queue);
static DECLARE_BITMAP(is_released, SPILE_MOST_IMAGES); /* described, or waited for in vain */
static u32 taken_count; /* spile-run takes images in the order of their numbers */
static bool has_ended;
static bool is_stalled; /* spile-run took no image in time, so there are no holds until it does */

static bool may_go(u32 image)
{
	return test_bit(image, is_released) || READ_ONCE(has_ended) || READ_ONCE(is_stalled);
}

/* A file that is slow to read must not end the holds for other files. */
static void give_up(u32 image)
{
	if (image >= READ_ONCE(taken_count))
		WRITE_ONCE(is_stalled, true);
	spile_holds_release(image);
}

static void wait_for_image(struct deferred *deferred)
{
	struct hold *hold = container_of(deferred, struct hold, deferred);

	if (!(current->flags & PF_EXITING) &&
	    !wait_event_killable_timeout(queue, may_go(hold->image), LONGEST_HOLD))
		give_up(hold->image);
	spile_reserve_give(hold);
}

void spile_hold_for(const struct image_slot *image)
{
	struct hold *hold;

	if (may_go(image->number) || current->tgid == spile_tracer_pid(NULL))
		return;
	hold = spile_reserve_take(sizeof(*hold));
	if (!hold)
		return;
	*hold = (struct hold){ .deferred.run = wait_for_image, .image = image->number };
	if (!spile_defer(&hold->deferred))
		spile_reserve_give(hold);
}

void spile_holds_note_taken(u32 number)
{
	WRITE_ONCE(taken_count, number + 1);
	WRITE_ONCE(is_stalled, false);
}

void spile_holds_release(u32 number)
{
	set_bit(number, is_released);
	wake_up_all(&queue);
}

void spile_holds_end(void)
{
	WRITE_ONCE(has_ended, true);
	wake_up_all(&queue);
}
