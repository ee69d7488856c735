// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * kernel.followed.return. The runtime hooks every function by itself, so this half only tells it
 * what kind of result each of the kernel's own functions has, and which it must leave alone.
 */
#include "lib/base/failure.h"
#include "lib/ctypes/btf_types.h"
#include "lib/kernel/kernel.h"
#include "translator/elab/point_match.h"
#include "translator/providers/provider.h"

#include <fnmatch.h>

DEFINE_LAYOUT(spile_followed_group_details, current_kprobe, text_start, result_kinds);

static void add_forms(struct form_table *table)
{
	form_table_add(table, "kernel.followed.return", NULL);
}

static void find_sites(struct site_request *request, GError **error)
{
	static const char *const needed[] = { "current_kprobe", "_stext", "_etext",
					      G_STRINGIFY(SPILE_KERNEL_ANCHOR) };
	struct binary *kernel = request->compilation->binaries->kernel;
	struct release *release = request->compilation->release;

	/* The hook slows the whole kernel, so only a script that names it gets it. */
	if (point_has_wildcard(request->written))
		return;
	if (!*release_config(release, "CONFIG_DYNAMIC_FTRACE_WITH_REGS")) {
		fail(error, "kernel %s was built without CONFIG_DYNAMIC_FTRACE_WITH_REGS",
		     release->name);
		return;
	}
	if (!binary_open(kernel, error) || !kernel_btf(kernel, error))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
		if (!binary_find_symbol(kernel, needed[i])) {
			fail(error, "the symbols of kernel %s lack '%s'", release->name, needed[i]);
			return;
		}
	}
	site_request_add(request, request->point, NULL, 0);
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site G_GNUC_UNUSED,
		       struct site_scope *scope)
{
	static const char *const names[SPILE_FOLLOWED_WORDS] = {
		[SPILE_WORD_FUNCTION] = "function",
		[SPILE_WORD_DEPTH] = "depth",
		[SPILE_WORD_ERROR] = "error",
		[SPILE_WORD_CAN_FAIL] = "can_fail",
		[SPILE_WORD_INTERRUPTS_OFF] = "interrupts_off",
	};

	for (int64_t word = 0; word < SPILE_FOLLOWED_WORDS; word++)
		site_scope_add_word(compilation->arena, scope, names[word], ctype_long(), word);
}

/*
 * Return probes themselves take spin locks, and those functions return no error. bpf_throw() leaves
 * its frame without returning.
 */
static bool is_unwatched(struct binary *kernel, const struct symbol *function)
{
	static const char *const patterns[] = { "_raw_*", "*_spin_*lock*", "__rcu_read_*",
						"preempt_count_*", "bpf_throw" };

	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		if (!fnmatch(patterns[i], function->name, 0))
			return true;
	return kernel_probe_hazard(kernel, function->name, function->address, true);
}

/* A compiler's clone of a function is not in the BTF, and may have lost its result. */
static enum spile_result_kind result_kind_of(struct binary *kernel, const struct symbol *function)
{
	c_variable_list parameters = { 0 };
	struct c_variable result = { 0 };

	if (is_unwatched(kernel, function))
		return SPILE_RESULT_UNWATCHED;
	/* A preempted thread calls this wherever it is, and that must not pass for its own work. */
	if (g_str_has_prefix(function->name, "finish_task_switch"))
		return SPILE_RESULT_NONE;
	if (!btf_read_function(kernel_btf(kernel, NULL), function->name, &parameters, &result))
		return SPILE_RESULT_UNKNOWN;
	if (result.type->kind != CTYPE_INTEGER && result.type->kind != CTYPE_POINTER)
		return SPILE_RESULT_NONE;
	return result.type->size == sizeof(int64_t) ? SPILE_RESULT_LONG :
	       result.type->size == sizeof(int32_t) ? SPILE_RESULT_INT :
						      SPILE_RESULT_NONE;
}

/* Of several names for one address, a hazard in any decides, and otherwise any that has a type. */
static struct spile_offsets list_result_kinds(struct arena *arena, struct binary *kernel,
					      uint64_t start, uint64_t end)
{
	const symbol_list symbols = binary_symbols(kernel);
	enum spile_result_kind last = SPILE_RESULT_KINDS;
	LIST(uint64_t) runs = { 0 };

	for (uint32_t i = symbols_up_to(symbols, start - 1);
	     i < symbols.count && symbols.items[i].address < end;) {
		const uint64_t address = symbols.items[i].address;
		enum spile_result_kind kind = SPILE_RESULT_UNKNOWN;

		if (g_str_has_prefix(symbols.items[i].name, "__pfx_")) {
			i++;
			continue;
		}
		for (; i < symbols.count && symbols.items[i].address == address; i++) {
			const enum spile_result_kind own =
				result_kind_of(kernel, &symbols.items[i]);

			kind = MIN(kind, own);
		}
		if (kind != last)
			LIST_APPEND(arena, runs, (address - start) * SPILE_RESULT_KINDS + kind);
		last = kind;
	}
	LIST_APPEND(arena, runs, (end - start) * SPILE_RESULT_KINDS + SPILE_RESULT_UNKNOWN);
	return (struct spile_offsets){ runs.items, runs.count };
}

static struct spile_address address_of(struct compilation *compilation, const char *symbol)
{
	struct binary *kernel = compilation->binaries->kernel;
	struct spile_address address = { 0 };

	address_book_relate(&compilation->addresses, kernel,
			    binary_find_symbol(kernel, symbol)->address, &address, NULL);
	return address;
}

static struct details make_group_details(struct compilation *compilation)
{
	struct binary *kernel = compilation->binaries->kernel;

	return DETAILS(compilation->arena, spile_followed_group_details,
		       .current_kprobe = address_of(compilation, "current_kprobe"),
		       .text_start = address_of(compilation, "_stext"),
		       .result_kinds =
			       list_result_kinds(compilation->arena, kernel,
						 binary_find_symbol(kernel, "_stext")->address,
						 binary_find_symbol(kernel, "_etext")->address));
}

const struct provider followed_provider = {
	.runtime_symbol = "spile_followed_provider",
	.context = SPILE_IN_ANYTHING,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_group_details = make_group_details,
};
