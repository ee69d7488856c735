// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps the code maps of processes.h up to date, from four hooks and a scan:
 *
 * - A kprobe on perf_event_mmap(), which the kernel calls for each new mapping and each mprotect().
 * - A kprobe on fd_install(), which sees a JIT compiler open its perf map or its jitdump.
 * - The sched_process_fork tracepoint, which gives a child its parent's map before it runs.
 * - The sched_process_exit tracepoint, which drops the map with the process's last thread.
 * - A scan of the VMAs of the processes that existed already.
 *
 * The hooks are attached before the scan, so no mapping falls between the two. The scan holds
 * mmap_lock, which keeps it in order with the process's own changes.
 */
#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/credentials.h"
#include "runtime/kernel/unwind/processes.h"
#include "runtime/kernel/unwind/atomic_memory.h"
#include "runtime/kernel/core/memory.h"

#include <linux/delay.h>
#include <linux/file.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

enum {
	/*
	 * The scan is repeated for a process that forked meanwhile, or whose mmap_lock was taken.
	 */
	SCAN_ROUNDS = 10,
	SPARE_TASKS = 64,
};

static bool is_vdso(struct vm_area_struct *area)
{
	const char *name = area->vm_ops && area->vm_ops->name ? area->vm_ops->name(area) : NULL;

	return name && !strcmp(name, "[vdso]");
}

/*
 * Shared mappings are left out, since shared anonymous memory has a file too. So are offsets that
 * do not fit in a frame's 32 bits, and the vDSO of a 32-bit program.
 */
static bool is_image(struct vm_area_struct *area)
{
	const struct file *file = area->vm_file;

	if (!file)
		return is_vdso(area) && area->vm_start > U32_MAX;
	return S_ISREG(file_inode(file)->i_mode) && file->f_mode & FMODE_READ &&
	       !(area->vm_flags & VM_SHARED) &&
	       area->vm_pgoff + vma_pages(area) <= U32_MAX >> PAGE_SHIFT;
}

/* Returns whether the file is one in which the task's process names its code. */
static bool note_jit_file(struct task_struct *task, const struct mm_struct *memory,
			  struct file *file)
{
	const enum spile_jit_file kind = spile_jit_file_kind(task, file);

	if (kind != SPILE_JIT_FILES)
		spile_process_add_jit_file(task, memory, kind, file);
	return kind != SPILE_JIT_FILES;
}

/*
 * A compiler maps its jitdump as code only so that a profiler sees the file. An area that has
 * operations but no file is one of the kernel's own, such as that of uprobes.
 */
static const struct image_slot *note_area(struct task_struct *task, struct vm_area_struct *area)
{
	const bool is_marker = area->vm_file && note_jit_file(task, area->vm_mm, area->vm_file);
	const bool has_image = !is_marker && is_image(area);
	const struct image_slot *image = has_image ? spile_image_for(task, area->vm_file) : NULL;
	const u64 offset = area->vm_file ? area->vm_pgoff << PAGE_SHIFT : 0;

	if (!is_marker && !has_image && (area->vm_file || !area->vm_ops))
		spile_process_add_generated_code(task, area->vm_mm, area->vm_start, area->vm_end);
	spile_process_map(
		task, area->vm_mm,
		(struct mapping){ area->vm_start, area->vm_end, area->vm_start - offset, image });
	return image;
}

static int on_new_descriptor(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct file *file = (struct file *)regs_get_kernel_argument(regs, 1);

	if (file->f_mode & FMODE_WRITE && current->mm)
		note_jit_file(current, current->mm, file);
	return 0;
}

static int on_mapping(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct vm_area_struct *area = (struct vm_area_struct *)regs_get_kernel_argument(regs, 0);
	const struct image_slot *image = area->vm_flags & VM_EXEC && area->vm_mm == current->mm ?
						 note_area(current, area) :
						 NULL;

	if (image)
		spile_wait_for_image(image);
	return 0;
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (child->mm && child->tgid != parent->tgid)
		spile_process_fork(parent, child);
}

static void on_exit(void *unused, struct task_struct *task)
{
	if (!atomic_read(&task->signal->live))
		spile_process_exit(task);
}

