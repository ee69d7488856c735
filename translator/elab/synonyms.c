// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/synonyms.h"

/*
 * Returns the alias nearest to the site, or NULL if the way there has none or has a script's own.
 */
static const struct alias *nearest_tapset_alias(const struct wrapping *wrapping,
						const struct wrapping *outside)
{
	const struct alias *nearest = NULL;

	for (; wrapping != outside; wrapping = wrapping->inner) {
		if (wrapping->alias && !location_is_from(wrapping->alias->name->at, SOURCE_SPILE))
			return NULL;
		nearest = nearest ?: wrapping->alias;
	}
	return nearest;
}

void drop_synonyms(found_site_list *found, uint32_t first, const struct wrapping *outside)
{
	/* Sites of one name, such as inlined copies, are all kept if they came by the same way. */
	g_autoptr(GHashTable) ways = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	uint32_t kept = first;

	for (uint32_t i = first; i < found->count; i++) {
		const struct found_site each = found->items[i];
		const struct alias *alias = nearest_tapset_alias(each.wrapping, outside);

		if (alias) {
			g_autofree char *event =
				g_strdup_printf("%p %s", (const void *)alias, each.site->name);
			const struct wrapping *way = g_hash_table_lookup(ways, event);

			if (way && way != each.wrapping)
				continue;
			g_hash_table_insert(ways, g_steal_pointer(&event), (void *)each.wrapping);
		}
		found->items[kept++] = each;
	}
	found->count = kept;
}
