// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes a task that has mapped a new image wait, on its way back to user space, until spile-run has
 * supplied the image's unwind table. Otherwise the first stacks of every new program would be cut
 * short. The wait is killable, and lasts at most LONGEST_WAIT.
 */
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/holds.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/atomic_memory.h"

#include <linux/sched/signal.h>
#include <linux/wait.h>

enum {
	LONGEST_WAIT = 5 * HZ
};

struct waiter {
	struct deferred deferred;
	u32 image;
};

static DECLARE_WAIT_QUEUE_HEAD(queue);
static DECLARE_BITMAP(is_released, SPILE_MOST_IMAGES); /* its table came, or timed out */
static u32 taken_count; /* spile-run takes images in the order of their numbers */
static bool has_ended;
static bool is_stalled; /* spile-run took no image in time, so no task waits until it takes one. */

static bool may_continue(u32 image)
{
	return test_bit(image, is_released) || READ_ONCE(has_ended) || READ_ONCE(is_stalled);
}

/*
 * A timeout for a file that spile-run has taken means only that this file is slow to read. One for
 * a file that it has not taken means that spile-run itself is stuck.
 */
static void give_up(u32 image)
{
	if (image >= READ_ONCE(taken_count))
		WRITE_ONCE(is_stalled, true);
	spile_waiters_release(image);
}

static void wait_for_image(struct deferred *deferred)
{
	struct waiter *waiter = container_of(deferred, struct waiter, deferred);

	if (!(current->flags & PF_EXITING) && !may_continue(waiter->image)) {
		struct hold *hold = spile_hold_begin();

		if (!wait_event_killable_timeout(queue, may_continue(waiter->image), LONGEST_WAIT))
			give_up(waiter->image);
		spile_hold_end(hold);
	}
	spile_atomic_free(waiter);
}

void spile_wait_for_image(const struct image_slot *image)
{
	struct waiter *waiter;

	if (may_continue(image->number) || current->tgid == spile_tracer_pid(NULL))
		return;
	waiter = spile_atomic_alloc(sizeof(*waiter));
	if (!waiter)
		return;
	*waiter = (struct waiter){ .deferred.run = wait_for_image, .image = image->number };
	if (!spile_defer(&waiter->deferred))
		spile_atomic_free(waiter);
}

void spile_waiters_note_taken(u32 number)
{
	WRITE_ONCE(taken_count, number + 1);
	WRITE_ONCE(is_stalled, false);
}

void spile_waiters_release(u32 number)
{
	set_bit(number, is_released);
	wake_up_all(&queue);
}

void spile_waiters_release_all(void)
{
	WRITE_ONCE(has_ended, true);
	wake_up_all(&queue);
}
