#include "runtime/kernel/probes/calls.h"

#include "runtime/kernel/core/memory.h"

#include <linux/hash.h>
#include <linux/preempt.h>
#include <linux/processor.h>
#include <linux/slab.h>

enum {
	SET_BITS = 11
};

int spile_calls_create(struct call_store *store, const struct spile_probe_group *group)
{
	size_t size;

	for (u32 i = 0; i < group->count; i++)
		store->call_size = max_t(u32, store->call_size,
					 sizeof(struct call) + group->probes[i].saved_size);
	size = (size_t)CALLS_PER_SET * store->call_size << SET_BITS;
	store->set_bits = SET_BITS;
	store->locks = kcalloc(BIT(SET_BITS), sizeof(*store->locks), GFP_KERNEL);
	store->calls = spile_allocate_gently(size);
	if (!store->locks || !store->calls)
		return -ENOMEM;
	memset(store->calls, 0, size);
	return 0;
}

void spile_calls_destroy(struct call_store *store)
{
	kvfree(store->calls);
	kfree(store->locks);
}

static bool has_key(const struct call *call, struct call_key key)
{
	return call->key.frame == key.frame && call->key.function == key.function &&
	       call->key.thread == key.thread;
}

static struct call *choose(char *set, u32 call_size, struct call_key key, bool enters)
{
	struct call *chosen = NULL;
	u64 youngest = 0;

	for (u32 i = 0; i < CALLS_PER_SET; i++) {
		struct call *call = (struct call *)(set + i * call_size);

		youngest = max(youngest, call->age);
		if (has_key(call, key) ||
		    (enters && !smp_load_acquire(&call->is_held) &&
		     (!chosen || (!has_key(chosen, key) && call->age < chosen->age))))
			chosen = call;
	}
	if (chosen && enters)
		*chosen = (struct call){ key, .age = youngest + 1 };
	if (chosen)
		chosen->is_held = true;
	return chosen;
}

/* A store is used only by handlers or only outside them, so nothing that wants a lock interrupts
 * its holder. */
static struct call *hold(const struct call_store *store, struct call_key key, bool enters)
{
	const u32 set =
		hash_64(hash_64(key.frame + key.function, 32) + key.thread, store->set_bits);
	struct call *call;

	preempt_disable();
	while (atomic_xchg(&store->locks[set], 1))
		cpu_relax();
	call = choose(store->calls + (size_t)set * CALLS_PER_SET * store->call_size,
		      store->call_size, key, enters);
	atomic_set_release(&store->locks[set], 0);
	preempt_enable();
	return call;
}

struct call *spile_call_enter(const struct call_store *store, struct call_key key)
{
	return hold(store, key, true);
}

struct call *spile_call_find(const struct call_store *store, struct call_key key)
{
	return hold(store, key, false);
}
