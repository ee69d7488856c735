// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * lib/elf/semaphores.c says which semaphores the kernel would get wrong. Those are found here by
 * their distance from the mark's own mapping.
 *
 * Nothing is recorded of a process, since a fork copies its semaphores and other runs share them.
 * The process's own memory has the state instead, and both steps can be repeated with no harm:
 *
 * - Raising makes a zero 1. A count that is there already may be another tracer's, which will take
 *   it away again, so it gains the bit PINNED.
 * - Lowering makes it zero, but only if no breakpoint is left on the mark. The kernel keeps a
 *   breakpoint for as long as any tracer wants it in that process, so the last run lowers it.
 *
 * A kprobe on perf_event_mmap() sees a file that is mapped during the run. The task then raises
 * its own semaphores, on its way back to user space.
 */
#include "runtime/kernel/probes/semaphores.h"

#include "runtime/kernel/compat/remote_pages.h"
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/deferred.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/kprobes.h>
#include <linux/rwsem.h>
#include <linux/sched/signal.h>

enum {
	PINNED = 1 << 14 /* the kernel takes a semaphore for a signed number */
};

enum step {
	STEP_RAISE_AT_START,
	STEP_RAISE_ON_MAPPING,
	STEP_LOWER,
};

struct mark {
	const struct spile_probe *probe;
	const struct spile_uprobe_details *details;
	struct inode *inode;
};

/* A uprobe that places no breakpoint. The kernel asks its filter about each process that maps the
 * file, while it holds that process's mmap_lock and keeps every fork waiting. */
struct visit {
	struct compat_uprobe kernel;
	struct task_struct *visitor;
	enum step step;
};

static struct mark *marks;
static u32 mark_count;
static bool is_raising; /* a task's deferred work holds `raising_lock` while it relies on this */
static DECLARE_RWSEM(raising_lock);

static bool maps_offset(const struct vm_area_struct *area, const struct inode *inode, u64 offset)
{
	return area && area->vm_file && file_inode(area->vm_file) == inode &&
	       offset - ((u64)area->vm_pgoff << PAGE_SHIFT) < area->vm_end - area->vm_start;
}

static u64 address_of(const struct vm_area_struct *area, u64 offset)
{
	return area->vm_start + offset - ((u64)area->vm_pgoff << PAGE_SHIFT);
}

/* Whether the data of a file that is loaded at `bias` has been mapped too. */
static bool has_data(struct mm_struct *memory, const struct mark *mark, u64 bias)
{
	const struct spile_semaphore_details *semaphore = mark->details->semaphore;
	const u64 data = bias + semaphore->data_address, counter = bias + semaphore->address;
	const struct vm_area_struct *area = find_vma(memory, data);

	if (!maps_offset(area, mark->inode, semaphore->data_offset) ||
	    address_of(area, semaphore->data_offset) != data)
		return false;
	area = find_vma(memory, counter);
	return area && area->vm_start <= counter &&
	       (area->vm_flags & (VM_WRITE | VM_SHARED)) == VM_WRITE;
}

static bool read_memory(struct mm_struct *memory, u64 address, void *to, size_t size)
{
	struct page *page = compat_get_remote_page(memory, address, FOLL_FORCE);

	if (!page)
		return false;
	memcpy(to, page_address(page) + offset_in_page(address), size);
	put_page(page);
	return true;
}

static bool write_counter(struct mm_struct *memory, u64 address, u16 value)
{
	struct page *page = compat_get_remote_page(memory, address, FOLL_WRITE);

	if (!page)
		return false;
	WRITE_ONCE(*(u16 *)(page_address(page) + offset_in_page(address)), value);
	set_page_dirty_lock(page);
	put_page(page);
	return true;
}

static bool is_covered(const struct mark *mark, struct mm_struct *memory)
{
	return spile_watch_covers_memory(&mark->details->watch, memory);
}

static bool has_breakpoint(struct mm_struct *memory, const struct mark *mark, u64 bias)
{
	u8 byte;

	return read_memory(memory, bias + mark->details->address, &byte, sizeof(byte)) &&
	       byte != mark->details->semaphore->mark_byte;
}

static void take_step(struct mm_struct *memory, const struct mark *mark, u64 bias, enum step step)
{
	const u64 address = bias + mark->details->semaphore->address;
	u16 count = 0;

	if (step == STEP_LOWER) {
		if (read_memory(memory, address, &count, sizeof(count)) && count &&
		    !has_breakpoint(memory, mark, bias))
			write_counter(memory, address, 0);
	} else if (!read_memory(memory, address, &count, sizeof(count)) ||
		   !write_counter(memory, address,
				  count && step == STEP_RAISE_AT_START ? count | PINNED :
				  count				       ?:
									 1)) {
		if (!fatal_signal_pending(current))
			spile_note_trouble(mark->probe, SPILE_SEMAPHORE_NOT_RAISED);
	}
}

/* Whether an earlier mark has raised the same semaphore in this process. */
static bool is_repeat(const struct mark *mark, struct mm_struct *memory)
{
	for (const struct mark *earlier = marks; earlier < mark; earlier++)
		if (earlier->inode == mark->inode &&
		    earlier->details->semaphore->address == mark->details->semaphore->address &&
		    is_covered(earlier, memory))
			return true;
	return false;
}

