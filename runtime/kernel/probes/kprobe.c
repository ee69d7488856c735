// SPDX-License-Identifier: GPL-2.0-or-later
/* Probes on the code of the kernel and its modules, by kprobes, and on returns, by kretprobes. */
#include "arch_calls.h"
#include "arch_kernel_stack.h"
#include "runtime/kernel/compat/kprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/entry_batch.h"
#include "runtime/kernel/probes/repeats.h"
#include "runtime/kernel/core/memory.h"

#include <linux/kallsyms.h>
#include <linux/sched/signal.h>

enum {
	/*
	 * An estimate of the kernel's copy of the instruction, its optimized_kprobe and ftrace's
	 * record.
	 */
	BYTES_FOR_A_KPROBE = 1024,
	/*
	 * A probe can fire deep inside other tracers' handlers, on an exception's small stack. A
	 * hit that finds less room than this is skipped.
	 */
	LEAST_STACK_ROOM = 3072,
};

struct armed {
	struct kretprobe kernel; /* only `kp` is used, unless the probe is on the return */
	const struct spile_probe *probe;
	struct spile_probe at_entry; /* evaluates @entry */
	u64 address; /* 0 unless it is registered */
	u64 caller; /* the return address that a hit must have, or 0 for any */
	u64 distance, condition; /* only for a repeat, as in struct spile_repeat_details */
	atomic_long_t entry_faults, return_faults; /* that the kernel took for misses */
	bool is_repeat;
	struct entry_batch *batch; /* set only in the batch's first kprobe */
	bool awaits_batch;
	bool is_before_prologue; /* its function has yet to set its frame pointer */
};

static struct armed *all; /* one for each probe of the group, and then for each of their repeats */
static u32 armed_count;
static bool has_repeats;
static void **chosen; /* room for a list of pointers into `all` */

static const struct spile_kprobe_details *details_of(const struct armed *armed)
{
	return armed->probe->details;
}

static __always_inline bool is_wanted(const struct armed *armed, const struct pt_regs *regs)
{
	return likely(!armed->caller) || arch_kernel_return_address(regs) == armed->caller;
}

/*
 * The saved program counter may be past the breakpoint, and a script must see the probe's own
 * address.
 */
static __always_inline bool run_at(const struct armed *armed, const struct spile_probe *probe,
				   u64 *words, struct pt_regs *regs)
{
	const unsigned long resume = arch_pc(regs);
	const bool is_frameless = ARCH_UNWINDER_NEEDS_PROLOGUE && armed->is_before_prologue;
	struct pt_regs *outer = NULL; /* of the kprobe that this hit's interrupt landed in */
	bool completed;

	if (unlikely(!spile_stack_has_room(LEAST_STACK_ROOM))) {
		spile_count_misses(probe, SPILE_MISSED_NESTED, spile_probe_is_live(probe));
		return false;
	}
	arch_set_pc(regs, (unsigned long)armed->kernel.kp.addr);
	if (is_frameless)
		outer = raw_cpu_xchg(spile_atomic_states->frameless_registers, regs);
	completed = spile_run_atomic(probe, words, regs);
	if (is_frameless)
		raw_cpu_write(spile_atomic_states->frameless_registers, outer);
	arch_set_pc(regs, resume);
	return completed;
}

static int on_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct armed *armed = container_of(kprobe, struct armed, kernel.kp);

	if (is_wanted(armed, regs))
		run_at(armed, armed->probe, NULL, regs);
	return 0;
}

static int on_loop_head(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct armed *armed = container_of(kprobe, struct armed, kernel.kp);

	return spile_repeat_take(armed->probe, regs) ? 0 : on_hit(kprobe, regs);
}

static int on_repeat(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct armed *armed = container_of(kprobe, struct armed, kernel.kp);

	spile_repeat_note(armed->probe, armed->condition, regs);
	return 0;
}

/*
 * A kretprobe's entry handler. Any result but 0 tells the kernel not to probe this call's return.
 */
static int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kernel = compat_kretprobe_of(call);
	const struct armed *armed = container_of(kernel, struct armed, kernel);
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_SAVED] = (u64)call->data };

	if (!kernel || !spile_probe_is_live(armed->probe) || !is_wanted(armed, regs))
		return 1;
	arch_before_kretprobe(regs);
	return armed->at_entry.handler && !run_at(armed, &armed->at_entry, words, regs);
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kernel = compat_kretprobe_of(call);
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_SAVED] = (u64)call->data };
	const unsigned long resume = arch_pc(regs);

	/*
	 * The kernel clears current_kprobe right after this handler in any case. While it is set,
	 * the kernel would skip the unbatched kprobes in every interrupt that has waited for the
	 * handler to end.
	 */
	if (IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK) && spile_current_kprobe)
		raw_cpu_write(*spile_current_kprobe, NULL);
	arch_set_pc(regs, compat_return_address(call, regs));
	if (COMPAT_FAULTS_COUNT_AS_MISSES)
		raw_cpu_write(spile_atomic_states->is_in_kretprobe, true);
	if (kernel)
		spile_run_atomic(container_of(kernel, struct armed, kernel)->probe, words, regs);
	if (COMPAT_FAULTS_COUNT_AS_MISSES)
		raw_cpu_write(spile_atomic_states->is_in_kretprobe, false);
	arch_set_pc(regs, resume);
	return 0;
}

