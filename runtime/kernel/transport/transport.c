// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The reader sleeps in two stages. For BATCH_MILLISECONDS it wakes only for urgent news, such as a
 * ring that is half full, so that a busy script is read in batches and wakes nobody. If no record
 * has come by then the reader is idle, and the next record wakes it.
 */
#include "runtime/kernel/transport/transport.h"

#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/core/memory.h"

#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>
#include <linux/wait.h>

enum {
	BATCH_MILLISECONDS = 20,
	SLEEPABLE_RINGS = 1,
};

static struct spile_status *status;
static void **parts; /* of the control file, as control.h numbers them */
static u32 part_count;
static u32 ring_bytes;

static DECLARE_WAIT_QUEUE_HEAD(reader_queue);

/* Every record reads these, so they have a cache line to themselves. */
static struct {
	bool is_idle, has_urgent_news;
} ____cacheline_aligned reader;

static void wake_reader_now(struct irq_work *work)
{
	wake_up_interruptible(&reader_queue);
}

/* A handler may have interrupted the scheduler, so it cannot wake a task itself. */
static DEFINE_IRQ_WORK(wake_work, wake_reader_now);

static void *add_part(u64 size)
{
	void *memory = spile_claim_memory(size) ? vmalloc_user(size) : NULL;

	if (memory) {
		parts[part_count] = memory;
		smp_store_release(&part_count, part_count + 1);
	}
	return memory;
}

int spile_transport_create(struct spile_prepare *request, u32 cpus)
{
	ring_bytes = request->ring_size ?: spile_usual_ring_size(cpus);
	if (!is_power_of_2(ring_bytes) || ring_bytes < SPILE_SMALLEST_RING)
		return -EINVAL;
	if (!spile_can_spare((cpus + SLEEPABLE_RINGS) * spile_ring_span(ring_bytes)))
		return -ENOMEM;
	request->ring_size = ring_bytes;
	request->most_rings = num_possible_cpus() + SLEEPABLE_RINGS;
	parts = spile_allocate_zeroed(SPILE_PART_FIRST_RING + request->most_rings, sizeof(*parts));
	status = parts ? add_part(sizeof(*status)) : NULL;
	return status ? 0 : -ENOMEM;
}

void spile_transport_destroy(void)
{
	irq_work_sync(&wake_work);
	while (part_count)
		vfree(parts[--part_count]);
	kvfree(parts);
	parts = NULL;
	status = NULL;
}

int spile_transport_add_ring(struct ring *ring)
{
	void *memory = add_part(spile_ring_span(ring_bytes));

	if (!memory)
		return -ENOMEM;
	spile_ring_init(ring, memory, ring_bytes);
	smp_store_release(&status->ring_count, part_count - SPILE_PART_FIRST_RING);
	return 0;
}

int spile_transport_map(struct vm_area_struct *area)
{
	if (area->vm_pgoff >= smp_load_acquire(&part_count))
		return -EINVAL;
	return remap_vmalloc_range(area, parts[area->vm_pgoff], 0);
}

int spile_transport_wait(u64 next_sequence)
{
	int result;

	if (wait_event_interruptible_timeout(reader_queue, READ_ONCE(reader.has_urgent_news),
					     msecs_to_jiffies(BATCH_MILLISECONDS)) < 0)
		return -EINTR;
	/* Pairs with the barrier in spile_transport_wake_reader(): either this task sees the new
	 * sequence number, or the writer sees that this task is idle. */
	smp_store_mb(reader.is_idle, true);
	result = wait_event_interruptible(reader_queue,
					  READ_ONCE(reader.has_urgent_news) ||
						  spile_ring_next_sequence() != next_sequence);
	WRITE_ONCE(reader.is_idle, false);
	smp_store_mb(reader.has_urgent_news, false);
	return result ? -EINTR : 0;
}

void spile_transport_wake_reader(bool urgent)
{
	/* The atomic operation is the taking of a sequence number, in ring.c. */
	smp_mb__after_atomic();
	if (urgent ? READ_ONCE(reader.has_urgent_news) : !READ_ONCE(reader.is_idle))
		return;
	if (urgent)
		WRITE_ONCE(reader.has_urgent_news, true);
	else
		WRITE_ONCE(reader.is_idle, false);
	irq_work_queue(&wake_work);
}

bool spile_transport_yield_to_reader(void)
{
	if (fatal_signal_pending(current))
		return false;
	spile_transport_wake_reader(true);
	schedule_timeout_killable(1);
	return true;
}

static void announce(void)
{
	/* Pairs with the reader's clearing of reader.has_urgent_news, after which it reads the
	 * status. */
	smp_mb();
	spile_transport_wake_reader(true);
}

void spile_transport_announce_begun(void)
{
	WRITE_ONCE(status->records_after_begin, spile_ring_next_sequence());
	announce();
}

void spile_transport_note_fired(enum spile_trigger_side side)
{
	smp_store_release(&status->has_fired[side], true);
}

void spile_transport_note_failure(void)
{
	WRITE_ONCE(status->has_failed, true);
}

void spile_transport_announce_stop(void)
{
	WRITE_ONCE(status->stop_wanted, true);
	announce();
}

void spile_transport_announce_finished(void)
{
	smp_store_release(&status->finished, true);
	announce();
}
