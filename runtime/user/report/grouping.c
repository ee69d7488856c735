// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/grouping.h"

/* page/data.js makes the same labels. */
char *group_label(enum spile_grouping grouping, const char *process, const struct owner *owner)
{
	if (grouping == SPILE_BY_PROCESS)
		return g_strdup(process);
	if (!owner->thread)
		return g_strdup_printf("%s (thread not known)", process);
	if (grouping == SPILE_BY_PID)
		return g_strdup_printf("%s (%d)", process, owner->process);
	if (grouping == SPILE_BY_THREAD)
		return g_strdup_printf("%s/%s", process, owner->name);
	return g_strdup_printf("%s/%s (%d/%d)", process, owner->name, owner->process,
			       owner->thread);
}

static const struct call_path *with_root(struct profiles *profiles, const struct call_path *path,
					 const char *label)
{
	g_autoptr(GPtrArray) locations = g_ptr_array_sized_new(path->locations.count);

	LIST_FOR_EACH(location, path->locations)
		g_ptr_array_add(locations, (void *)location);
	locations->pdata[0] = (void *)profiles_location(
		profiles, (struct location){ label, .kind = LOCATION_PROCESS });
	return profiles_path(profiles, locations);
}

const struct profile *profile_grouped(struct profiles *profiles, const struct profile *profile)
{
	if (profile->grouping == SPILE_BY_PROCESS)
		return profile;

	struct profile *grouped = profiles_make_view(profiles, profile);

	LIST_FOR_EACH(sample, profile->samples) {
		for (const struct share *share = sample->shares; share; share = share->next) {
			g_autofree char *label = group_label(
				profile->grouping, sample->path->locations.items[0]->function,
				share->owner);

			profile_add(profiles, grouped,
				    &(struct weight){ with_root(profiles, sample->path, label),
						      share->owner, share->weight,
						      share->is_idle });
		}
	}
	return grouped;
}
