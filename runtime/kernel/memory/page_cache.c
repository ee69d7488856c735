// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/memory/page_cache.h"

#include "runtime/kernel/memory/memory_lock.h"

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

/*
 * A private copy of the page leaves a page table entry even while it is swapped out or migrating.
 * So with no entry at all, the file's page is what a fault would bring. The kernel does not free
 * page tables while interrupts are off.
 */
static bool has_no_page_entry(struct mm_struct *mm, u64 address)
{
	pgd_t pgd = READ_ONCE(*pgd_offset(mm, address));
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;

	if (pgd_none(pgd))
		return true;
	p4d = READ_ONCE(*p4d_offset(&pgd, address));
	if (p4d_none(p4d))
		return true;
	pud = READ_ONCE(*pud_offset(&p4d, address));
	if (pud_none(pud) || !pud_present(pud) || pud_bad(pud))
		return pud_none(pud);
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (pmd_none(pmd) || !pmd_present(pmd) || pmd_bad(pmd))
		return pmd_none(pmd);
	return pte_none(READ_ONCE(*pte_offset_kernel(&pmd, address)));
}

static bool copy_from_page(void *to, struct page *page, u64 address, u32 size)
{
	return PageUptodate(page) && !PageHWPoison(page) &&
	       !copy_from_kernel_nofault(to, page_address(page) + offset_in_page(address), size);
}

static bool read_with_reference(void *to, struct address_space *file, pgoff_t index, u64 address,
				u32 size)
{
	struct page *page = find_get_page(file, index);
	const bool readable = page && copy_from_page(to, page, address, size);

	if (page)
		put_page(page);
	return readable;
}

/*
 * For PREEMPT_RT, where dropping a page's last reference would take a sleeping lock. No reference
 * is taken, and what was read counts only if the page is still the file's afterwards.
 */
static bool read_without_reference(void *to, struct address_space *file, pgoff_t index, u64 address,
				   u32 size)
{
	struct page *page = xa_load(&file->i_pages, index);

	if (!page || xa_is_value(page) || PageCompound(page) ||
	    !copy_from_page(to, page, address, size))
		return false;
	smp_rmb();
	return xa_load(&file->i_pages, index) == page;
}

bool spile_read_cached_page(struct mm_struct *mm, void *to, u64 address, u32 size)
{
	struct vm_area_struct *area = find_vma(mm, address);

	if (!area || address < area->vm_start || !area->vm_file || !(area->vm_flags & VM_READ) ||
	    area->vm_flags & (VM_SPECIAL | VM_HUGETLB) ||
	    !S_ISREG(file_inode(area->vm_file)->i_mode))
		return false;
	if (area->anon_vma && !has_no_page_entry(mm, address))
		return false;
	return (COMPAT_SPINLOCKS_SLEEP ? read_without_reference : read_with_reference)(
		to, area->vm_file->f_mapping,
		area->vm_pgoff + ((address - area->vm_start) >> PAGE_SHIFT), address, size);
}

bool spile_read_untouched_page(void *to, u64 address, u32 size)
{
	bool readable;

	if (!memory_try_lock())
		return false;
	readable = spile_read_cached_page(current->mm, to, address, size);
	memory_unlock();
	return readable;
}
