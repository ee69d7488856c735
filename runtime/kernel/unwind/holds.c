/* A process that has mapped a new file waits on its way back to user space. */
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/reserve.h"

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
static u32 described; /* images are described in the order of their numbers */
static bool has_ended;
static bool is_stalled; /* one hold ran out, so there are no more until spile-run answers again */

static bool may_go(u32 image)
{
	return image < READ_ONCE(described) || READ_ONCE(has_ended) || READ_ONCE(is_stalled);
}

static void wait_for_image(struct deferred *deferred)
{
	struct hold *hold = container_of(deferred, struct hold, deferred);

	if (!(current->flags & PF_EXITING) &&
	    !wait_event_killable_timeout(queue, may_go(hold->image), LONGEST_HOLD)) {
		WRITE_ONCE(is_stalled, true);
		wake_up_all(&queue);
	}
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

void spile_holds_release_below(u32 number)
{
	WRITE_ONCE(described, number);
	WRITE_ONCE(is_stalled, false);
	wake_up_all(&queue);
}

void spile_holds_end(void)
{
	WRITE_ONCE(has_ended, true);
	wake_up_all(&queue);
}
