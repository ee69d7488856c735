// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/entry_batch.h"

#include "runtime/kernel/compat/ftrace.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/compat/kprobes.h"

#include <linux/hash.h>

struct entry_batch {
	struct ftrace_ops ops;
	kprobe_pre_handler_t plain_handler;
	u32 shift; /* of an address's hash, to give its slot */
	struct kprobe *slots[]; /* open addressing by the address, with no wrapping */
};

struct kprobe *__percpu *spile_current_kprobe __read_mostly;
static const void *own_start, *own_end;

void spile_batch_set_own_kprobes(const void *start, const void *end)
{
	own_start = start;
	own_end = end;
}

bool spile_can_batch(const struct kprobe *kprobe, bool on_return)
{
	return spile_current_kprobe && compat_can_batch_entries(on_return) &&
	       kprobe->flags & KPROBE_FLAG_FTRACE;
}

static bool is_own(const void *kprobe)
{
	return kprobe >= own_start && kprobe < own_end;
}

/*
 * The kernel never runs one kprobe inside another, and relies on that: after a return probe's
 * handler it clears current_kprobe, which a breakpoint still needs for its single step.
 *
 * Return handlers, kprobes on ftrace sites and optimised kprobes take no single step, and run with
 * interrupts on. They need current_kprobe only to keep their handlers from nesting. Ours have the
 * `busy` flag for that, but another tracer's may have nothing else.
 */
static bool may_run_inside(struct kprobe *outer)
{
	struct kprobe *member;

	/*
	 * An optimised kprobe is still a breakpoint until the kernel has written its jump, and a
	 * breakpoint's handler counts as an NMI.
	 */
	if (in_nmi())
		return false;
	if (!kprobe_optimized(outer))
		return kprobe_ftrace(outer) && is_own(outer);
	/* The kernel makes an optimised kprobe itself, and lists in it all those at its address. */
	list_for_each_entry_rcu(member, &outer->list, list)
		if (!is_own(member))
			return false;
	return true;
}

/* This rare case is out of line, so that the usual hit saves fewer registers. */
static noinline __cold void run_inside_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (may_run_inside(raw_cpu_read(*spile_current_kprobe)))
		kprobe->pre_handler(kprobe, regs);
	else
		kprobe->nmissed++;
}

/* A CPU that has no state is always busy, and its hits are lost for another reason. */
static noinline __cold void count_miss(struct kprobe *kprobe)
{
	if (raw_cpu_read(spile_atomic_states->is_added))
		kprobe->nmissed++;
	else if (spile_run_is(RUN_PROBES_ENABLED))
		raw_cpu_inc(spile_atomic_states->nested_hits);
}

static __always_inline u64 slot_for(const struct entry_batch *batch, unsigned long address)
{
	return address * GOLDEN_RATIO_64 >> batch->shift;
}

static __always_inline void run(const struct entry_batch *batch, struct kprobe *kprobe,
				struct pt_regs *regs, bool is_nested)
{
	if (unlikely(is_nested || raw_cpu_read(spile_atomic_states->busy) ||
		     (!COMPAT_RETURN_PROBES_SURVIVE_NMI && in_nmi() &&
		      kprobe->pre_handler != batch->plain_handler)))
		count_miss(kprobe);
	else if (unlikely(raw_cpu_read(*spile_current_kprobe)))
		run_inside_kprobe(kprobe, regs);
	else
		kprobe->pre_handler(kprobe, regs);
}

static __always_inline void run_all(const struct entry_batch *batch, unsigned long address,
				    struct pt_regs *regs, bool is_nested)
{
	preempt_disable_notrace();
	for (struct kprobe *const *slot = &batch->slots[slot_for(batch, address)]; *slot; slot++)
		if ((unsigned long)(*slot)->addr == address)
			run(batch, *slot, regs, is_nested);
	preempt_enable_notrace();
}

static notrace void on_call(unsigned long address, unsigned long caller, struct ftrace_ops *ops,
			    struct ftrace_regs *saved)
{
	const struct entry_batch *batch = container_of(ops, struct entry_batch, ops);
	struct pt_regs *regs = compat_saved_registers(saved);
	const int bit = ftrace_test_recursion_trylock(address, caller);

	if (unlikely(bit < 0)) {
		run_all(batch, address, regs, true);
	} else {
		run_all(batch, address, regs, false);
		ftrace_test_recursion_unlock(bit);
	}
}

/* Returns whether the kprobe is the first at its address. */
static bool insert(struct entry_batch *batch, struct kprobe *kprobe)
{
	struct kprobe **slot = &batch->slots[slot_for(batch, (unsigned long)kprobe->addr)];
	bool is_first = true;

	for (; *slot; slot++)
		is_first &= (*slot)->addr != kprobe->addr;
	*slot = kprobe;
	return is_first;
}

struct entry_batch *spile_batch_arm(struct kprobe *const *kprobes, u32 count,
				    kprobe_pre_handler_t plain_handler)
{
	const u32 bits = ilog2(count) + 3;
	struct entry_batch *batch =
		spile_allocate_zeroed(1, struct_size(batch, slots, BIT(bits) + count));
	unsigned long *addresses = spile_allocate_zeroed(count, sizeof(*addresses));
	u32 address_count = 0;
	int result = -ENOMEM;

	if (batch && addresses) {
		batch->shift = BITS_PER_LONG - bits;
		batch->plain_handler = plain_handler;
		for (u32 i = 0; i < count; i++)
			if (insert(batch, kprobes[i]))
				addresses[address_count++] = (unsigned long)kprobes[i]->addr;
		result = compat_hook_entries(&batch->ops, on_call, addresses, address_count);
	}
	kvfree(addresses);
	if (result)
		kvfree(batch);
	return result ? ERR_PTR(result) : batch;
}

void spile_batch_disarm(struct entry_batch *batch)
{
	if (batch)
		compat_unhook_entries(&batch->ops);
	kvfree(batch);
}
