// SPDX-License-Identifier: GPL-2.0-or-later
/* kprobes and kretprobes: .function and .statement in the kernel and its modules, and kprobe.*. */
#include "lib/base/failure.h"
#include "lib/kernel/kernel.h"
#include "lib/kernel/tracepoints.h"
#include "translator/providers/code.h"

#include <string.h>

/* A kretprobe needs a slot for each call that is in progress. Their number is its maxactive. */
enum {
	SLOTS_BY_NAME = 1024,
	SLOTS_FOR_ALL_WILDCARDS = 65536,
	FEWEST_SLOTS = 16,
	/* The kernel refuses a larger maxactive. */
	MOST_SLOTS = 1 << 20,
};

DEFINE_LAYOUT(spile_kprobe_details, address, caller, return_slots, repeats);
DEFINE_LAYOUT(spile_kprobe_group_details, current_kprobe);

static void add_forms(struct form_table *table)
{
	code_add_forms(table, (const char *const[]){ "kernel", "module(S)", NULL });
	form_table_add_all(table, (const char *const[]){ "kprobe", "kprobe.module(S)", NULL },
			   (const char *const[]){ "function(S)", "function(S).call",
						  "function(S).return",
						  "function(S).return.maxactive(N)", NULL });
	form_table_add_all(table, (const char *const[]){ "kernel", "kprobe", NULL },
			   (const char *const[]){ "statement(N).absolute", NULL });
}

/*
 * Hazardous places are left out. The first refusal is the error only if no place is left. Otherwise
 * a function that the script names gets a warning.
 */
static void find_in(struct site_request *request, struct binary *binary, GError **error)
{
	const struct probe_point *point =
		point_with(request->arena, request->point, "module",
			   strchr(point_text(request->point, "module") ?: "", '/') ? binary->path :
										     binary->name);
	const place_list places = code_find_places(request, binary, error);
	const uint32_t before = request->sites.count;
	g_autoptr(GError) refusal = NULL;
	const char *missed = NULL;
	struct spile_address relative;

	LIST_FOR_EACH(place, places) {
		const char *hazard = kernel_probe_hazard(binary, place.function, place.address,
							 point_has(point, "return"));

		if (hazard && !missed && !kernel_hazard_is_harmless(hazard))
			missed = arena_printf(
				request->arena, "a copy of '%s' in %s cannot be probed: %s",
				place.function, code_place_at(binary, place.address).function,
				hazard);
		if (hazard && !refusal)
			fail(&refusal, "'%s' cannot be probed: %s", place.function, hazard);
		if (!hazard &&
		    address_book_relate(&request->compilation->addresses, binary, place.address,
					&relative, refusal ? NULL : &refusal))
			code_add_site(request, point, (struct code_site){ .place = place });
	}
	if (refusal && request->sites.count == before)
		g_propagate_error(error, g_steal_pointer(&refusal));
	else if (missed && code_names_function(request))
		semantic_warning(request->compilation, point->at, "%s", missed);
}

static void find_in_modules(struct site_request *request, const char *pattern, GError **error)
{
	struct binary_set *set = request->compilation->binaries;
	struct suggestion suggestion = { .wanted = pattern };
	const binary_list modules = kernel_find_modules(set, pattern, error ? &suggestion : NULL);
	const char *hint = suggestion_hint(&suggestion, request->arena);

	LIST_FOR_EACH(module, modules)
		find_in(request, module, modules.count == 1 ? error : NULL);
	if (!modules.count)
		fail(error, "kernel %s has no module '%s'%s%s", set->release->name, pattern,
		     hint ? "; " : "", hint ?: "");
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const char *module = point_text(point, "module");
	const int64_t slots = point_number(point, "maxactive", 1);

	if (slots < 1 || slots > MOST_SLOTS)
		semantic_error(request->compilation, point->at,
			       "maxactive takes a number from 1 to %d", MOST_SLOTS);
	else if (point_has(point, "absolute") && !request->compilation->options->guru)
		semantic_error(
			request->compilation, point->at,
			".absolute needs -g, since a probe inside an instruction crashes the kernel");
	else if (point_has(point, "absolute"))
		code_add_site(request, point,
			      (struct code_site){ .place = { .address = (uint64_t)point_number(
								     point, "statement", 0),
							     .function = "" },
						  .is_absolute = true });
	else if (module && strcmp(module, "kernel") != 0)
		find_in_modules(request, module, error);
	else
		find_in(request, request->compilation->binaries->kernel, error);
}