static int on_fault(struct kprobe *kprobe, struct pt_regs *regs, int trap)
{
	struct armed *armed = container_of(kprobe, struct armed, kernel.kp);

	atomic_long_inc(raw_cpu_read(spile_atomic_states->is_in_kretprobe) ? &armed->return_faults :
									     &armed->entry_faults);
	return 0;
}

/*
 * Returns the kprobe's nmissed without the faults. The kernel charges a fault at a kprobe's address
 * to all the kprobes there, and one in a return handler to that probe alone.
 */
static u64 nested_hits_of(const struct armed *armed)
{
	const u64 misses = armed->kernel.kp.nmissed;
	u64 faults = atomic_long_read(&armed->return_faults);

	if (!COMPAT_FAULTS_COUNT_AS_MISSES || !misses)
		return misses;
	for (const struct armed *other = all; other < all + armed_count; other++)
		if (other->kernel.kp.addr == armed->kernel.kp.addr)
			faults += atomic_long_read(&other->entry_faults);
	cond_resched();
	return misses - min(misses, faults);
}

/* Returns 0 while its module is not loaded. */
static u64 address_of(const struct armed *armed)
{
	const u64 address = spile_resolve(details_of(armed)->address);

	return address && !spile_probe_is_turned_off(armed->probe) ? address + armed->distance : 0;
}

static bool starts_function(u64 address)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol(symbol, address);
	return strstr(symbol, "+0x0/");
}

static u64 memory_for(const struct armed *armed)
{
	const u32 slots = details_of(armed)->return_slots;

	return BYTES_FOR_A_KPROBE +
	       (slots ? compat_kretprobe_memory(slots, armed->probe->saved_size) : 0);
}

static int register_probe(struct armed *armed, u64 address)
{
	const struct spile_kprobe_details *details = details_of(armed);
	int result;

	armed->kernel = (struct kretprobe){ .kp = { .addr = (kprobe_opcode_t *)address,
						    .flags = KPROBE_FLAG_DISABLED } };
	atomic_long_set(&armed->entry_faults, 0);
	atomic_long_set(&armed->return_faults, 0);
	armed->caller = details->caller ? address + details->caller : 0;
	armed->is_before_prologue = ARCH_UNWINDER_NEEDS_PROLOGUE && starts_function(address);
	if (!spile_claim_memory(memory_for(armed))) {
		result = -ENOMEM;
	} else if (details->return_slots) {
		armed->kernel.entry_handler = on_entry;
		armed->kernel.handler = on_return;
		armed->kernel.maxactive = details->return_slots;
		armed->kernel.data_size = armed->probe->saved_size;
		result = register_kretprobe(&armed->kernel);
	} else {
		armed->kernel.kp.pre_handler = armed->is_repeat ? on_repeat :
					       details->repeats ? on_loop_head :
								  on_hit;
		result = register_kprobe(&armed->kernel.kp);
	}
	compat_watch_faults(&armed->kernel.kp, on_fault);
	armed->address = result ? 0 : address;
	armed->awaits_batch = !result && !details->repeats &&
			      spile_can_batch(&armed->kernel.kp, details->return_slots);
	if (!result && !armed->awaits_batch)
		result = enable_kprobe(&armed->kernel.kp);
	if (!armed->is_repeat)
		return spile_note_arming(armed->probe, result);
	if (result)
		spile_note_trouble(armed->probe, SPILE_REPEAT_NOT_WATCHED);
	return 0;
}

/*
 * Arms as one batch the waiting kprobes that are in the same module as `first`. If that fails, they
 * are enabled one by one.
 */
static int arm_batch(struct armed *first)
{
	u32 count = 0;
	int failure = 0;

	for (struct armed *armed = first; armed < all + armed_count; armed++) {
		if (armed->awaits_batch &&
		    details_of(armed)->address.anchor == details_of(first)->address.anchor) {
			armed->awaits_batch = false;
			chosen[count++] = &armed->kernel.kp;
		}
	}
	first->batch = spile_batch_arm((struct kprobe **)chosen, count, on_hit);
	if (!IS_ERR(first->batch))
		return 0;
	first->batch = NULL;
	for (u32 i = 0; i < count; i++) {
		struct armed *armed = chosen[i];

		failure = spile_note_arming(armed->probe, enable_kprobe(&armed->kernel.kp)) ?:
											      failure;
	}
	return failure;
}

static bool is_to_be_removed(const struct armed *armed, bool everything)
{
	return armed->address && (everything || armed->address != address_of(armed));
}

