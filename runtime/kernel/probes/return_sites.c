// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A site is a uprobe, known by its file and offset, and lasts until the run ends.
 *
 * A process chooses its own return addresses, and could choose one inside an instruction of a
 * library that others use. So a site's breakpoint goes only into the processes that ask for it. The
 * kernel puts it into the first when the uprobe is registered. A module cannot have it put into
 * another without registering again, which takes a grace period and holds up every fork meanwhile.
 * So each later process has the breakpoint written as a debugger would write it. The kernel takes
 * the breakpoints out of all of them alike.
 *
 * A uprobe's handler holds locks that registering needs, so a worker registers while the process
 * waits, for a bounded time.
 */
#include "runtime/kernel/probes/return_sites.h"

#include "arch_uprobes.h"
#include "runtime/kernel/compat/files.h"
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/memory.h"

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hashtable.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

enum {
	MOST_SITES = 16384,
	BUCKET_BITS = 10,
	LONGEST_WAIT = 5 * HZ,
};

enum site_state {
	SITE_REGISTERING,
	SITE_READY,
	SITE_FAILED,
	SITE_UNREACHED, /* the trap that a compiler puts after a call that never returns */
};

struct site {
	struct compat_uprobe kernel;
	struct hlist_node link;
	struct file *file;
	enum site_state state;
	bool is_registered;
	u8 code[ARCH_LONGEST_INSTRUCTION]; /* as the file had it when the site was added */

	/* These are used only while the uprobe is being registered. */
	struct work_struct work;
	struct mm_struct *first_memory;
	struct task_struct *worker;
	bool is_placed;
};

static struct site *sites;
static u32 site_count;
static DEFINE_HASHTABLE(buckets, BUCKET_BITS); /* only added to, so read with no lock */
static DEFINE_SPINLOCK(adding);
static DECLARE_WAIT_QUEUE_HEAD(registrations);
static void (*report_hit)(struct pt_regs *regs);

static int on_hit(struct uprobe_consumer *consumer, COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	report_hit(regs);
	return 0;
}

/*
 * The uprobe's filter. The kernel calls it when the site is registered, and when a process maps the
 * file for itself. It also calls it when another tracer leaves the same instruction, and then the
 * breakpoints must stay.
 */
static bool should_break_in(struct uprobe_consumer *consumer, struct mm_struct *memory)
{
	struct site *site = container_of(consumer, struct site, kernel.consumer);

	if (current != READ_ONCE(site->worker))
		return memory != current->mm;
	site->is_placed |= memory == site->first_memory;
	return memory == site->first_memory;
}

COMPAT_UPROBE_FILTER(filter, should_break_in)

/* Until the kernel has placed one breakpoint itself, it has no copy of the instruction to run. */
static void register_site(struct work_struct *work)
{
	struct site *site = container_of(work, struct site, work);

	WRITE_ONCE(site->worker, current);
	site->is_registered = !compat_uprobe_register(&site->kernel, 0);
	WRITE_ONCE(site->worker, NULL);
	smp_store_release(&site->state,
			  site->is_registered && site->is_placed ? SITE_READY : SITE_FAILED);
	wake_up_all(&registrations);
	mmput(site->first_memory);
}

bool spile_is_served_by_kernel(const struct inode *inode)
{
	const struct super_block *file_system = inode->i_sb;

	return file_system->s_magic == TMPFS_MAGIC ||
	       (file_system->s_user_ns == &init_user_ns && !compat_is_on_fuse(inode));
}

/*
 * Returns a reference to the file that is mapped at the address, or NULL if no uprobe can go there.
 */
static struct file *file_at(u64 address, loff_t *offset, bool *may_be_code)
{
	const unsigned long relevant = VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB;
	const struct vm_area_struct *area;
	struct file *file = NULL;

	if (mmap_read_lock_killable(current->mm))
		return NULL;
	area = find_vma(current->mm, address);
	*may_be_code = area && area->vm_start <= address && area->vm_flags & VM_EXEC;
	if (*may_be_code && area->vm_file && (area->vm_flags & relevant) == VM_EXEC &&
	    spile_is_served_by_kernel(file_inode(area->vm_file))) {
		file = get_file(area->vm_file);
		*offset = address - area->vm_start + ((loff_t)area->vm_pgoff << PAGE_SHIFT);
	}
	mmap_read_unlock(current->mm);
	return file;
}

