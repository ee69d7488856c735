// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.data: hardware watchpoints on the kernel's memory. */
#include "lib/base/failure.h"
#include "lib/kernel/kernel.h"
#include "translator/providers/provider.h"

DEFINE_LAYOUT(spile_watchpoint_details, address, length, on_reads);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table,
			   (const char *const[]){ "kernel.data(S)", "kernel.data(S).length(N)",
						  "kernel.data(N)", "kernel.data(N).length(N)",
						  NULL },
			   (const char *const[]){ "write", "rw", NULL });
}

static bool find_symbol(struct compilation *compilation, const char *name,
			struct spile_address *address, GError **error)
{
	struct binary *kernel = compilation->binaries->kernel;
	struct suggestion suggestion = { .wanted = name };

	if (!binary_open(kernel, error))
		return false;

	const struct symbol *symbol = binary_find_symbol(kernel, name);
	const symbol_list symbols = binary_symbols(kernel);

	if (symbol && kernel_address_is_per_cpu(kernel, symbol->address))
		return fail(error, "'%s' is a per-CPU variable, which has no one address", name);
	if (symbol)
		return address_book_relate(&compilation->addresses, kernel, symbol->address,
					   address, error);
	LIST_FOR_EACH(other, symbols)
		if (!other.is_code)
			suggestion_offer(&suggestion, other.name);

	const char *hint = suggestion_hint(&suggestion, compilation->arena);

	return fail(error, "the kernel has no symbol '%s'%s%s", name, hint ? "; " : "", hint ?: "");
}

/* The hardware watches a power of two of bytes, so `length` is rounded up. */
static void add_watchpoint(struct site_request *request, struct spile_address address,
			   uint32_t length)
{
	struct probe_site *site = site_request_add(request, request->point, NULL, 0);
	const bool on_reads = point_has(request->point, "rw");

	length = length > 1 ? 1U << g_bit_storage(length - 1) : 1;
	site->details = DETAILS(request->arena, spile_watchpoint_details, .address = address,
				.length = length, .on_reads = on_reads);
	site->order = (struct site_order){ length, on_reads };
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const int64_t length = point_number(point, "length", 1);
	const uint32_t longest = request->compilation->release->arch->kernel.longest_watchpoint;
	struct spile_address address = { .anchor = SPILE_ABSOLUTE,
					 .offset = point_number(point, "data", 0) };

	if (length < 1 || length > longest)
		semantic_error(request->compilation, point->at,
			       "length takes a number from 1 to %u", longest);
	else if (!point_text(point, "data") ||
		 find_symbol(request->compilation, point_text(point, "data"), &address, error))
		add_watchpoint(request, address, (uint32_t)length);
}

const struct provider watchpoint_provider = {
	.runtime_symbol = "spile_watchpoint_provider",
	.context = SPILE_IN_ANYTHING,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
};