/*
 * Unregistering waits for a grace period, so all kprobes go in one call, and all kretprobes in one.
 */
static void unregister_kind(bool returns, bool everything)
{
	u32 count = 0;

	for (struct armed *armed = all; armed < all + armed_count; armed++)
		if (!!details_of(armed)->return_slots == returns &&
		    is_to_be_removed(armed, everything))
			chosen[count++] = &armed->kernel;
	static_assert(!offsetof(struct armed, kernel.kp));
	if (returns)
		unregister_kretprobes((struct kretprobe **)chosen, count);
	else
		unregister_kprobes((struct kprobe **)chosen, count);
	while (count) {
		struct armed *armed = chosen[--count];

		if (!armed->is_repeat)
			spile_count_misses(armed->probe, SPILE_MISSED_NESTED,
					   nested_hits_of(armed));
		spile_count_misses(armed->probe, SPILE_MISSED_RETURN_SLOT, armed->kernel.nmissed);
		armed->address = 0;
	}
}

static void unregister_probes(bool everything)
{
	for (struct armed *armed = all; armed < all + armed_count; armed++) {
		if (is_to_be_removed(armed, everything)) {
			spile_batch_disarm(armed->batch);
			armed->batch = NULL;
			armed->awaits_batch = false;
		}
	}
	unregister_kind(false, everything);
	unregister_kind(true, everything);
}

/* Brings the probes into line with the modules that are loaded now. */
static int follow_anchors(const struct spile_probe_group *group)
{
	int failure = 0;

	unregister_probes(false);
	for (struct armed *armed = all; armed < all + armed_count; armed++) {
		const u64 address = address_of(armed);
		const int result =
			address && !armed->address ?
				register_probe(armed, address) :
				spile_note_other_build(armed->probe, details_of(armed)->address);

		if (fatal_signal_pending(current))
			return -EINTR;
		failure = failure ?: result;
		cond_resched();
	}
	for (struct armed *armed = all; armed < all + armed_count; armed++)
		if (armed->awaits_batch)
			failure = arm_batch(armed) ?: failure;
	return failure;
}

static void disarm(const struct spile_probe_group *group)
{
	if (all && chosen)
		unregister_probes(true);
	if (has_repeats)
		spile_repeats_stop();
	kvfree(chosen);
	kvfree(all);
}

/*
 * If memory does not suffice for all the probes, the run is refused before any is registered. The
 * error names the probe that needs most.
 */
static int check_memory(void)
{
	const struct armed *largest = all;
	u64 total = 0;

	for (const struct armed *armed = all; armed < all + armed_count; armed++) {
		total += address_of(armed) ? memory_for(armed) : 0;
		if (memory_for(armed) > memory_for(largest))
			largest = armed;
	}
	if (spile_can_spare(total))
		return 0;
	spile_note_arming(largest->probe, -ENOMEM);
	return -ENOMEM;
}

/* Fills `list` with the repeats of all the probes, unless it is NULL. Returns their number. */
static u32 list_repeats(const struct spile_probe_group *group, struct armed *list)
{
	u32 count = 0;

	for (const struct spile_probe *probe = group->probes; probe < group->probes + group->count;
	     probe++) {
		const struct spile_kprobe_details *details = probe->details;
		const struct spile_repeat_details *repeats = details->repeats;

		for (u32 i = 0; repeats && i < repeats->distances.count; i++, count++) {
			if (!list)
				continue;
			list[count].probe = probe;
			list[count].distance = repeats->distances.items[i];
			list[count].condition = repeats->conditions.items[i];
			list[count].is_repeat = true;
		}
	}
	return count;
}

static int arm(const struct spile_probe_group *group)
{
	const struct spile_kprobe_group_details *details = group->details;

	if (details)
		spile_current_kprobe =
			(__force void __percpu *)spile_resolve(details->current_kprobe);
	armed_count = group->count + list_repeats(group, NULL);
	has_repeats = armed_count > group->count;
	all = spile_allocate_zeroed(armed_count, sizeof(*all));
	chosen = spile_allocate_zeroed(armed_count, sizeof(*chosen));
	if ((has_repeats && spile_repeats_start()) || !all || !chosen)
		return -ENOMEM;
	list_repeats(group, all + group->count);
	spile_batch_set_own_kprobes(all, all + armed_count);
	for (u32 i = 0; i < group->count; i++) {
		all[i].probe = &group->probes[i];
		all[i].at_entry = spile_entry_probe(&group->probes[i]);
	}
	return check_memory() ?: follow_anchors(group);
}

/*
 * An optimised kprobe that is unregistered just before its module goes is never freed, and the next
 * at its address draws a warning. So these are unregistered after the kernel has seen the module
 * go.
 */
const struct spile_provider spile_kprobe_provider = {
	.arm = arm, .lets_modules_go_last = true, .follow_anchors = follow_anchors, .disarm = disarm
};
