// SPDX-License-Identifier: GPL-2.0-or-later
/* kernel.data. The parameters are the length, and whether reads count too. */
#include "lib/base/failure.h"
#include "lib/kernel/kernel.h"
#include "translator/providers/provider.h"

#include <inttypes.h>

static void add_forms(struct form_table *table)
{
	form_table_add_all(table,
			   (const char *const[]){ "kernel.data(S)", "kernel.data(S).length(N)",
						  "kernel.data(N)", "kernel.data(N).length(N)",
						  NULL },
			   (const char *const[]){ "write", "rw", NULL });
}

static bool find_symbol(struct compilation *compilation, const char *name,
			struct relative_address *address, GError **error)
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

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const int64_t length = point_number(point, "length", 1);
	const uint32_t longest = request->compilation->release->arch->kernel.longest_watchpoint;
	struct relative_address address = { ANCHOR_ABSOLUTE, point_number(point, "data", 0) };

	if (length < 1 || length > longest) {
		semantic_error(request->compilation, point->at,
			       "length takes a number from 1 to %u", longest);
	} else if (!point_text(point, "data") ||
		   find_symbol(request->compilation, point_text(point, "data"), &address, error)) {
		struct probe_site *site =
			site_request_add(request, point, &address, sizeof(address));

		/* The length is rounded up to a power of two. */
		site->parameters[0] =
			length > 1 ? INT64_C(1) << g_bit_storage((gulong)length - 1) : 1;
		site->parameters[1] = point_has(point, "rw");
	}
}

static const char *c_details(struct compilation *compilation,
			     const struct program *program G_GNUC_UNUSED,
			     const struct probe_site *site)
{
	const struct relative_address *address = site->data;

	return arena_printf(compilation->arena,
			    "(const struct spile_watchpoint_details){ { %d, %" PRId64 " }, %" PRId64
			    ", %" PRId64 " }",
			    address->anchor, address->offset, site->parameters[0],
			    site->parameters[1]);
}

const struct provider watchpoint_provider = {
	.runtime_symbol = "spile_watchpoint_provider",
	.context = CONTEXT_ANYTHING,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.c_details = c_details,
};
