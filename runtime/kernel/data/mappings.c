/* Where the current process has mapped a file that the script names. */
#include "runtime/kernel/core/addresses.h"

#include <linux/mm.h>

int64_t spile_file_address(struct spile_context *c, int64_t number, int64_t offset)
{
	struct mm_struct *memory =
		c->probe->context == SPILE_IN_TASK && c->task == current ? current->mm : NULL;
	struct vm_area_struct *area;
	u64 start = 0;

	if (memory && mmap_read_trylock(memory)) {
		VMA_ITERATOR(areas, memory, 0);

		for_each_vma(areas, area) {
			if (area->vm_file && !area->vm_pgoff &&
			    file_inode(area->vm_file) == spile_file(number)->inode) {
				start = area->vm_start;
				break;
			}
		}
		mmap_read_unlock(memory);
	}
	if (!start)
		spile_fail(c, "cannot find %pD among this process's mappings",
			   spile_file(number)->file);
	return start + offset;
}
