// SPDX-License-Identifier: GPL-2.0-or-later
/* Hardware watchpoints: kernel.data on the kernel's memory, and process.data on the target's. */
#include "lib/base/failure.h"
#include "lib/elf/loading.h"
#include "lib/kernel/kernel.h"
#include "translator/providers/programs.h"

#include <inttypes.h>

DEFINE_LAYOUT(spile_watchpoint_details, address, length, on_reads);
DEFINE_LAYOUT(spile_user_watchpoint_details, watch, address, length, on_reads);

/* The data of a site of process.data. */
struct user_watchpoint {
	struct binary *program; /* NULL if the address is absolute */
	uint64_t address;
	uint32_t length;
	bool on_reads;
};

static void add_forms(struct form_table *table)
{
	form_table_add_all(table,
			   (const char *const[]){ "kernel.data(S)", "kernel.data(S).length(N)",
						  "kernel.data(N)", "kernel.data(N).length(N)",
						  NULL },
			   (const char *const[]){ "write", "rw", NULL });
}

/* `owner` is how the message names the binary. */
static bool fail_for_no_symbol(struct binary *binary, const char *owner, const char *name,
			       GError **error)
{
	const symbol_list symbols = binary_symbols(binary);
	struct suggestion suggestion = { .wanted = name };

	LIST_FOR_EACH(other, symbols)
		if (!other.is_code)
			suggestion_offer(&suggestion, other.name);

	const char *hint = suggestion_hint(&suggestion, binary->arena);

	return fail(error, "%s has no symbol '%s'%s%s", owner, name, hint ? "; " : "", hint ?: "");
}

static bool find_symbol(struct compilation *compilation, const char *name,
			struct spile_address *address, GError **error)
{
	struct binary *kernel = compilation->binaries->kernel;

	if (!binary_open(kernel, error))
		return false;

	const struct symbol *symbol = binary_find_symbol(kernel, name);

	if (symbol && kernel_address_is_per_cpu(kernel, symbol->address))
		return fail(error, "'%s' is a per-CPU variable, which has no one address", name);
	if (symbol)
		return address_book_relate(&compilation->addresses, kernel, symbol->address,
					   address, error);
	return fail_for_no_symbol(kernel, "the kernel", name, error);
}

static uint32_t longest_watchpoint(const struct site_request *request)
{
	return request->compilation->release->arch->kernel.longest_watchpoint;
}

/* The hardware watches a power of two of bytes, so this rounds up. It gives 0 after an error. */
static uint32_t watched_length(const struct site_request *request, int64_t instead)
{
	const int64_t length = point_number(request->point, "length", instead);

	if (length >= 1 && length <= longest_watchpoint(request))
		return length > 1 ? 1U << g_bit_storage((gulong)length - 1) : 1;
	semantic_error(request->compilation, request->point->at,
		       "length takes a number from 1 to %u", longest_watchpoint(request));
	return 0;
}

static void add_watchpoint(struct site_request *request, struct spile_address address,
			   uint32_t length)
{
	struct probe_site *site = site_request_add(request, request->point, NULL, 0);
	const bool on_reads = point_has(request->point, "rw");

	site->details = DETAILS(request->arena, spile_watchpoint_details, .address = address,
				.length = length, .on_reads = on_reads);
	site->order = (struct site_order){ length, on_reads };
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const uint32_t length = watched_length(request, 1);
	struct spile_address address = { .anchor = SPILE_ABSOLUTE,
					 .offset = point_number(point, "data", 0) };

	if (length &&
	    (!point_text(point, "data") ||
	     find_symbol(request->compilation, point_text(point, "data"), &address, error)))
		add_watchpoint(request, address, length);
}

const struct provider watchpoint_provider = {
	.runtime_symbol = "spile_watchpoint_provider",
	.context = SPILE_IN_ANYTHING,
	.owner = SPILE_OWNER_CURRENT_TASK,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
};

static void add_user_forms(struct form_table *table)
{
	form_table_add_all(table,
			   (const char *const[]){ "process.data(S)", "process.data(S).length(N)",
						  "process.data(N)", "process.data(N).length(N)",
						  NULL },
			   (const char *const[]){ "write", "rw", NULL });
}

/* Finds a variable of the target's program. With no length given, as much is watched as can be. */
static bool find_user_symbol(struct site_request *request, const char *name,
			     struct user_watchpoint *watchpoint, GError **error)
{
	struct binary *program = find_target_program(request->compilation, NULL);

	if (!program)
		return fail(
			error,
			"process.data takes a symbol from the program of -c or -x, and there is none");
	if (!binary_open(program, error))
		return false;

	const struct symbol *symbol = binary_find_symbol(program, name);

	if (!symbol && binary_find_tls_symbol(program, name, &(struct symbol){ 0 }))
		return fail(error, "'%s' is a thread-local variable, which has no one address",
			    name);
	if (!symbol)
		return fail_for_no_symbol(program, program->path, name, error);
	watchpoint->program = program;
	watchpoint->address = symbol->address;
	if (point_has(request->point, "length"))
		return true;
	watchpoint->length = watched_length(
		request, (int64_t)CLAMP(symbol->size, 1, longest_watchpoint(request)));
	while (symbol->address % watchpoint->length)
		watchpoint->length /= 2;
	if (watchpoint->length != symbol->size && !request->compilation->options->listed_point)
		semantic_warning(request->compilation, request->point->at,
				 "'%s' has %" PRIu64 " bytes, but the watchpoint covers %u", name,
				 symbol->size, watchpoint->length);
	return true;
}

static void find_user_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const char *name = point_text(point, "data");
	struct user_watchpoint watchpoint = { .address = (uint64_t)point_number(point, "data", 0),
					      .length = watched_length(request, 1),
					      .on_reads = point_has(point, "rw") };

	if (!watchpoint.length || (name && !find_user_symbol(request, name, &watchpoint, error)))
		return;
	if ((int64_t)watchpoint.address < 0)
		fail(error, "%#" PRIx64 " is an address of the kernel's, which takes kernel.data",
		     watchpoint.address);
	else if (watchpoint.address % watchpoint.length)
		fail(error,
		     "a watchpoint of %u bytes must start at a multiple of that, and %#" PRIx64
		     " is none",
		     watchpoint.length, watchpoint.address);
	else
		site_request_add(request, point, &watchpoint, sizeof(watchpoint));
}

static struct details make_user_details(struct compilation *compilation,
					const struct program *program G_GNUC_UNUSED,
					const struct probe_site *site)
{
	const struct user_watchpoint *watchpoint = site->data;
	const uint64_t origin = watchpoint->program ? binary_entry_point(watchpoint->program) : 0;

	return DETAILS(compilation->arena, spile_user_watchpoint_details,
		       .watch = watch_for_runtime(compilation,
						  (struct watch){ .program = watchpoint->program }),
		       .address = (int64_t)(watchpoint->address - origin),
		       .length = watchpoint->length, .on_reads = watchpoint->on_reads);
}

const struct provider user_watchpoint_provider = {
	.runtime_symbol = "spile_user_watchpoint_provider",
	.context = SPILE_IN_ANYTHING,
	.owner = SPILE_OWNER_CURRENT_TASK,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.add_forms = add_user_forms,
	.find_sites = find_user_sites,
	.make_details = make_user_details,
};
