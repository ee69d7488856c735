// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds where the current process has mapped a file that the script names, for its global
 * variables.
 */
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/memory/memory_lock.h"

enum {
	WORK_PER_AREA = 300
};

int64_t spile_file_address(struct spile_context *c, int64_t number, int64_t offset)
{
	u64 start = 0;

	if (c->probe->context == SPILE_IN_TASK && c->task == current && memory_try_lock()) {
		for (struct vm_area_struct *area = find_vma(current->mm, 0);
		     area && !start && spile_work(c, WORK_PER_AREA);
		     area = find_vma(current->mm, area->vm_end))
			if (area->vm_file && !area->vm_pgoff &&
			    file_inode(area->vm_file) == spile_file(number)->inode)
				start = area->vm_start;
		memory_unlock();
	}
	if (!start && !spile_unwinding(c))
		spile_fail(c, "cannot find %pD among this process's mappings",
			   spile_file(number)->file);
	return start + offset;
}
