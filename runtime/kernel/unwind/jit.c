// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/jit.h"

#include "runtime/kernel/unwind/atomic_memory.h"
#include "runtime/kernel/unwind/credentials.h"

#include <linux/file.h>
#include <linux/timekeeping.h>

enum {
	MOST_JITS = 4096,
	MOST_JITS_OF_A_USER = MOST_JITS / 4,
	USER_BUCKETS = 251,
	/* In milliseconds. */
	SHORTEST_EPOCH = 16,
	LONGEST_EPOCH = 1000,
	QUIET_TIMES_AN_EPOCH = 8,
};

static struct jit *jits[MOST_JITS];
static DECLARE_BITMAP(is_taken, MOST_JITS);
static u16 counts_by_user[USER_BUCKETS];
static u64 clock_origin __read_mostly;

void spile_jits_create(void)
{
	clock_origin = ktime_get_ns();
}

static void free_jit(struct jit *jit)
{
	const u32 slot = jit->told.number - SPILE_FIRST_JIT;

	for (u32 kind = 0; kind < SPILE_JIT_FILES; kind++)
		if (jit->files[kind])
			fput(jit->files[kind]);
	counts_by_user[jit->told.owner.user % USER_BUCKETS]--;
	jits[slot] = NULL;
	__clear_bit(slot, is_taken);
	spile_atomic_free_rcu(jit);
}

void spile_jits_destroy(void)
{
	for (u32 slot = 0; slot < MOST_JITS; slot++)
		if (jits[slot])
			free_jit(jits[slot]);
}

/* Each ordinary user has a quota, so that none can crowd out another's names. */
struct jit *spile_jit_add(struct task_struct *task, const struct mm_struct *memory,
			  struct jit *parent)
{
	const struct spile_jit_owner owner = spile_jit_owner_of(task);
	u16 *user_count = &counts_by_user[owner.user % USER_BUCKETS];
	const u32 slot = find_first_zero_bit(is_taken, MOST_JITS);
	struct jit *jit = slot < MOST_JITS && (!owner.user || *user_count < MOST_JITS_OF_A_USER) ?
				  spile_atomic_alloc(sizeof(*jit)) :
				  NULL;
	const struct file *program;

	if (!jit)
		return NULL;
	jit->told = (struct spile_jit){ SPILE_FIRST_JIT + slot, .owner = owner,
					.clock_origin = clock_origin };
	jit->users = 1;
	rcu_read_lock();
	program = rcu_dereference(memory->exe_file);
	if (program)
		snprintf(jit->told.program, sizeof(jit->told.program), "%pD", program);
	rcu_read_unlock();
	if (parent)
		jit->code = parent->code;
	if (parent && (parent->files[SPILE_PERF_MAP] || parent->files[SPILE_JITDUMP])) {
		jit->told.parent = parent->told.number;
		spile_jit_pin(parent);
	}
	++*user_count;
	__set_bit(slot, is_taken);
	return jits[slot] = jit;
}

void spile_jit_put(struct jit *jit)
{
	if (jit && !--jit->users && !READ_ONCE(jit->is_pinned))
		free_jit(jit);
}

static bool has_image(const struct jit *jit, u32 image)
{
	for (u32 i = 0; jit && i < SPILE_JIT_MAPPINGS; i++)
		if (READ_ONCE(jit->told.mappings[i].image) == image)
			return true;
	return false;
}

struct jit *spile_jit_numbered(u32 number)
{
	struct jit *jit =
		number - SPILE_FIRST_JIT < MOST_JITS ? jits[number - SPILE_FIRST_JIT] : NULL;

	for (u32 slot = 0; number & SPILE_FRAME_IN_IMAGE && !jit && slot < MOST_JITS; slot++)
		jit = has_image(jits[slot], number) ? jits[slot] : NULL;

	return jit && READ_ONCE(jit->is_pinned) ? jit : NULL;
}

/* A range only ever grows, so a walk that reads it meanwhile comes to no harm. */
void spile_jit_add_code(struct jit *jit, u64 start, u64 end)
{
	struct generated_code *code = &jit->code;
	struct code_range *nearest = code->ranges;
	u64 least_gap = U64_MAX;

	for (struct code_range *range = code->ranges; range < code->ranges + code->count; range++) {
		const u64 gap =
			max(start, range->start) - min3(end, range->end, max(start, range->start));

		if (gap < least_gap) {
			least_gap = gap;
			nearest = range;
		}
	}
	if (least_gap && code->count < ARRAY_SIZE(code->ranges)) {
		code->ranges[code->count] = (struct code_range){ start, end };
		smp_store_release(&code->count, code->count + 1);
		return;
	}
	WRITE_ONCE(nearest->start, min(nearest->start, start));
	WRITE_ONCE(nearest->end, max(nearest->end, end));
}

