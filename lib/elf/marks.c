// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/marks.h"

#include <gelf.h>
#include <string.h>

enum {
	NOTE_TYPE = 3
};

/* Three addresses, and then three strings. */
static void add_mark(struct binary *binary, const char *bytes, size_t size, mark_list *marks)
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

	/* The note says where that section was, in case the file has been moved since it was
	 * linked. */
	const uint64_t shift = binary_section_named(binary, ".stapsdt.base", &base) ?
				       base.address - addresses[1] :
				       0;

	LIST_APPEND(binary->arena, *marks,
		    ((struct mark){ texts[0], texts[1], addresses[0] + shift,
				    addresses[2] ? addresses[2] + shift : 0, texts[2] }));
}

mark_list marks_of(struct binary *binary)
{
	struct section section;
	Elf_Data *data = binary_section_named(binary, ".note.stapsdt", &section) ?
				 elf_getdata(elf_getscn(binary->elf, section.number), NULL) :
				 NULL;
	mark_list marks = { 0 };
	size_t name, description;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &description));)
		if (note.n_type == NOTE_TYPE)
			add_mark(binary, (const char *)data->d_buf + description, note.n_descsz,
				 &marks);
	return marks;
}

/* `name` is without its "%". Returns NULL for any but a general register. */
static const struct formula *register_named(struct arena *arena, const char *name)
{
	static const char *const patterns[REGISTER_COUNT - 1] = {
		"[re]?ax|al",  "[re]?dx|dl",  "[re]?cx|cl",  "[re]?bx|bl",
		"[re]?si|sil", "[re]?di|dil", "[re]?bp|bpl", "[re]?sp|spl",
		"r8[dwb]?",    "r9[dwb]?",    "r10[dwb]?",   "r11[dwb]?",
		"r12[dwb]?",   "r13[dwb]?",   "r14[dwb]?",   "r15[dwb]?",
	};
	const char *high = name[0] && !strcmp(name + 1, "h") ? strchr("adcb", name[0]) : NULL;

	if (high)
		return formula_operation(arena,
					 register_named(arena, arena_printf(arena, "%cx", *high)),
					 ">>>", formula_leaf(arena, FORMULA_CONSTANT, 8));
	for (int64_t number = 0; number < (int64_t)G_N_ELEMENTS(patterns); number++)
		if (g_regex_match_simple(arena_printf(arena, "^(%s)$", patterns[number]), name, 0,
					 0))
			return formula_leaf(arena, FORMULA_REGISTER, number);
	return NULL;
}

/* Numbers and symbols, added and subtracted. Returns NULL for a symbol that is not known. */
static const struct formula *read_sum(struct binary *binary, const char *text)
{
	const struct formula *sum = formula_leaf(binary->arena, FORMULA_CONSTANT, 0);

	while (*text) {
		const bool negative = *text == '-';

		text += negative || *text == '+';

		const char *term = arena_strndup(binary->arena, text, strcspn(text, "+-"));
		const struct symbol *symbol =
			g_ascii_isdigit(*term) ? NULL : binary_find_symbol(binary, term);

		if (!symbol && !g_ascii_isdigit(*term))
			return NULL;
		sum = formula_operation(
			binary->arena, sum, negative ? "-" : "+",
			symbol ? formula_leaf(binary->arena, FORMULA_ADDRESS,
					      (int64_t)symbol->address) :
				 formula_leaf(binary->arena, FORMULA_CONSTANT,
					      (int64_t)g_ascii_strtoull(term, NULL, 0)));
		text += strlen(term);
	}
	return sum;
}

/* displacement(%base,%index,scale), any part of which may be missing. */
static const struct formula *read_address(struct binary *binary, char *operand)
{
	struct arena *arena = binary->arena;
	const struct formula *address = read_sum(binary, strsep(&operand, "("));
	g_auto(GStrv) parts = g_strsplit_set(operand ?: "", ",)", -1);

	for (uint32_t i = 0; address && i < 2 && i < g_strv_length(parts); i++) {
		if (parts[i][0] != '%' || !strcmp(parts[i], "%rip"))
			continue;

		const struct formula *added = register_named(arena, parts[i] + 1);
		const int64_t scale = i && parts[2] ? g_ascii_strtoll(parts[2], NULL, 10) ?: 1 : 1;

		address = added ? formula_operation(
					  arena, address, "+",
					  formula_operation(
						  arena, added, "*",
						  formula_leaf(arena, FORMULA_CONSTANT, scale))) :
				  NULL;
	}
	return address;
}

/* Each is an assembler's operand after a size and "@". A negative size means a signed number. */
c_variable_list mark_arguments(struct binary *binary, const struct mark *mark)
{
	struct arena *arena = binary->arena;
	c_variable_list arguments = { 0 };

	for (char *rest = arena_strdup(arena, mark->arguments), *word;
	     (word = strsep(&rest, " ")) && *word;) {
		const int64_t size = strchr(word, '@') ? g_ascii_strtoll(word, NULL, 10) : -8;
		char *operand = strchr(word, '@') ? strchr(word, '@') + 1 : word;
		const bool is_value = *operand == '%' || *operand == '$';
		struct c_variable argument = { arena_printf(arena, "arg%u", arguments.count + 1),
					       ctype_integer(arena, (uint64_t)ABS(size), size < 0),
					       "long", binary, .is_parameter = true };
		const char *problem =
			arena_printf(arena, "is at '%s', which Spile cannot read", operand);
		const struct formula *formula = *operand == '%' ?
							register_named(arena, operand + 1) :
						is_value ? read_sum(binary, operand + 1) :
							   read_address(binary, operand);

		if (formula && argument.type->kind == CTYPE_INTEGER)
			argument.pieces = whole_in(arena, formula, !is_value);
		else
			argument.problem = problem;
		LIST_APPEND(arena, arguments, argument);
	}
	return arguments;
}
