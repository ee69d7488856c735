// SPDX-License-Identifier: GPL-2.0-or-later
/* The least that a probe can cost: each handler adds 1 to a counter of its CPU. For Linux 6.1. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/tracepoint.h>
#include <linux/uprobes.h>

static char *function, *program;
static ulong offset;
module_param(function, charp, 0);
module_param(program, charp, 0);
module_param(offset, ulong, 0);

static DEFINE_PER_CPU(u64, hits);

static void on_tracepoint(void *unused, struct pt_regs *regs, long number)
{
	this_cpu_inc(hits);
}

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	this_cpu_inc(hits);
	return 0;
}

static int on_uprobe(struct uprobe_consumer *consumer, struct pt_regs *regs)
{
	this_cpu_inc(hits);
	return 0;
}

static struct tracepoint *sys_enter;
static struct kprobe kprobe = { .pre_handler = on_kprobe };
static struct uprobe_consumer consumer = { .handler = on_uprobe };
static struct path path;

static void find_sys_enter(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sys_enter"))
		sys_enter = tracepoint;
}

static int __init floor_init(void)
{
	kprobe.symbol_name = function;
	if (function)
		return register_kprobe(&kprobe);
	if (program)
		return kern_path(program, LOOKUP_FOLLOW, &path) ?:
			       uprobe_register(d_real_inode(path.dentry), offset, &consumer);
	for_each_kernel_tracepoint(find_sys_enter, NULL);
	return sys_enter ? tracepoint_probe_register(sys_enter, on_tracepoint, NULL) : -ENOENT;
}

static void __exit floor_exit(void)
{
	u64 total = 0;
	int cpu;

	if (function) {
		unregister_kprobe(&kprobe);
	} else if (program) {
		uprobe_unregister(d_real_inode(path.dentry), offset, &consumer);
		path_put(&path);
	} else {
		tracepoint_probe_unregister(sys_enter, on_tracepoint, NULL);
		tracepoint_synchronize_unregister();
	}
	for_each_possible_cpu(cpu)
		total += per_cpu(hits, cpu);
	pr_info("floor counted %llu\n", total);
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_LICENSE("GPL");
