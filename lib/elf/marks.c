// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/marks.h"

#include <gelf.h>
#include <inttypes.h>
#include <string.h>

enum {
	NT_STAPSDT = 3
};

struct mark_table {
	mark_list all;
};

/*
 * A note's descriptor has the addresses of the mark, of .stapsdt.base and of the semaphore, and
 * then three strings: the provider, the name and the arguments.
 */
static void add_mark(struct binary *binary, const char *bytes, size_t size, GHashTable *seen,
		     mark_list *marks)
{
	struct section base;
	uint64_t addresses[3];
	const char *texts[3], *end = bytes + size;

	if (size <= sizeof(addresses) || end[-1])
		return;
	memcpy(addresses, bytes, sizeof(addresses));
	bytes += sizeof(addresses);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		texts[i] = bytes < end ? bytes : "";
		bytes += strlen(texts[i]) + 1;
	}

	/*
	 * If .stapsdt.base is not where the note says, prelink has moved the whole file by that
	 * much. The note has 0 if the linker discarded the section that it meant.
	 */
	const uint64_t shift =
		addresses[1] && binary_section_named(binary, ".stapsdt.base", &base) ?
			base.address - addresses[1] :
			0;

	if (!g_hash_table_add(seen, g_strdup_printf("%" PRIx64 " %s %s", addresses[0] + shift,
						    texts[0], texts[1])))
		return;
	LIST_APPEND(binary->arena, *marks,
		    ((struct mark){ texts[0], texts[1], addresses[0] + shift,
				    addresses[2] ? addresses[2] + shift : 0, texts[2] }));
}

static mark_list read_marks(struct binary *binary)
{
	struct section section;
	Elf_Data *data = binary_section_named(binary, ".note.stapsdt", &section) ?
				 elf_getdata(elf_getscn(binary->elf, section.number), NULL) :
				 NULL;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	mark_list marks = { 0 };
	size_t name, descriptor;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &descriptor));)
		if (note.n_type == NT_STAPSDT)
			add_mark(binary, (const char *)data->d_buf + descriptor, note.n_descsz,
				 seen, &marks);
	return marks;
}

mark_list marks_of(struct binary *binary)
{
	if (!binary->marks)
		binary->marks =
			arena_copy(binary->arena, &(struct mark_table){ read_marks(binary) },
				   sizeof(struct mark_table));
	return binary->marks->all;
}

/* Each argument is SIZE@OPERAND. A negative size means a signed number, and none means a long. */
c_variable_list mark_arguments(struct binary *binary, const struct mark *mark)
{
	struct arena *arena = binary->arena;
	c_variable_list arguments = { 0 };

	for (char *rest = arena_strdup(arena, mark->arguments); rest && *rest && *rest != ' ';) {
		const size_t prefix = strcspn(rest, "@ ");
		const bool has_size = rest[prefix] == '@';
		const int64_t size =
			has_size ? g_ascii_strtoll(rest, NULL, 10) : -(int64_t)sizeof(int64_t);
		struct c_variable argument = { arena_printf(arena, "arg%u", arguments.count + 1),
					       ctype_integer(arena, (uint64_t)ABS(size), size < 0),
					       "long", binary, .is_parameter = true };
		bool in_memory;

		rest += has_size ? prefix + 1 : 0;

		const char *operand = rest;
		const struct formula *formula =
			binary->arch->code.take_usdt_operand(binary, &rest, &in_memory);

		if (formula && argument.type->kind == CTYPE_INTEGER)
			argument.pieces = whole_in(arena, formula, in_memory);
		else
			argument.problem =
				arena_printf(arena, "is at '%s', which Spile cannot read", operand);
		LIST_APPEND(arena, arguments, argument);
	}
	return arguments;
}