/*
 * A system call's entry function takes only a struct pt_regs. Scripts that were written for older
 * kernels expect the call's own arguments, so those are read from it.
 */
static void add_syscall_arguments(const struct code_place *place, struct site_scope *scope)
{
	const struct arch *arch = place->binary->arch;
	const char *prefix =
		arena_printf(place->binary->arena, "%ssys_", arch->kernel.syscall_prefix);
	struct arena *arena = place->binary->arena;

	if (!g_str_has_prefix(place->function, prefix))
		return;

	const c_variable_list parameters =
		syscall_parameters(place->binary, place->function + strlen(prefix));

	for (uint32_t i = 0; i < parameters.count; i++) {
		parameters.items[i].pieces =
			whole_in(arena,
				 formula_plus(arena,
					      formula_leaf(arena, FORMULA_REGISTER,
							   arch->registers.arguments[0]),
					      arch->kernel.syscall_argument_offsets[i]),
				 true);
		LIST_APPEND(arena, scope->variables.all, parameters.items[i]);
	}
}

static void fill_scope(struct compilation *compilation G_GNUC_UNUSED, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct code_site *data = site->data;

	code_fill_scope(data, scope);
	if (data->place.at_entry)
		add_syscall_arguments(&data->place, scope);
}

/* Whether the site's slots come out of SLOTS_FOR_ALL_WILDCARDS. */
static bool shares_slots(const struct probe_site *site)
{
	const struct code_site *data = site->data;

	return site->provider == &kprobe_provider && data->on_return && data->is_by_wildcard &&
	       !data->return_slots;
}

/* Returns a kretprobe's maxactive: the probe's own, the script's limit, or a share of the pool. */
static int64_t choose_slots(struct compilation *compilation, const struct program *program,
			    const struct probe_site *site)
{
	const struct code_site *data = site->data;
	const struct limits *limits = &compilation->options->limits;

	if (data->return_slots || limits->given[LIMIT_RETURN_SLOTS] || !shares_slots(site))
		return data->return_slots ?: limits->values[LIMIT_RETURN_SLOTS];
	if (!compilation->wildcard_returns)
		LIST_FOR_EACH(other, program->sites)
			compilation->wildcard_returns += shares_slots(other);
	return CLAMP(SLOTS_FOR_ALL_WILDCARDS / MAX(compilation->wildcard_returns, 1), FEWEST_SLOTS,
		     SLOTS_BY_NAME);
}

static struct details make_details(struct compilation *compilation, const struct program *program,
				   const struct probe_site *site)
{
	const struct code_site *data = site->data;
	struct spile_address address = { .anchor = SPILE_ABSOLUTE,
					 .offset = (int64_t)data->place.address };

	if (!data->is_absolute)
		address_book_relate(&compilation->addresses, data->place.binary,
				    data->place.address, &address, NULL);
	return DETAILS(compilation->arena, spile_kprobe_details, .address = address,
		       .caller = code_caller_distance(data),
		       .repeats = code_repeat_details(compilation->arena, &data->place,
						      data->place.address),
		       .return_slots = data->on_return ?
					       (uint32_t)choose_slots(compilation, program, site) :
					       0);
}

/* The kernel does not export the variable that says whether a kprobe is running. */
static struct details make_group_details(struct compilation *compilation)
{
	struct binary *kernel = compilation->binaries->kernel;
	const struct symbol *symbol =
		binary_open(kernel, NULL) ? binary_find_symbol(kernel, "current_kprobe") : NULL;
	struct spile_address address;

	if (!symbol ||
	    !address_book_relate(&compilation->addresses, kernel, symbol->address, &address, NULL))
		return (struct details){ 0 };
	return DETAILS(compilation->arena, spile_kprobe_group_details, .current_kprobe = address);
}

const struct provider kprobe_provider = {
	.runtime_symbol = "spile_kprobe_provider",
	.context = SPILE_IN_ANYTHING,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_details = make_details,
	.make_group_details = make_group_details,
};
