// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/arch/arch.h"

#include <string.h>

#define ADDRESS_OF(name) &name##_arch,

const struct arch *const arches[] = { FOR_EACH_ARCH(ADDRESS_OF) NULL };

const struct arch *arch_host(void)
{
	const struct arch *const *arch = arches;

	while (*arch && !(*arch)->is_host)
		arch++;
	g_assert(*arch);
	return *arch;
}

const struct arch *arch_named(const char *name)
{
	const struct arch *const *arch = arches;

	while (*arch && strcmp((*arch)->name, name) != 0)
		arch++;
	return *arch;
}

const struct arch *arch_of_elf_machine(uint16_t machine)
{
	const struct arch *const *arch = arches;

	while (*arch && (*arch)->elf_machine != machine)
		arch++;
	return *arch;
}

bool arch_is_known(const char *name)
{
	return arch_named(name);
}

const struct formula *arch_entry_cfa(const struct arch *arch, struct arena *arena)
{
	return formula_plus(arena,
			    formula_leaf(arena, FORMULA_REGISTER, arch->registers.stack_pointer),
			    arch->abi.entry_cfa_offset);
}
