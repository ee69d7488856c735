// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stack table: a hash table that interns stacks, texts and owners for the whole run.
 *
 * Entries are cut from one block by an atomic add, are pushed on their buckets by cmpxchg, and are
 * never removed. So any handler can add to the table without a lock, even in an NMI. When the block
 * is full, new entries are refused and counted. `enum purpose` lists the kinds of entry.
 */
#include "runtime/common/control.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/log2.h>
#include <linux/uaccess.h>

enum {
	BYTES_PER_BUCKET = 256,
	BYTES_PER_ID = 64,
	BYTES_PER_THREAD = 512, /* so owners that are threads take about a seventh at most */
};

enum purpose {
	/*
	 * A stack that has an id. Its key is images and offsets, so it is equal across processes.
	 */
	FOR_ID,
	/*
	 * User addresses that a script was given. The addresses are the key, and the frames say
	 * which images they were in.
	 */
	FOR_ADDRESSES,
	/* A name or a path in a Python frame, cut into pieces of a frame's size. */
	FOR_TEXT,
	/* A struct owner, which is cut up likewise, and has an id. */
	FOR_OWNER
};

struct kept {
	struct kept *next;
	u32 hash;
	u32 id;
	u32 count;
	u16 ending, purpose;
	struct spile_frame frames[];
};

struct stack_key {
	const struct spile_frame *frames;
	u32 count;
	enum spile_stack_ending ending;
	enum purpose purpose;
	u32 hash;
};

static char *block __read_mostly;
static struct kept **buckets __read_mostly, **by_id __read_mostly;
static u32 bucket_mask __read_mostly, id_room __read_mostly;

/* Only adding an entry writes these, and no lookup reads their cache line. */
static struct {
	atomic64_t bytes, refusals;
	atomic_t ids, threads;
} ____cacheline_aligned used;

/* The functions of a lookup are inline, so that each is compiled for its caller's purpose. */
static __always_inline bool goes_by_address(const struct spile_frame *frame, enum purpose purpose)
{
	return purpose != FOR_ID || spile_frame_kind(*frame) != SPILE_FRAME_IN_IMAGE;
}

static __always_inline struct stack_key key_for(const struct spile_frame *frames, u32 count,
						enum spile_stack_ending ending,
						enum purpose purpose)
{
	u64 hash = (u64)block + purpose;

	for (const struct spile_frame *frame = frames; frame < frames + count; frame++) {
		u64 word = purpose != FOR_ADDRESSES ? rol64(frame->origin, 7) : 0;

		if (goes_by_address(frame, purpose))
			word += frame->address;
		hash = spile_mix(hash, word);
	}
	return (struct stack_key){ frames, count, ending, purpose, hash };
}

static __always_inline bool matches(const struct kept *kept, const struct stack_key *key)
{
	const bool by_origin = key->purpose != FOR_ADDRESSES;

	if (kept->hash != key->hash || kept->count != key->count || kept->purpose != key->purpose ||
	    (by_origin && kept->ending != key->ending))
		return false;
	for (const struct spile_frame *ours = kept->frames, *theirs = key->frames;
	     theirs < key->frames + key->count; ours++, theirs++) {
		if ((by_origin && ours->origin != theirs->origin) ||
		    (unlikely(ours->address != theirs->address) &&
		     goes_by_address(theirs, key->purpose)))
			return false;
	}
	return true;
}

static __always_inline struct kept *find_from(struct kept *kept, const struct stack_key *key)
{
	while (kept && !matches(kept, key))
		kept = kept->next;
	return kept;
}

static __always_inline struct kept *find(const struct stack_key *key)
{
	return find_from(smp_load_acquire(&buckets[key->hash & bucket_mask]), key);
}

static struct kept *copy_of(const struct stack_key *key)
{
	const u64 size = sizeof(struct kept) + key->count * sizeof(*key->frames);
	const u64 end = atomic64_add_return(size, &used.bytes);
	const bool has_id = key->purpose == FOR_ID || key->purpose == FOR_OWNER;
	const u32 id =
		has_id && end <= spile_script.stack_memory ? atomic_inc_return(&used.ids) : 0;
	struct kept *kept;