static u32 size_of(const struct inode *inode)
{
	return min_t(u64, i_size_read(inode), SPILE_STAMP_IS_TIME - 1);
}

bool spile_jit_take_file(struct jit *jit, const struct task_struct *task, enum spile_jit_file kind,
			 struct file *file)
{
	if (jit->told.owner.process != task->tgid)
		return false;
	if (jit->files[kind])
		return jit->inodes[kind] == file_inode(file);
	if (kind == SPILE_PERF_MAP)
		jit->told.first_map_size = size_of(file_inode(file));
	smp_store_release(&jit->files[kind], get_file(file));
	smp_store_release(&jit->inodes[kind], file_inode(file));
	return true;
}

/*
 * Stacks with different stamps are kept apart, so a stamp lasts for an epoch. That ends when the
 * jitdump grows. It also ends by itself, since a compiler may buffer what it writes, but later the
 * longer the file has been quiet. Two CPUs may both start an epoch, which does no harm.
 */
static u32 time_stamp(struct jit *jit, const struct inode *dump)
{
	const u32 now = div_u64(ktime_get_mono_fast_ns() - clock_origin, NSEC_PER_MSEC) + 1;
	const u32 size = i_size_read(dump);
	/* A file that is still empty has been quiet only since it was first seen. */
	const bool has_grown = size != READ_ONCE(jit->dump_size) || !READ_ONCE(jit->epoch);

	if (has_grown) {
		WRITE_ONCE(jit->dump_size, size);
		WRITE_ONCE(jit->dump_grew_at, now);
	}
	if (has_grown ||
	    now - READ_ONCE(jit->epoch) >
		    clamp_t(u32, (now - READ_ONCE(jit->dump_grew_at)) / QUIET_TIMES_AN_EPOCH,
			    SHORTEST_EPOCH, LONGEST_EPOCH))
		WRITE_ONCE(jit->epoch, now);
	return SPILE_STAMP_IS_TIME | READ_ONCE(jit->epoch);
}

static u32 stamp_of(struct jit *jit)
{
	const struct inode *dump = smp_load_acquire(&jit->inodes[SPILE_JITDUMP]);
	const struct inode *map = smp_load_acquire(&jit->inodes[SPILE_PERF_MAP]);

	return dump ? time_stamp(jit, dump) : map ? size_of(map) : 0;
}

static void note_mapping(struct jit *jit, const struct mapping *mapping)
{
	const u64 image = SPILE_FRAME_IN_IMAGE | mapping->image->number;
	struct spile_jit_mapping *const noted = jit->told.mappings;
	u32 place;

	for (place = 0; place < SPILE_JIT_MAPPINGS && smp_load_acquire(&noted[place].image);
	     place++)
		if (noted[place].image == image && noted[place].bias == mapping->bias)
			return;
	if (place == SPILE_JIT_MAPPINGS ||
	    atomic_cmpxchg(&jit->mapping_count, place, place + 1) != place)
		return;
	spile_jit_pin(jit);
	noted[place].bias = mapping->bias;
	smp_store_release(&noted[place].image, image);
}

void spile_jit_stamp_frames(struct jit *jit, const struct walk *walk, struct spile_frame *frames,
			    u32 count)
{
	const u32 stamp = stamp_of(jit);

	if (stamp && walk->without_cfi)
		note_mapping(jit, walk->without_cfi);
	for (struct spile_frame *frame = frames; frame < frames + count; frame++) {
		if (spile_frame_kind(*frame) != SPILE_FRAME_IN_PROCESS)
			continue;
		spile_jit_pin(jit);
		frame->owner = (frame->owner & ~SPILE_FRAME_NUMBER) | jit->told.number;
		frame->offset = stamp;
	}
}

void spile_jit_describe(const struct jit *jit, struct spile_jit *answer)
{
	const struct file *files[SPILE_JIT_FILES];

	for (u32 kind = 0; kind < SPILE_JIT_FILES; kind++)
		files[kind] = smp_load_acquire(&jit->files[kind]);
	*answer = jit->told;
	for (u32 kind = 0; kind < SPILE_JIT_FILES; kind++)
		answer->files[kind] =
			files[kind] ? spile_descriptor_for(&files[kind]->f_path) : -ENOENT;
}
