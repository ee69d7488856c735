// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/uprobes.h"

#include "lib/elf/binary.h"

#include <gelf.h>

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

uint32_t code_changed_vectors(struct binary *binary, uint64_t address)
{
	return hooks_for(binary)->changed_vectors(binary, address);
}

uint64_t code_place_uprobe(struct binary *binary, uint64_t address)
{
	return hooks_for(binary)->place_uprobe(binary, address);
}

bool code_is_mark(struct binary *binary, uint64_t address)
{
	return hooks_for(binary)->is_mark(binary, address);
}

got_call_list code_find_got_calls(struct binary *binary, GHashTable *slots)
{
	got_call_list all = { 0 };
	struct section code;
	GElf_Shdr header;

	for (Elf_Scn *at = NULL; g_hash_table_size(slots) && (at = elf_nextscn(binary->elf, at));) {
		if (!gelf_getshdr(at, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    !header.sh_size || !binary_section_at(binary, header.sh_addr, &code) ||
		    !code.bytes)
			continue;

		const got_call_list calls = hooks_for(binary)->find_got_calls(binary, &code, slots);

		LIST_FOR_EACH(call, calls)
			LIST_APPEND(binary->arena, all, call);
	}
	return all;
}

bool code_decode(struct binary *binary, const uint8_t *code, uint64_t size, uint64_t address,
		 struct machine_instruction *instruction)
{
	return hooks_for(binary)->decode(code, size, address, instruction);
}
