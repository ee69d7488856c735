// SPDX-License-Identifier: GPL-2.0-or-later
/* netfilter's hooks. The parameters are the family and the hook, and the variant is the priority.
 */
#include "lib/base/numbers.h"
#include "lib/dwarf/dwarf_types.h"
#include "translator/providers/provider.h"

#include <inttypes.h>
#include <string.h>

struct named {
	const char *name;
	int32_t number;
};

enum {
	FAMILY_ARP = 3,
	LAST_HOOK = 4,
	LAST_ARP_HOOK = 2
};

static const struct named families[] = {
	{ "IPV4", 2 }, { "ARP", FAMILY_ARP }, { "BRIDGE", 7 }, { "IPV6", 10 }, { NULL, 0 }
};
static const struct named hooks[] = {
	{ "PRE_ROUTING", 0 },	       { "LOCAL_IN", 1 }, { "FORWARD", 2 }, { "LOCAL_OUT", 3 },
	{ "POST_ROUTING", LAST_HOOK }, { "IN", 0 },	  { "OUT", 1 },	    { NULL, 0 }
};
static const struct named priorities[] = { { "FIRST", INT32_MIN },
					   { "RAW_BEFORE_DEFRAG", -450 },
					   { "CONNTRACK_DEFRAG", -400 },
					   { "RAW", -300 },
					   { "SELINUX_FIRST", -225 },
					   { "CONNTRACK", -200 },
					   { "MANGLE", -150 },
					   { "NAT_DST", -100 },
					   { "FILTER", 0 },
					   { "SECURITY", 50 },
					   { "NAT_SRC", 100 },
					   { "SELINUX_LAST", 225 },
					   { "CONNTRACK_HELPER", 300 },
					   { "CONNTRACK_CONFIRM", INT32_MAX },
					   { "LAST", INT32_MAX },
					   { NULL, 0 } };

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "netfilter", NULL },
			   (const char *const[]){ "hook(S).pf(S)", "pf(S).hook(S)",
						  "hook(S).pf(S).priority(S)",
						  "pf(S).hook(S).priority(S)", NULL });
}

/* The kernel's names are a prefix that matches `start`, and then one of `names`. */
static bool look_up(const struct site_request *request, const char *component, const char *start,
		    const struct named *names, const char *example, int64_t *number)
{
	const char *text = point_text(request->point, component);

	for (; names->name; names++) {
		*number = names->number;
		if (g_regex_match_simple(
			    arena_printf(request->arena, "^%s_%s$", start, names->name), text,
			    G_REGEX_RAW, 0))
			return true;
	}
	semantic_error(request->compilation, request->point->at,
		       "netfilter has no %s '%s'; one is %s", component, text, example);
	return false;
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	const char *priority_text = point_text(request->point, "priority") ?: "0";
	int64_t family, hook, priority;

	if (!look_up(request, "pf", "NFPROTO", families, "NFPROTO_IPV4", &family) ||
	    !look_up(request, "hook", family == FAMILY_ARP ? "NF_ARP" : "NF_(INET|IP|IP6|BR)",
		     hooks, family == FAMILY_ARP ? "NF_ARP_IN" : "NF_INET_LOCAL_IN", &hook) ||
	    ((!number_parse(priority_text, &priority) || priority != (int32_t)priority) &&
	     !look_up(request, "priority", "NF_IP6?_PRI", priorities, "NF_IP_PRI_FILTER",
		      &priority)))
		return;

	struct probe_site *site = site_request_add(request, request->point, NULL, 0);

	site->parameters[0] = family;
	site->parameters[1] = family == FAMILY_ARP ? MIN(hook, LAST_ARP_HOOK) : hook;
	site->variant = priority;
}

/* In the order of the event's words. */
static void fill_scope(struct compilation *compilation, const struct probe_site *site G_GNUC_UNUSED,
		       struct site_scope *scope)
{
	static const char *const variables[][2] = { { "skb", "sk_buff" },
						    { "in", "net_device" },
						    { "out", "net_device" },
						    { "hooknum", NULL },
						    { "verdict", NULL } };

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		struct ctype *target = variables[i][1] ?
					       binary_find_type(compilation->binaries->kernel,
								variables[i][1], NULL) :
					       NULL;

		site_scope_add_word(compilation->arena, scope, variables[i][0],
				    target ? ctype_derive(compilation->arena, CTYPE_POINTER, target,
							  sizeof(uint64_t)) :
					     ctype_long(),
				    (int64_t)i);
	}
}

static const char *c_details(struct compilation *compilation,
			     const struct program *program G_GNUC_UNUSED,
			     const struct probe_site *site)
{
	return arena_printf(compilation->arena,
			    "(const struct spile_netfilter_details){ %" PRId64 ", %" PRId64
			    ", %" PRId64 " }",
			    site->parameters[0], site->parameters[1], site->variant);
}

const struct provider netfilter_provider = {
	.runtime_symbol = "spile_netfilter_provider",
	.context = CONTEXT_INTERRUPT,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.c_details = c_details,
};
