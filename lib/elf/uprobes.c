// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/uprobes.h"

#include "lib/elf/binary.h"

#define ADDRESS_OF(name) &name##_uprobes,

static const struct arch_uprobes *hooks_for(const struct binary *binary)
{
	static const struct arch_uprobes *const all[] = { FOR_EACH_ARCH(ADDRESS_OF) };

	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		if (all[i]->arch == binary->arch)
			return all[i];
	g_assert_not_reached();
}

struct function_exits code_find_exits(struct binary *binary, uint64_t entry)
{
	return hooks_for(binary)->find_exits(binary, entry);
}

bool code_is_entered_by_call(struct binary *binary, uint64_t entry)
{
	return hooks_for(binary)->is_entered_by_call(binary, entry);
}

uint64_t code_place_uprobe(struct binary *binary, uint64_t address)
{
	return hooks_for(binary)->place_uprobe(binary, address);
}
