// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/tracepoints.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/ctypes/btf_types.h"
#include "lib/dwarf/code.h"
#include "lib/dwarf/dwarf_types.h"
#include "lib/kernel/kernel.h"
#include "lib/kernel/unpack.h"
#include "runtime/common/syscall_table.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define TRACEPOINT_PREFIX "__tracepoint_"

enum {
	CACHED_LISTS = 8,
	MODULES_PER_DOT = 200
};

/* Follows a pointer member of a kernel struct. Gives 0 if anything on the way is missing. */
static uint64_t follow(struct binary *binary, uint64_t address, const char *type_name,
		       const char *member_name)
{
	struct ctype *type =
		address ? binary_find_type(binary->set->kernel, type_name, NULL) : NULL;
	struct ctype_member member;

	return type && ctype_find_member(type, member_name, &member) ?
		       binary_read_pointer(binary, address + member.bit_offset / 8) :
		       0;
}

tracepoint_list tracepoints_of(struct binary *binary)
{
	const symbol_list symbols = binary_symbols(binary);
	g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
	tracepoint_list tracepoints = { 0 };

	LIST_FOR_EACH(symbol, symbols)
		if (!symbol.is_code && g_str_has_prefix(symbol.name, "event_"))
			g_hash_table_insert(events, (char *)symbol.name + strlen("event_"),
					    GSIZE_TO_POINTER(symbol.address));
	LIST_FOR_EACH(symbol, symbols) {
		if (symbol.is_code || !g_str_has_prefix(symbol.name, TRACEPOINT_PREFIX) ||
		    g_str_has_prefix(symbol.name, TRACEPOINT_PREFIX "ptr_"))
			continue;

		const char *name = symbol.name + strlen(TRACEPOINT_PREFIX);
		const uint64_t class =
			follow(binary, GPOINTER_TO_SIZE(g_hash_table_lookup(events, name)),
			       "trace_event_call", "class");

		if (!g_strcmp0(binary_read_string(binary, follow(binary, symbol.address,
								 "tracepoint", "name")),
			       name))
			LIST_APPEND(
				binary->arena, tracepoints,
				((struct tracepoint){
					binary_read_string(binary, follow(binary, class, "trace_event_class", "system")) ?:
						"",
					name, binary, symbol.address }));
	}
	return tracepoints;
}

/* __traceiter_NAME takes the tracepoint's arguments, after one of its own. */
c_variable_list tracepoint_arguments(const struct tracepoint *tracepoint)
{
	struct binary *binary = tracepoint->binary;
	struct ctype_source *types = kernel_btf(binary, NULL);
	const char *iterator = arena_printf(binary->arena, "__traceiter_%s", tracepoint->name);
	c_variable_list all = { 0 }, arguments = { 0 };
	struct c_variable result;
	int64_t word = 0;

	if (!types || !btf_read_function(types, iterator, &all, &result)) {
		const struct symbol *symbol = binary_find_symbol(binary, iterator);
		const struct code_place place =
			symbol ? code_place_at(binary, symbol->address) : (struct code_place){ 0 };

		all = place.die ? code_variables_at(&place).all : all;
	}
	for (uint32_t i = 1; i < all.count && all.items[i].is_parameter; i++) {
		struct c_variable argument = all.items[i];

		argument.problem = NULL;
		argument.pieces =
			whole_in(binary->arena,
				 formula_leaf(binary->arena, FORMULA_EVENT_WORD, word++), false);
		LIST_APPEND(binary->arena, arguments, argument);
	}
	return arguments;
}

static void list_module(struct binary_set *set, const struct binary *module, GString *lines)
{
	static const char section_name[] = "__tracepoints_ptrs";
	g_autoptr(GBytes) image = unpack_module(module->path, NULL);

	if (!image || !memmem(g_bytes_get_data(image, NULL), g_bytes_get_size(image), section_name,
			      sizeof(section_name)))
		return;

	struct binary *opened = binary_set_add(set, BINARY_MODULE, module->name, module->path);
	const tracepoint_list tracepoints =
		binary_open(opened, NULL) ? tracepoints_of(opened) : (tracepoint_list){ 0 };

	LIST_FOR_EACH(tracepoint, tracepoints)
		g_string_append_printf(lines, "%s %s %s\n", module->name, tracepoint.system,
				       tracepoint.name);
}