/* Takes the step in each copy of the file that the process has loaded. Needs its mmap_lock. */
static void take_steps(struct mm_struct *memory, const struct inode *inode, enum step step)
{
	for (const struct vm_area_struct *code = find_vma(memory, 0); code;
	     code = find_vma(memory, code->vm_end)) {
		if (!(code->vm_flags & VM_EXEC) || !code->vm_file ||
		    file_inode(code->vm_file) != inode)
			continue;
		for (const struct mark *mark = marks; mark < marks + mark_count; mark++) {
			const u64 offset = mark->details->offset;
			const u64 bias = address_of(code, offset) - mark->details->address;

			if (maps_offset(code, mark->inode, offset) &&
			    has_data(memory, mark, bias) &&
			    (step == STEP_LOWER ||
			     (is_covered(mark, memory) &&
			      (step == STEP_RAISE_ON_MAPPING || !is_repeat(mark, memory)))))
				take_step(memory, mark, bias, step);
		}
	}
}

static void raise_own(u64 inode)
{
	down_read(&raising_lock);
	if (is_raising && current->mm && !mmap_read_lock_killable(current->mm)) {
		take_steps(current->mm, (const struct inode *)inode, STEP_RAISE_ON_MAPPING);
		mmap_read_unlock(current->mm);
	}
	up_read(&raising_lock);
}

/*
 * Any mapping of the file may be the last that was missing. Linkers choose the order of segments,
 * and the loader clears a semaphore in .bss between two of its calls.
 */
static int on_mapping(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct vm_area_struct *area =
		(const struct vm_area_struct *)regs_get_kernel_argument(regs, 0);

	if (!area->vm_file || area->vm_mm != current->mm)
		return 0;
	for (const struct mark *mark = marks; mark < marks + mark_count; mark++) {
		if (file_inode(area->vm_file) != mark->inode || !is_covered(mark, current->mm))
			continue;
		if (spile_defer_call(raise_own, (u64)mark->inode))
			break;
		spile_note_trouble(mark->probe, SPILE_SEMAPHORE_NOT_RAISED);
	}
	return 0;
}

static struct kprobe mapping_probe = { .symbol_name = "perf_event_mmap",
				       .pre_handler = on_mapping };

static bool visit_process(struct uprobe_consumer *consumer, struct mm_struct *memory)
{
	const struct visit *visit = container_of(consumer, struct visit, kernel.consumer);

	if (current == READ_ONCE(visit->visitor))
		take_steps(memory, visit->kernel.inode, visit->step);
	return false;
}

COMPAT_UPROBE_FILTER(filter, visit_process)

static int visit_processes(const struct mark *mark, enum step step)
{
	struct visit visit = {
		.kernel = { .consumer = { .handler = compat_uprobe_ignore, .filter = filter },
			    .inode = mark->inode,
			    .offset = mark->details->offset },
		.visitor = current,
		.step = step,
	};
	const int result = compat_uprobe_register(&visit.kernel, 0);

	WRITE_ONCE(visit.visitor, NULL);
	if (!result) {
		compat_uprobe_unregister(&visit.kernel);
		compat_uprobes_synchronize();
	}
	return result;
}

static void visit_files(enum step step)
{
	for (const struct mark *mark = marks; mark < marks + mark_count; mark++) {
		const struct mark *first = marks;

		while (first->inode != mark->inode)
			first++;
		if (first == mark && visit_processes(mark, step) && step != STEP_LOWER)
			spile_note_trouble(mark->probe, SPILE_SEMAPHORE_NOT_RAISED);
	}
}

static bool needs_raising(const struct spile_probe *probe)
{
	const struct spile_uprobe_details *details = probe->details;

	return details->semaphore && !details->semaphore->is_left_to_kernel &&
	       (!probe->condition || *probe->condition);
}

int spile_semaphores_raise(const struct spile_probe_group *group)
{
	u32 count = 0;
	int result;

	for (u32 i = 0; i < group->count; i++)
		count += needs_raising(&group->probes[i]);
	if (!count)
		return 0;
	marks = spile_allocate_zeroed(count, sizeof(*marks));
	if (!marks)
		return -ENOMEM;
	for (const struct spile_probe *probe = group->probes; mark_count < count; probe++) {
		const struct spile_uprobe_details *details = probe->details;

		if (needs_raising(probe))
			marks[mark_count++] =
				(struct mark){ probe, details, spile_file(details->file)->inode };
	}
	is_raising = true;
	result = register_kprobe(&mapping_probe);
	is_raising = !result;
	if (!result)
		visit_files(STEP_RAISE_AT_START);
	return result;
}

void spile_semaphores_lower(void)
{
	if (is_raising) {
		unregister_kprobe(&mapping_probe);
		down_write(&raising_lock);
		is_raising = false;
		up_write(&raising_lock);
		visit_files(STEP_LOWER);
	}
	kvfree(marks);
}
