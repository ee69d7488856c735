// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The sites of .plt points. A call can also go straight through the GOT, as with -fno-plt and in
 * Rust. No stub sees that one, so the functions that are called so are named to the user.
 */
#include "translator/providers/marks.h"

#include "lib/base/failure.h"
#include "lib/elf/plt.h"
#include "lib/elf/uprobes.h"

#include <fnmatch.h>
#include <string.h>

enum {
	MOST_NAMED = 5
};

#define BYPASS_ADVICE "probe the function itself, with .library(...).function(...)"

/* Returns the first of the slot's names that the pattern matches, or NULL. */
static const char *matching_name(const struct got_slot *slot, const char *pattern)
{
	LIST_FOR_EACH(name, slot->names)
		if (!fnmatch(pattern, name, 0))
			return name;
	return NULL;
}

/* The C library's start-up code calls these through the GOT in every program. */
static bool is_start_up_call(const char *name)
{
	static const char *const names[] = { "__libc_start_main", "__gmon_start__",
					     "_ITM_registerTMCloneTable",
					     "_ITM_deregisterTMCloneTable", NULL };

	return g_strv_contains(names, name);
}

static bool is_in_stub(struct binary *binary, plt_stub_list stubs, struct got_call call)
{
	LIST_FOR_EACH(stub, stubs)
		if (stub.slot.address == call.slot &&
		    call.address - stub.address < binary->arch->plt.stub_size)
			return true;
	return false;
}

/* Returns the functions that match the pattern and that some code calls with no stub. */
static string_list find_bypassed(struct binary *binary, plt_stub_list stubs, const char *pattern)
{
	const got_slot_list slots = got_slots_of(binary);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL); /* by the slot's address */
	string_list bypassed = { 0 };

	LIST_FOR_EACH(slot, slots) {
		const char *name = matching_name(&slot, pattern);

		if (name && (!is_start_up_call(name) || !strcmp(name, pattern)))
			g_hash_table_insert(names, GSIZE_TO_POINTER(slot.address), (char *)name);
	}

	const got_call_list calls = code_find_got_calls(binary, names);

	LIST_FOR_EACH(call, calls) {
		const char *name = g_hash_table_lookup(names, GSIZE_TO_POINTER(call.slot));

		if (!name || is_in_stub(binary, stubs, call))
			continue;
		LIST_APPEND(binary->arena, bypassed, name);
		g_hash_table_remove(names, GSIZE_TO_POINTER(call.slot));
	}
	return bypassed;
}

static const char *describe_bypass(const struct binary *binary, string_list names)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s calls ", binary->path);
	for (uint32_t i = 0; i < MIN(names.count, MOST_NAMED); i++)
		g_string_append_printf(text, "%s'%s'", i ? ", " : "", names.items[i]);
	if (names.count > MOST_NAMED)
		g_string_append_printf(text, " and %u more", names.count - MOST_NAMED);
	g_string_append(text, " without its PLT, as -fno-plt and Rust do");
	return arena_take_string(binary->arena, text);
}

void find_plt_stubs(struct site_request *request, struct probed_file file, GError **error)
{
	const plt_stub_list stubs = plt_stubs_of(file.binary);
	const char *pattern = point_text(file.point, "plt") ?: "*";
	struct suggestion suggestion = { .wanted = pattern };
	const uint32_t before = request->sites.count;

	LIST_FOR_EACH(stub, stubs) {
		const struct mark mark = { .name = matching_name(&stub.slot, pattern),
					   .address = stub.address };

		suggestion_offer(&suggestion, stub.slot.names.items[0]);
		if (mark.name)
			code_add_site(
				request, point_with(request->arena, file.point, "plt", mark.name),
				(struct code_site){
					{ file.binary, mark.address, .function = mark.name },
					.watch = file.watch,
					.mark = arena_copy(request->arena, &mark, sizeof(mark)) });
	}

	const bool has_sites = request->sites.count > before;

	if (has_sites && request->compilation->options->listed_point)
		return;

	const string_list bypassed = find_bypassed(file.binary, stubs, pattern);
	const char *hint = suggestion_hint(&suggestion, request->arena);

	/* Among the files of a wildcard, or for an optional point, there is no error to set. */
	if (bypassed.count && !has_sites && error)
		fail(error, "%s\n" BYPASS_ADVICE, describe_bypass(file.binary, bypassed));
	else if (bypassed.count && !request->compilation->options->listed_point)
		semantic_warning(request->compilation, request->point->at,
				 "%s, and this probe misses those calls; " BYPASS_ADVICE,
				 describe_bypass(file.binary, bypassed));
	else if (!has_sites)
		fail(error, "%s has no such entry in its PLT%s%s", file.binary->path,
		     hint ? "; " : "", hint ?: "");
}