/*
 * Returns a line "MODULE SYSTEM NAME" for each tracepoint in a module. The lines only say where to
 * look, so a stale one in the cache does no harm.
 */
static char *list_all_modules(struct binary_set *set)
{
	g_autofree char *dependencies =
		g_build_filename(set->release->modules_folder, "modules.dep", NULL);
	struct digest *digest = digest_create();

	digest_add_string(digest, binary_build_id(set->kernel));
	digest_add_file(digest, dependencies);

	g_autofree char *key = digest_finish(digest);
	g_autofree char *path = cache_path("tracepoints", key, NULL);
	auto_close int claim =
		path && !cache_has(path) ? cache_claim(path, "listing the tracepoints") : -1;
	char *cached = path && cache_has(path) ? file_read_trimmed(path) : NULL;

	if (cached)
		return cached;

	const binary_list modules = kernel_find_modules(set, "*", NULL);
	GString *lines = g_string_new(NULL);

	notice("listing the tracepoints in the modules of kernel %s, which is done only once",
	       set->release->name);
	for (uint32_t i = 0; i < modules.count; i++) {
		list_module(set, modules.items[i], lines);
		fputs(i + 1 == modules.count ? "\n" : i % MODULES_PER_DOT ? "" : ".", stderr);
	}

	g_autoptr(GBytes) contents = g_bytes_new_static(lines->str, lines->len);

	if (path)
		cache_store(path, contents, CACHED_LISTS, NULL);
	return g_string_free(lines, FALSE);
}

string_list tracepoint_modules(struct binary_set *set, const char *system_pattern,
			       const char *name_pattern)
{
	g_autofree char *lines = list_all_modules(set);
	string_list modules = { 0 };

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		const char *module = strsep(&line, " "), *system = strsep(&line, " ");

		if (line && !fnmatch(system_pattern, system, 0) &&
		    !fnmatch(name_pattern, line, 0) &&
		    (!modules.count || strcmp(modules.items[modules.count - 1], module) != 0))
			LIST_APPEND(set->arena, modules, arena_strdup(set->arena, module));
	}
	return modules;
}

/* `spelling` is as the source has it, such as "const char __user *". */
static struct ctype *parse_type(struct binary *kernel, const char *spelling)
{
	g_autoptr(GRegex) noise = g_regex_new("\\b(const|__user)\\b|\\*", 0, 0, NULL);
	g_autofree char *name = g_regex_replace_literal(noise, spelling, -1, 0, "", 0, NULL);
	struct ctype_source *types = kernel_btf(kernel, NULL);
	struct ctype *type = (types ? types->find(types, g_strstrip(name)) : NULL) ?: ctype_long();

	for (const char *star = spelling; (star = strchr(star, '*')); star++)
		type = ctype_derive(kernel->arena, CTYPE_POINTER, type, sizeof(uint64_t));
	return type;
}

c_variable_list syscall_parameters(struct binary *kernel, const char *call)
{
	const struct symbol *record =
		binary_find_symbol(kernel, arena_printf(kernel->arena, "__syscall_meta__%s", call));
	const uint64_t address = record ? record->address : 0;
	const uint64_t names = follow(kernel, address, "syscall_metadata", "args"),
		       types = follow(kernel, address, "syscall_metadata", "types");
	const uint32_t count =
		names ? (uint32_t)follow(kernel, address, "syscall_metadata", "nb_args") : 0;
	c_variable_list parameters = { 0 };

	for (uint64_t i = 0; i < MIN(count, SPILE_SYSCALL_ARGUMENTS); i++) {
		const char *name = binary_read_string(
			kernel, binary_read_pointer(kernel, names + i * sizeof(uint64_t)));
		const char *type = binary_read_string(
			kernel, binary_read_pointer(kernel, types + i * sizeof(uint64_t)));

		if (name && type)
			LIST_APPEND(kernel->arena, parameters,
				    ((struct c_variable){ name, parse_type(kernel, type), type,
							  kernel, .is_parameter = true }));
	}
	return parameters;
}
