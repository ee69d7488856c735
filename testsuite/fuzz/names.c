// SPDX-License-Identifier: GPL-2.0-or-later
/* What a traced program says of its functions: their names, and Go's table of them. */
#include "lib/go/pclntab.h"
#include "lib/names/cxx_match.h"
#include "lib/names/go_name.h"
#include "testsuite/fuzz/targets.h"

#include <string.h>

/* The addresses are those of testsuite/generators/go_tables.py. */
enum {
	TEXT = 0x500000,
	DATA = 0x600000,
	CODE_SIZE = 4096,
};

/* The input is a pattern and a function's name, with a NUL between them. */
void fuzz_names(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	const char *first =
		arena_strndup(arena, (const char *)data, strnlen((const char *)data, size));
	const size_t used = MIN(strlen(first) + 1, size);
	const char *second = arena_strndup(arena, (const char *)data + used, size - used);
	const struct cxx_name pattern = cxx_name_parse(arena, first),
			      name = cxx_name_parse(arena, second);

	g_assert_true(pattern.parts.count && name.parts.count);
	if (cxx_name_matches(&pattern, &name, CXX_OMITS_DETAILS))
		g_assert_true(cxx_word_matches(cxx_name_last(&pattern), cxx_name_last(&name)) ||
			      !strcmp(cxx_name_last(&name)->word, RUST_IMPL));
	cxx_name_matches(&pattern, &name, CXX_OMITS_INNER_SCOPES);
	go_name_matches(first, second, true);
	arena_destroy(arena);
}

/* The input is all of a program's data. */
void fuzz_go_table(const uint8_t *data, size_t size)
{
	static const uint8_t code[CODE_SIZE];
	struct go_region regions[] = { { TEXT, sizeof(code), code, .is_code = true },
				       { DATA, size, data, .is_writable = true } };
	struct arena *arena = arena_create();
	const struct go_table *table =
		go_table_find(arena, (go_region_list){ regions, G_N_ELEMENTS(regions) }, DATA);
	struct go_function function;
	struct go_inline_tree tree;

	for (uint32_t i = 0; table && i < go_table_function_count(table); i++) {
		if (!go_function_numbered(table, i, &function))
			continue;
		g_assert_true(TEXT <= function.start && function.end <= TEXT + CODE_SIZE);
		g_assert_true(go_frames_at(table, function.start + 1, arena).count ||
			      function.end == function.start + 1);

		const go_frame_size_list sizes = go_frame_sizes(table, &function, arena);

		LIST_FOR_EACH(run, sizes)
			g_assert_true(function.start <= run.start && run.start < function.end);
		go_read_inline_tree(table, &function, arena, &tree);
		LIST_FOR_EACH(call, tree.calls)
			g_assert_true(function.start <= call.mark && call.mark < function.end &&
				      strlen(call.name));
	}
	arena_destroy(arena);
}
