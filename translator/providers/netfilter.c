// SPDX-License-Identifier: GPL-2.0-or-later
/* netfilter's hooks. A script names a family, a hook and a priority as the kernel's headers do. */
#include "lib/base/numbers.h"
#include "lib/dwarf/dwarf_types.h"
#include "translator/providers/provider.h"

#include <linux/netfilter.h>
#include <linux/netfilter_arp.h>
#include <linux/netfilter_ipv4.h>

struct named {
	const char *name;
	int32_t number;
};

/* clang-format off */
#define NAMED(prefix, name) { #name, prefix##_##name }

/* Each list ends with no name. The other families number their hooks as IPv4 does. */
static const struct named families[] = {
	NAMED(NFPROTO, IPV4), NAMED(NFPROTO, ARP), NAMED(NFPROTO, BRIDGE), NAMED(NFPROTO, IPV6),
	{ NULL, 0 }
};
static const struct named hooks[] = {
	NAMED(NF_INET, PRE_ROUTING), NAMED(NF_INET, LOCAL_IN), NAMED(NF_INET, FORWARD),
	NAMED(NF_INET, LOCAL_OUT), NAMED(NF_INET, POST_ROUTING), NAMED(NF_ARP, IN),
	NAMED(NF_ARP, OUT), { NULL, 0 }
};
static const struct named priorities[] = {
	NAMED(NF_IP_PRI, FIRST), NAMED(NF_IP_PRI, RAW_BEFORE_DEFRAG),
	NAMED(NF_IP_PRI, CONNTRACK_DEFRAG), NAMED(NF_IP_PRI, RAW), NAMED(NF_IP_PRI, SELINUX_FIRST),
	NAMED(NF_IP_PRI, CONNTRACK), NAMED(NF_IP_PRI, MANGLE), NAMED(NF_IP_PRI, NAT_DST),
	NAMED(NF_IP_PRI, FILTER), NAMED(NF_IP_PRI, SECURITY), NAMED(NF_IP_PRI, NAT_SRC),
	NAMED(NF_IP_PRI, SELINUX_LAST), NAMED(NF_IP_PRI, CONNTRACK_HELPER),
	NAMED(NF_IP_PRI, CONNTRACK_CONFIRM), NAMED(NF_IP_PRI, LAST), { NULL, 0 }
};
/* clang-format on */

DEFINE_LAYOUT(spile_netfilter_details, family, hook, priority);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "netfilter", NULL },
			   (const char *const[]){ "hook(S).pf(S)", "pf(S).hook(S)",
						  "hook(S).pf(S).priority(S)",
						  "pf(S).hook(S).priority(S)", NULL });
}

/*
 * Finds the number for a component's argument, or reports an error. The argument is a prefix that
 * matches the regular expression `start`, an underscore, and one of `names`.
 */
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
	    !look_up(request, "hook", family == NFPROTO_ARP ? "NF_ARP" : "NF_(INET|IP|IP6|BR)",
		     hooks, family == NFPROTO_ARP ? "NF_ARP_IN" : "NF_INET_LOCAL_IN", &hook) ||
	    ((!number_parse(priority_text, &priority) || priority != (int32_t)priority) &&
	     !look_up(request, "priority", "NF_IP6?_PRI", priorities, "NF_IP_PRI_FILTER",
		      &priority)))
		return;

	struct probe_site *site = site_request_add(request, request->point, NULL, 0);

	if (family == NFPROTO_ARP)
		hook = MIN(hook, NF_ARP_FORWARD);
	site->details = DETAILS(request->arena, spile_netfilter_details, .family = (uint8_t)family,
				.hook = (uint8_t)hook, .priority = (int32_t)priority);
	site->order = (struct site_order){ family, hook };
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site G_GNUC_UNUSED,
		       struct site_scope *scope)
{
	static const struct {
		const char *name;
		const char *target; /* the struct that it points to, or NULL for a number */
	} words[SPILE_NETFILTER_WORDS] = {
		[SPILE_WORD_PACKET] = { "skb", "sk_buff" },
		[SPILE_WORD_IN] = { "in", "net_device" },
		[SPILE_WORD_OUT] = { "out", "net_device" },
		[SPILE_WORD_HOOK] = { "hooknum", NULL },
		[SPILE_WORD_VERDICT] = { "verdict", NULL },
	};

	for (int64_t word = 0; word < SPILE_NETFILTER_WORDS; word++) {
		struct ctype *target = words[word].target ?
					       binary_find_type(compilation->binaries->kernel,
								words[word].target, NULL) :
					       NULL;

		site_scope_add_word(compilation->arena, scope, words[word].name,
				    target ? ctype_derive(compilation->arena, CTYPE_POINTER, target,
							  sizeof(uint64_t)) :
					     ctype_long(),
				    word);
	}
	/* The scope began empty, so a word's index is its variable's too. */
	scope->variables.all.items[SPILE_WORD_VERDICT].is_read_back = true;
}

const struct provider netfilter_provider = {
	.runtime_symbol = "spile_netfilter_provider",
	.context = SPILE_IN_INTERRUPT,
	.fires_concurrently = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
};