	if (end > spile_script.stack_memory || id >= id_room)
		return NULL;
	kept = (struct kept *)(block + end - size);
	*kept = (struct kept){ NULL, key->hash, id, key->count, key->ending, key->purpose };
	memcpy(kept->frames, key->frames, key->count * sizeof(*key->frames));
	if (id)
		smp_store_release(&by_id[id], kept);
	return kept;
}

/*
 * Returns the new entry, or NULL if the table is full. If another CPU adds an equal one first, that
 * one is returned.
 */
static noinline struct kept *add(const struct stack_key key)
{
	struct kept **bucket = &buckets[key.hash & bucket_mask];
	struct kept *kept = copy_of(&key), *rival;

	if (!kept) {
		atomic64_inc(&used.refusals);
		return NULL;
	}
	do {
		kept->next = smp_load_acquire(bucket);
		rival = find_from(kept->next, &key);
	} while (!rival && cmpxchg(bucket, kept->next, kept) != kept->next);
	return rival ?: kept;
}

int64_t spile_keep_frames(struct spile_context *c, int64_t filled)
{
	struct stack *stack = stack_of(c);
	const struct stack_key key = key_for(stack->frames, stack->count, stack->ending, FOR_ID);
	const struct kept *kept = stack->count ? find(&key) ?: add(key) : NULL;

	spile_charge(c, stack->count * WORK_TO_KEEP_A_FRAME);
	stack->latest_task = c->task;
	stack->latest_id = kept ? (int64_t)kept->id : stack->count ? -1 : 0;
	return stack->latest_id;
}

static const struct kept *with_id_for(int64_t id, enum purpose purpose)
{
	const struct kept *kept = (u64)id < id_room ? smp_load_acquire(&by_id[id]) : NULL;

	return kept && kept->purpose == purpose ? kept : NULL;
}

static const struct kept *with_id(int64_t id)
{
	return with_id_for(id, FOR_ID);
}

u32 spile_keep_owner(const struct spile_frame *pieces, u32 count, bool is_thread)
{
	const struct stack_key key = key_for(pieces, count, SPILE_STACK_WHOLE, FOR_OWNER);
	const struct kept *kept = find(&key);

	if (!kept &&
	    (!is_thread ||
	     atomic_add_unless(&used.threads, 1, spile_script.stack_memory / BYTES_PER_THREAD)))
		kept = add(key);
	return kept ? kept->id : 0;
}

const struct owner *spile_kept_owner(int64_t id)
{
	const struct kept *kept = with_id_for(id, FOR_OWNER);

	return kept ? (const struct owner *)kept->frames : NULL;
}

void spile_require_stack_id(struct spile_context *c, int64_t id)
{
	if (id && id != -1 && !with_id(id))
		spile_fail(c, "%lld is not the id of a stack", id);
}

int64_t spile_load_frames(struct spile_context *c, int64_t id)
{
	const struct kept *kept = with_id(id);
	struct stack *stack = stack_emptied(c);

	if (kept) {
		stack->count = kept->count;
		stack->ending = kept->ending;
		memcpy(stack->frames, kept->frames, kept->count * sizeof(*kept->frames));
	} else if (id == -1) {
		stack->ending = SPILE_STACK_TABLE_FULL;
	}
	spile_charge(c, stack->count * sizeof(*stack->frames));
	spile_require_stack_id(c, id);
	return stack->count;
}

/*
 * Records the frames' images and offsets under their addresses. If the same addresses are on record
 * with others, the latest stand. Returns whether anything changed.
 */
static bool remember(const struct spile_frame *frames, u32 count, enum spile_stack_ending ending)
{
	const struct stack_key key = key_for(frames, count, ending, FOR_ADDRESSES);
	struct kept *kept = find(&key);
	bool has_changed = false;

	if (!kept)
		return add(key);
	for (u32 i = 0; i < count; i++) {
		if (READ_ONCE(kept->frames[i].origin) != frames[i].origin) {
			WRITE_ONCE(kept->frames[i].origin, frames[i].origin);
			has_changed = true;
		}
	}
	return has_changed;
}

