// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each file gets a lookout: a uprobe on its ELF header, whose filter always says no. It never
 * places a breakpoint, but the kernel asks that filter about every process that maps the file, now
 * or later. The filters of the real probes would not do, since the kernel stops asking once another
 * tracer of the same instruction has said yes.
 */
#include "runtime/kernel/probes/sightings.h"

#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/pid.h>
#include <linux/sched/signal.h>

/* One file of one probe point. A point's entries stand together. */
struct entry {
	const struct spile_probe *probe; /* the first of those in the file */
	struct sighting_need need;
	bool was_mapped; /* by any process */
	bool was_matched; /* by one that the probe is for */
};

struct lookout {
	struct compat_uprobe kernel;
	struct sightings *owner; /* NULL unless it is registered */
	s32 file;
};

struct sightings {
	struct lookout *lookouts; /* by file */
	u32 count;
	struct entry entries[];
};

/*
 * A kernel without CONFIG_MEMCG does not record whose an address space is, so the tasks are
 * searched. That is needed only as a lookout goes up: later, each process maps the file itself.
 * The caller holds the RCU lock.
 */
static const struct task_struct *find_user_of(const struct mm_struct *memory)
{
	const struct task_struct *process, *thread;

	thread = compat_memory_owner(memory);
	if (thread)
		return thread;
	for_each_process_thread(process, thread)
		if (READ_ONCE(thread->mm) == memory)
			return thread;
	return NULL;
}

static bool note_mapping(struct uprobe_consumer *consumer, struct mm_struct *memory)
{
	const struct lookout *lookout = container_of(consumer, struct lookout, kernel.consumer);
	struct sightings *all = lookout->owner;
	const struct task_struct *user = NULL;

	rcu_read_lock();
	for (struct entry *entry = all->entries; entry < all->entries + all->count; entry++) {
		if (entry->need.file != lookout->file || READ_ONCE(entry->was_matched))
			continue;
		WRITE_ONCE(entry->was_mapped, true);
		user = user ?: find_user_of(memory);
		if (spile_watch_covers(entry->need.watch, user, memory))
			WRITE_ONCE(entry->was_matched, true);
	}
	rcu_read_unlock();
	return false;
}

COMPAT_UPROBE_FILTER(filter, note_mapping)

static bool post_lookout(struct sightings *all, s32 file)
{
	struct lookout *lookout = &all->lookouts[file];

	if (lookout->owner)
		return true;
	*lookout = (struct lookout){
		.kernel = { .consumer = { .handler = compat_uprobe_ignore, .filter = filter },
			    .inode = spile_file(file)->inode },
		.owner = all,
		.file = file,
	};
	if (compat_uprobe_register(&lookout->kernel, 0))
		lookout->owner = NULL;
	return lookout->owner;
}

static bool is_process(pid_t id)
{
	bool exists;

	rcu_read_lock();
	exists = pid_task(find_vpid(id), PIDTYPE_TGID);
	rcu_read_unlock();
	return exists;
}

static bool are_alike(struct sighting_need a, struct sighting_need b)
{
	return a.file == b.file && a.watch->point == b.watch->point &&
	       a.watch->program == b.watch->program;
}

/* Returns the number of entries. If `entries` is NULL, it only counts. */
static u32 list_entries(const struct spile_probe_group *group,
			struct sighting_need (*need_of)(const struct spile_probe *),
			struct entry *entries)
{
	struct sighting_need last = {};
	u32 count = 0;

	for (const struct spile_probe *probe = group->probes; probe < group->probes + group->count;
	     probe++) {
		const struct sighting_need need = need_of(probe);

		if (!need.watch->point || (probe->condition && !*probe->condition) ||
		    (count && are_alike(last, need)))
			continue;
		if (entries)
			entries[count] = (struct entry){ probe, need };
		count++;
		last = need;
	}
	return count;
}

struct sightings *spile_sightings_start(const struct spile_probe_group *group,
					struct sighting_need (*need_of)(const struct spile_probe *))
{
	const u32 count = list_entries(group, need_of, NULL);
	struct sightings *all =
		count ? spile_allocate_zeroed(1, struct_size(all, entries, count) +
							 spile_script.file_count *
								 sizeof(struct lookout)) :
			NULL;

	if (!all)
		return NULL;
	all->lookouts = (struct lookout *)(all->entries + count);
	all->count = list_entries(group, need_of, all->entries);
	for (struct entry *entry = all->entries; entry < all->entries + count; entry++) {
		const struct sighting_need need = entry->need;

		/* Where nothing can be known, nothing is reported. */
		if (need.file == SPILE_ANY_PROGRAM ? is_process(need.watch->pid) :
						     !post_lookout(all, need.file))
			WRITE_ONCE(entry->was_matched, true);
	}
	return all;
}

/* Judges the point whose entries start at `first`, and returns where the next one's start. */
static const struct entry *judge_point(const struct entry *first, const struct entry *end)
{
	const struct entry *entry = first, *closest = first;
	bool was_matched = false;

	for (; entry < end && entry->need.watch->point == first->need.watch->point; entry++) {
		was_matched |= entry->was_matched;
		if (entry->was_mapped && !closest->was_mapped)
			closest = entry;
	}
	if (was_matched)
		return entry;
	if (closest->need.file == SPILE_ANY_PROGRAM)
		spile_note_trouble(closest->probe, SPILE_NO_SUCH_PROCESS);
	else
		spile_note_trouble(closest->probe, (closest->was_mapped ? SPILE_MAPPED_BY_OTHERS :
									  SPILE_NEVER_MAPPED) |
							   closest->need.file);
	return entry;
}

void spile_sightings_stop(struct sightings *sightings)
{
	if (!sightings)
		return;
	for (u32 i = 0; i < spile_script.file_count; i++)
		if (sightings->lookouts[i].owner)
			compat_uprobe_unregister(&sightings->lookouts[i].kernel);
	compat_uprobes_synchronize();
	for (const struct entry *entry = sightings->entries, *end = entry + sightings->count;
	     entry < end;)
		entry = judge_point(entry, end);
	kvfree(sightings);
}
