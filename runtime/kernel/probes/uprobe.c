/* Probes on the code of programs and libraries. They are tied to a file, and so reach whoever maps
 * it. */
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/troubles.h"
#include "runtime/kernel/probes/calls.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/sched/signal.h>
#include <linux/uaccess.h>

struct armed {
	struct compat_uprobe kernel;
	const struct spile_probe *probe;
	struct spile_probe at_entry;
	bool is_registered;
};

static struct armed *all;
static struct call_store calls;

static const struct armed *armed_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct armed, kernel.consumer);
}

/* Keeps the breakpoint out of the other processes. */
static bool should_break_in(struct uprobe_consumer *consumer, struct mm_struct *memory)
{
	const struct spile_uprobe_details *details = armed_of(consumer)->probe->details;
	bool covered;

	rcu_read_lock();
	covered = spile_watch_covers(&details->watch,
				     memory == current->mm ? current : compat_memory_owner(memory),
				     memory);
	rcu_read_unlock();
	return covered;
}

COMPAT_UPROBE_FILTER(filter, should_break_in)

static bool is_wanted(const struct spile_uprobe_details *details, u64 function, u64 return_address)
{
	return (!details->caller || return_address == function + details->caller) &&
	       spile_watch_covers(&details->watch, current, current->mm);
}

static u64 caller_at_entry(const struct spile_uprobe_details *details, const struct pt_regs *regs)
{
	u64 address = 0;

	return details->caller && get_user(address, (u64 __user *)regs->sp) ? 0 : address;
}

static struct call_key key_for(const struct armed *armed, u64 frame)
{
	return (struct call_key){ frame, armed->probe->number, current->pid };
}

/* The kernel reports every return. With a late start, only those of calls that were noted after it
 * count. */
static bool notes_calls(const struct spile_probe *probe)
{
	const struct spile_uprobe_details *details = probe->details;

	return probe->entry_handler ||
	       (details->on_return && !probe->is_trigger && spile_gate_starts_late());
}

static void watch_return(const struct armed *armed, struct pt_regs *regs, u64 *words)
{
	struct call *call;

	if (!spile_probe_is_live(armed->probe))
		return;
	if (current->utask && current->utask->depth >= MAX_URETPROBE_DEPTH) {
		spile_count_misses(armed->probe, SPILE_MISSED_TOO_DEEP, 1);
		return;
	}
	call = notes_calls(armed->probe) ?
		       spile_call_enter(&calls, key_for(armed, regs->sp + sizeof(u64))) :
		       NULL;
	if (!call)
		return;
	words[SPILE_WORD_SAVED] = (u64)call->bytes;
	if (armed->at_entry.handler && !spile_run_atomic(&armed->at_entry, words, regs))
		call->key.thread = 0;
	spile_call_release(call);
}

static int on_hit(struct uprobe_consumer *consumer, COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	const struct armed *armed = armed_of(consumer);
	const struct spile_uprobe_details *details = armed->probe->details;
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_BIAS] = regs->ip - details->address };

	if (!is_wanted(details, regs->ip, caller_at_entry(details, regs)))
		return 0;
	if (details->on_return)
		watch_return(armed, regs, words);
	else
		spile_run_atomic(armed->probe, words, regs);
	return 0;
}

static int on_return(struct uprobe_consumer *consumer, unsigned long function,
		     COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	const struct armed *armed = armed_of(consumer);
	const struct spile_uprobe_details *details = armed->probe->details;
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_BIAS] = function - details->address };
	struct call *call = NULL;

	if (!is_wanted(details, function, regs->ip) || !spile_probe_is_live(armed->probe))
		return 0;
	if (notes_calls(armed->probe)) {
		call = spile_call_find(&calls, key_for(armed, regs->sp));
		if (!call) {
			spile_count_misses(armed->probe, SPILE_MISSED_ENTRY,
					   !spile_gate_starts_late());
			return 0;
		}
		words[SPILE_WORD_SAVED] = (u64)call->bytes;
	}
	spile_run_atomic(armed->probe, words, regs);
	/* It is left to be found, since after a tail call two returns come at once. */
	if (call) {
		call->age = 0;
		spile_call_release(call);
	}
	return 0;
}

static int create_calls(const struct spile_probe_group *group)
{
	bool is_needed = false;

	for (u32 i = 0; i < group->count; i++)
		is_needed |= notes_calls(&group->probes[i]);
	return is_needed ? spile_calls_create(&calls, group) : 0;
}

static int put_in(struct armed *armed, const struct spile_probe *probe)
{
	const struct spile_uprobe_details *details = probe->details;
	int result;

	armed->probe = probe;
	armed->at_entry = spile_entry_probe(probe);
	armed->kernel = (struct compat_uprobe){
		.consumer = { .handler = on_hit,
			      .ret_handler = details->on_return ? on_return : NULL,
			      .filter = filter },
		.inode = spile_file(details->file)->inode,
		.offset = details->offset,
	};
	result = compat_uprobe_register(&armed->kernel, details->semaphore);
	armed->is_registered = !result;
	return spile_note_arming(probe, result);
}

static int arm(const struct spile_probe_group *group)
{
	int result = spile_watch_start() ?: create_calls(group);

	all = kvcalloc(group->count, sizeof(*all), GFP_KERNEL);
	if (!all)
		return -ENOMEM;
	for (u32 i = 0; !result && i < group->count; i++)
		result =
			fatal_signal_pending(current) ? -EINTR : put_in(&all[i], &group->probes[i]);
	return result;
}

static void disarm(const struct spile_probe_group *group)
{
	for (u32 i = 0; all && i < group->count; i++)
		if (all[i].is_registered)
			compat_uprobe_unregister(&all[i].kernel);
	compat_uprobes_synchronize();
	spile_watch_stop();
	kvfree(all);
	spile_calls_destroy(&calls);
}

const struct spile_provider spile_uprobe_provider = { .arm = arm, .disarm = disarm };
