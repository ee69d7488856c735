// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets, at netfilter's hooks in the first network namespace. */
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"

#include <linux/netfilter.h>
#include <linux/netfilter_arp.h>
#include <net/net_namespace.h>

static struct nf_hook_ops *hooks;
static u32 hook_count;

static unsigned int on_packet(void *probe, struct sk_buff *packet,
			      const struct nf_hook_state *state)
{
	u64 words[SPILE_NETFILTER_WORDS] = {
		[SPILE_WORD_PACKET] = (u64)packet,  [SPILE_WORD_IN] = (u64)state->in,
		[SPILE_WORD_OUT] = (u64)state->out, [SPILE_WORD_HOOK] = state->hook,
		[SPILE_WORD_VERDICT] = NF_ACCEPT,
	};

	spile_run_atomic(probe, words, NULL);
	return words[SPILE_WORD_VERDICT];
}

/* Whether the kernel has this hook for this family. Registering any other draws a warning. */
static bool has_hook(const struct spile_netfilter_details *details)
{
	if (details->family == NFPROTO_ARP)
		return IS_ENABLED(CONFIG_NETFILTER_FAMILY_ARP) && details->hook < NF_ARP_NUMHOOKS;
	if (details->family == NFPROTO_BRIDGE && !IS_ENABLED(CONFIG_NETFILTER_FAMILY_BRIDGE))
		return false;
	return details->hook < NF_INET_NUMHOOKS;
}

static int arm(const struct spile_probe_group *group)
{
	hooks = spile_allocate_zeroed(group->count, sizeof(*hooks));
	if (!hooks)
		return -ENOMEM;
	for (const struct spile_probe *probe = group->probes; probe < group->probes + group->count;
	     probe++) {
		const struct spile_netfilter_details *details = probe->details;
		int result;

		hooks[hook_count] = (struct nf_hook_ops){ .hook = on_packet,
							  .priv = (void *)probe,
							  .pf = details->family,
							  .hooknum = details->hook,
							  .priority = details->priority };
		result = has_hook(details) ? nf_register_net_hook(&init_net, &hooks[hook_count]) :
					     -EPROTONOSUPPORT;
		hook_count += !result;
		if (spile_note_arming(probe, result))
			return result;
	}
	return 0;
}

static void disarm(const struct spile_probe_group *group)
{
	nf_unregister_net_hooks(&init_net, hooks, hook_count);
	synchronize_rcu();
	kvfree(hooks);
}

const struct spile_provider spile_netfilter_provider = { .arm = arm, .disarm = disarm };