static struct kprobe kprobes[] = {
	{ .symbol_name = "perf_event_mmap", .pre_handler = on_mapping },
	{ .symbol_name = "fd_install", .pre_handler = on_new_descriptor },
};
static struct kprobe *kprobe_list[] = { &kprobes[0], &kprobes[1] };
static bool are_kprobes_registered;
static struct hook hooks[] = { { "sched_process_exit", on_exit },
			       { "sched_process_fork", on_fork } };

static void scan_for_perf_map(struct task_struct *task, const struct mm_struct *memory)
{
	struct file *file;
	bool has_jit;

	rcu_read_lock();
	has_jit = spile_code_of(task, memory).jit;
	rcu_read_unlock();
	file = has_jit ? spile_find_perf_map(task) : NULL;
	if (file) {
		spile_process_add_jit_file(task, memory, SPILE_PERF_MAP, file);
		fput(file);
	}
}

static void scan_task(struct task_struct *task)
{
	struct mm_struct *memory = get_task_mm(task);
	struct vm_area_struct *area;

	if (memory && mmap_read_trylock(memory)) {
		for (area = find_vma(memory, 0); area; area = find_vma(memory, area->vm_end))
			if (area->vm_flags & VM_EXEC)
				note_area(task, area);
		spile_process_mark_scanned(task);
		mmap_read_unlock(memory);
		scan_for_perf_map(task, memory);
	}
	if (memory)
		compat_mmput_without_waiting(memory);
}

/*
 * Takes a reference to one live thread of each process that has not been scanned, as far as `room`
 * goes. Returns the number of such processes, which may be more.
 */
static u32 list_unscanned(struct task_struct **tasks, u32 room)
{
	struct task_struct *process, *task;
	u32 count = 0;

	rcu_read_lock();
	for_each_process(process) {
		if (process->flags & PF_KTHREAD || spile_process_is_scanned(process))
			continue;
		for_each_thread(process, task) {
			if (!READ_ONCE(task->mm))
				continue;
			if (count++ < room)
				tasks[count - 1] = get_task_struct(task);
			break;
		}
	}
	rcu_read_unlock();
	return count;
}

static int scan_processes(void)
{
	for (u32 round = 0, count; round < SCAN_ROUNDS && (count = list_unscanned(NULL, 0));
	     round++) {
		const u32 room = count + SPARE_TASKS;
		struct task_struct **tasks = spile_allocate_zeroed(room, sizeof(*tasks));

		if (!tasks)
			return -ENOMEM;
		if (round)
			msleep(round);
		count = min(list_unscanned(tasks, room), room);
		for (u32 i = 0; i < count; i++) {
			scan_task(tasks[i]);
			put_task_struct(tasks[i]);
			cond_resched();
		}
		kvfree(tasks);
	}
	return 0;
}

static int create(void)
{
	int result = spile_atomic_memory_create() ?: spile_images_create();

	spile_jits_create();
	for (u32 i = 0; !result && i < ARRAY_SIZE(hooks); i++)
		result = spile_hook_attach(&hooks[i]);
	result = result ?: register_kprobes(kprobe_list, ARRAY_SIZE(kprobe_list));
	are_kprobes_registered = !result;
	return result ?: scan_processes();
}

static void finish(void)
{
	if (are_kprobes_registered)
		unregister_kprobes(kprobe_list, ARRAY_SIZE(kprobe_list));
	are_kprobes_registered = false;
	spile_images_finish();
}

static void destroy(void)
{
	spile_waiters_release_all();
	finish();
	spile_hooks_detach(hooks, ARRAY_SIZE(hooks));
	spile_processes_destroy();
	spile_images_destroy();
}

static long control(unsigned int call, void __user *argument)
{
	return call == SPILE_CONTROL_JIT ? spile_process_describe_jit(argument) :
					   spile_images_control(call, argument);
}

const struct spile_facility spile_user_stacks = {
	.create = create,
	.finish = finish,
	.destroy = destroy,
	.unload = spile_atomic_memory_unload,
	.control = control,
};

/* This serves a script that wants the kernel's source lines, and nothing of any process. */
const struct spile_facility spile_kernel_lines = { .destroy = spile_images_destroy,
						   .control = spile_images_control };
