/*
 * A process that has mapped a new file waits on its way back to user space. Queued work cannot be
 * cancelled, so a hold touches nothing that is freed, and keeps the module loaded.
 */
#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/unwind/images.h"

#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/wait.h>

enum {
	LONGEST_HOLD = 5 * HZ
};

struct hold {
	struct callback_head work;
	u32 image;
};

static DECLARE_WAIT_QUEUE_HEAD(queue);
static u32 described; /* images are described in the order of their numbers */
static bool has_ended, was_used;
static bool is_stalled; /* one hold ran out, so there are no more until spile-run answers again */

static bool may_go(u32 image)
{
	return image < READ_ONCE(described) || READ_ONCE(has_ended) || READ_ONCE(is_stalled);
}

static void wait_for_image(struct callback_head *work)
{
	struct hold *hold = container_of(work, struct hold, work);

	if (!(current->flags & PF_EXITING) &&
	    !wait_event_killable_timeout(queue, may_go(hold->image), LONGEST_HOLD)) {
		WRITE_ONCE(is_stalled, true);
		wake_up_all(&queue);
	}
	kfree(hold);
	module_put(THIS_MODULE);
}

void spile_hold_for(const struct image_slot *image)
{
	struct hold *hold;

	if (may_go(image->number) || current->tgid == spile_tracer_pid(NULL))
		return;
	hold = kmalloc(sizeof(*hold), GFP_ATOMIC | __GFP_NOWARN);
	if (!hold)
		return;
	*hold = (struct hold){ .work.func = wait_for_image, .image = image->number };
	was_used = true;
	__module_get(THIS_MODULE);
	if (compat_work_before_user_space(&hold->work)) {
		kfree(hold);
		module_put(THIS_MODULE);
	}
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

/* A hold runs a few instructions of the module after it has let go of it. */
void spile_holds_unload(void)
{
	if (was_used)
		synchronize_rcu_tasks();
}
