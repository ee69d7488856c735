/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The size of a loaded module. Since commit ac3b43283923 ("module: replace module_layout with
 * module_memory"), in Linux 6.4, a module has one region for each kind of its memory.
 */
#pragma once

#include <linux/module.h>

struct compat_module_size {
	u64 text, data; /* in bytes, without what was freed after the module's init */
};

static inline struct compat_module_size compat_size_of_module(const struct module *module)
{
	struct compat_module_size size = {};

#ifdef for_class_mod_mem_type
	size.text = module->mem[MOD_TEXT].size;
	for_class_mod_mem_type(type, core_data) size.data += module->mem[type].size;
#else
	size.text = module->core_layout.text_size;
	size.data = module->core_layout.size - size.text;
#endif
	return size;
}