void spile_remember_addresses(const struct spile_frame *frames, u32 count,
			      enum spile_stack_ending ending)
{
	/* Each address is also recorded by itself, since a script may take the string apart. */
	if (buckets && remember(frames, count, ending))
		for (u32 i = 0; i < count; i++)
			remember(&frames[i], 1, SPILE_STACK_WHOLE);
}

bool spile_recall_addresses(struct spile_frame *frames, u32 count, enum spile_stack_ending *ending)
{
	const struct stack_key key = key_for(frames, count, SPILE_STACK_WHOLE, FOR_ADDRESSES);
	const struct kept *kept = buckets ? find(&key) : NULL;

	if (!kept)
		return false;
	for (u32 i = 0; i < count; i++)
		frames[i].origin = READ_ONCE(kept->frames[i].origin);
	*ending = kept->ending;
	return true;
}

/* A text's number is its offset in the block, in words. */
u32 spile_keep_text(char *text, u32 length)
{
	const u32 count = length / sizeof(struct spile_frame) + 1;
	struct stack_key key;
	const struct kept *kept;

	memset(text + length, 0, count * sizeof(struct spile_frame) - length);
	key = key_for((const struct spile_frame *)text, count, SPILE_STACK_WHOLE, FOR_TEXT);
	kept = find(&key) ?: add(key);
	return kept ? ((const char *)kept->frames - block) / sizeof(u64) : 0;
}

const char *spile_kept_text(u32 number)
{
	return number ? block + number * sizeof(u64) : "[unknown]";
}

static int copy_text(struct spile_kept_text __user *request)
{
	const char *text;
	u32 number, length;

	static_assert(SPILE_KEPT_TEXT_ROOM <= sizeof(request->text));
	if (get_user(number, &request->number))
		return -EFAULT;
	if (number * sizeof(u64) >=
	    min_t(u64, atomic64_read(&used.bytes), spile_script.stack_memory))
		return -EINVAL;
	text = spile_kept_text(number);
	length = strnlen(text, min_t(u64, SPILE_KEPT_TEXT_ROOM - 1,
				     spile_script.stack_memory - number * sizeof(u64)));
	return copy_to_user(request->text, text, length) || put_user(0, &request->text[length]) ?
		       -EFAULT :
		       0;
}

static int copy_stack(struct spile_kept_stack __user *argument)
{
	struct spile_kept_stack request;
	const struct kept *kept;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	kept = with_id(request.id);
	if (!kept)
		return -ENOENT;
	return put_user(kept->count, &argument->count) ||
			       put_user(kept->ending, &argument->ending) ||
			       copy_to_user(u64_to_user_ptr(request.frames), kept->frames,
					    min(request.count, kept->count) *
						    sizeof(*kept->frames)) ?
		       -EFAULT :
		       0;
}

static int create(void)
{
	bucket_mask = roundup_pow_of_two(spile_script.stack_memory / BYTES_PER_BUCKET) - 1;
	id_room = spile_script.stack_memory / BYTES_PER_ID;
	block = spile_allocate_gently(spile_script.stack_memory);
	by_id = block ? spile_allocate_zeroed(id_room, sizeof(*by_id)) : NULL;
	buckets = by_id ? spile_allocate_zeroed(bucket_mask + 1, sizeof(*buckets)) : NULL;
	return buckets ? 0 : -ENOMEM;
}

static void destroy(void)
{
	kvfree(buckets);
	kvfree(by_id);
	kvfree(block);
}

static long control(unsigned int call, void __user *argument)
{
	if (call == SPILE_CONTROL_KEPT_STACK)
		return copy_stack(argument);
	if (call == SPILE_CONTROL_KEPT_TEXT)
		return copy_text(argument);
	return call == SPILE_CONTROL_UNKEPT_STACKS ?
		       put_user((u64)atomic64_read(&used.refusals), (u64 __user *)argument) :
		       -ENOTTY;
}

const struct spile_facility spile_stack_table = { .create = create,
						  .destroy = destroy,
						  .control = control };