static struct site *find_site(const struct inode *inode, loff_t offset)
{
	struct site *site, *found = NULL;

	rcu_read_lock();
	hash_for_each_possible_rcu(buckets, site, link, (u64)inode + offset)
		if (site->kernel.inode == inode && site->kernel.offset == offset)
			found = site;
	rcu_read_unlock();
	return found;
}

/* A site that cannot be probed is added too, so that its file is not read again for each call. */
static struct site *add_site(struct file *file, loff_t offset, const u8 *code)
{
	struct inode *inode = file_inode(file);
	struct site *site;

	spin_lock(&adding);
	site = find_site(inode, offset);
	if (!site && site_count < MOST_SITES) {
		site = &sites[site_count++];
		*site = (struct site){
			.kernel = { .consumer = { .handler = on_hit, .filter = filter },
				    .inode = inode,
				    .offset = offset },
			.file = get_file(file),
			.first_memory = current->mm,
		};
		memcpy(site->code, code, sizeof(site->code));
		INIT_WORK(&site->work, register_site);
		if (arch_can_uprobe(code) && spile_claim_memory(COMPAT_UPROBE_BYTES)) {
			mmget(current->mm);
			queue_work(system_long_wq, &site->work);
		} else {
			site->state = arch_is_unreachable(code) ? SITE_UNREACHED : SITE_FAILED;
		}
		hash_add_rcu(buckets, &site->link, (u64)inode + offset);
	}
	spin_unlock(&adding);
	return site;
}

/* What lies past the end of the file is given as zeros. */
static bool read_code(struct file *file, loff_t offset, u8 code[ARCH_LONGEST_INSTRUCTION])
{
	memset(code, 0, ARCH_LONGEST_INSTRUCTION);
	return kernel_read(file, code, ARCH_LONGEST_INSTRUCTION, &offset) > 0;
}

static enum site_state await_site(const struct site *site)
{
	wait_event_killable_timeout(registrations, READ_ONCE(site->state) != SITE_REGISTERING,
				    LONGEST_WAIT);
	return smp_load_acquire(&site->state);
}

/*
 * The kernel will run its own copy of the instruction, so the file and the process must both still
 * have that instruction.
 */
static bool put_breakpoint(const struct site *site, u64 address)
{
	uprobe_opcode_t present, breakpoint = UPROBE_SWBP_INSN;
	const int size = sizeof(present);
	u8 code[ARCH_LONGEST_INSTRUCTION];

	if (!copy_from_user_nofault(&present, (const void __user *)address, size) &&
	    present == breakpoint)
		return true;
	if (!read_code(site->file, site->kernel.offset, code) ||
	    memcmp(code, site->code, sizeof(code)) ||
	    access_process_vm(current, address, &present, size, FOLL_FORCE) != size)
		return false;
	return present == breakpoint || (!memcmp(&present, code, size) &&
					 access_process_vm(current, address, &breakpoint, size,
							   FOLL_FORCE | FOLL_WRITE) == size);
}

bool spile_return_site_watch(u64 address)
{
	u8 code[ARCH_LONGEST_INSTRUCTION];
	const struct site *site;
	enum site_state state;
	loff_t offset;
	bool may_be_code = true;
	struct file *file = file_at(address, &offset, &may_be_code);

	/* Nothing returns to what is not code: the function was not entered by a call. */
	if (!file)
		return !may_be_code;
	site = find_site(file_inode(file), offset);
	if (!site && read_code(file, offset, code))
		site = add_site(file, offset, code);
	fput(file);
	state = site ? await_site(site) : SITE_FAILED;
	return state == SITE_UNREACHED || (state == SITE_READY && put_breakpoint(site, address));
}

int spile_return_sites_start(void (*hit)(struct pt_regs *regs))
{
	report_hit = hit;
	sites = spile_allocate_gently(MOST_SITES * sizeof(*sites));
	return sites ? 0 : -ENOMEM;
}

void spile_return_sites_stop(void)
{
	for (u32 i = 0; i < site_count; i++) {
		flush_work(&sites[i].work);
		if (sites[i].is_registered)
			compat_uprobe_unregister(&sites[i].kernel);
	}
	if (site_count)
		compat_uprobes_synchronize();
	for (u32 i = 0; i < site_count; i++)
		fput(sites[i].file);
	kvfree(sites);
}
