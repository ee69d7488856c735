// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A script knows an address in another module as a distance from one of that module's symbols, its
 * anchor. This file keeps the anchors up to date as modules come and go, and has the providers
 * follow them.
 */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/core/groups.h"

#include <linux/kobject.h>
#include <linux/module.h>

/* The module's build id note is somewhere in its read-only data. */
static bool has_build_id(const struct module *module, const struct spile_anchor *anchor)
{
	size_t size;
	const char *data = compat_module_constants(module, &size);

	for (size_t at = 0; at + anchor->build_id_size <= size; at += sizeof(u32))
		if (!memcmp(data + at, anchor->build_id, anchor->build_id_size))
			return true;
	return false;
}

static u64 find_symbol_in(struct module *module, const char *name)
{
	const struct mod_kallsyms *symbols;
	u64 address = 0;

	rcu_read_lock_sched();
	symbols = rcu_dereference_sched(module->kallsyms);
	for (u32 i = 1; !address && i < symbols->num_symtab; i++)
		if (!strcmp(symbols->strtab + symbols->symtab[i].st_name, name))
			address = symbols->symtab[i].st_value;
	rcu_read_unlock_sched();
	return address;
}

static void set_anchor(struct spile_anchor *anchor, struct module *module)
{
	anchor->is_other_build = module && !has_build_id(module, anchor);
	WRITE_ONCE(anchor->address,
		   module && !anchor->is_other_build ? find_symbol_in(module, anchor->symbol) : 0);
}

static int update(struct module *module, bool is_there, bool is_early)
{
	bool concerns_script = false;

	mutex_lock(&spile_arming_mutex);
	for (u32 i = 0; i < spile_script.anchor_count; i++) {
		if (!strcmp(spile_script.anchors[i].module, module->name)) {
			set_anchor(&spile_script.anchors[i], is_there ? module : NULL);
			concerns_script = true;
		}
	}
	if (concerns_script)
		spile_groups_follow_anchors(is_early);
	mutex_unlock(&spile_arming_mutex);
	return NOTIFY_DONE;
}

static int before_kernel(struct notifier_block *block, unsigned long state, void *module)
{
	return state == MODULE_STATE_GOING ? update(module, false, true) : NOTIFY_DONE;
}

static int after_kernel(struct notifier_block *block, unsigned long state, void *module)
{
	return state == MODULE_STATE_COMING || state == MODULE_STATE_GOING ?
		       update(module, state == MODULE_STATE_COMING, false) :
		       NOTIFY_DONE;
}

/* These priorities put one notifier before those of kprobes and tracepoints, and one after. */
static struct notifier_block early = { .notifier_call = before_kernel, .priority = 2 };
static struct notifier_block late = { .notifier_call = after_kernel, .priority = -1 };

/* find_module() is not exported, but every module has a kobject beside ours. */
static void take_in_loaded(const char *name)
{
	struct kobject *found = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, name);
	struct module *module =
		found ? container_of(found, struct module_kobject, kobj)->mod : NULL;

	if (module && try_module_get(module)) {
		update(module, true, false);
		module_put(module);
	}
	kobject_put(found);
}

static int create(void)
{
	const struct spile_anchor *anchors = spile_script.anchors;
	const int result = register_module_notifier(&early) ?: register_module_notifier(&late);

	for (u32 i = 0; !result && i < spile_script.anchor_count; i++)
		if (!anchors[i].address && !anchors[i].is_other_build)
			take_in_loaded(anchors[i].module);
	return result;
}

static void destroy(void)
{
	unregister_module_notifier(&late);
	unregister_module_notifier(&early);
}

const struct spile_facility spile_module_watcher = { .create = create, .destroy = destroy };

int64_t spile_module_address(struct spile_context *c, int64_t anchor, int64_t offset)
{
	const u64 base = READ_ONCE(spile_script.anchors[anchor].address);

	if (!base)
		spile_fail(c, "the module %s is not loaded", spile_script.anchors[anchor].module);
	return base + offset;
}
