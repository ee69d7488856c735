// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/release_completion.h"

#include "lib/kernel/roots.h"

void complete_release(struct completion *completion)
{
	g_autoptr(GPtrArray) roots = roots_list();

	for (guint i = 0; i < roots->len; i++) {
		g_autoptr(GPtrArray) names = root_list_releases(roots->pdata[i]);
		g_autofree char *fetched = root_fetched_release(roots->pdata[i]);
		g_autofree char *suite = g_path_get_basename(roots->pdata[i]);

		for (guint j = 0; j < names->len; j++)
			completion_offer(completion, names->pdata[j], " ");
		if (fetched)
			completion_offer(completion, suite, " ");
	}
}
