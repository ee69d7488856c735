// SPDX-License-Identifier: GPL-2.0-or-later
/* A comparison as the page of report/page.h, with a profile for each section. */
#include "runtime/user/report/page.h"

#include "runtime/user/diff/formats.h"

bool diff_write_page(FILE *out, const struct diff *diff, struct diff_rows rows, GError **error)
{
	struct profiles *profiles = diff->profiles;
	const struct page_comparison comparison = { rows.by_total, diff->files };
	struct page page = { profiles, .comparison = &comparison };

	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		g_autofree char *heading = diff_run_heading(diff, side);

		profiles_add_fact(profiles, "%sheading=%s", diff_fact_prefix(side), heading);
		profiles_add_fact(profiles, "%sfile=%s", diff_fact_prefix(side),
				  diff->runs[side].label);
	}
	LIST_FOR_EACH(note, diff->notes)
		profiles_add_fact(profiles, "note=%s", note);
	LIST_FOR_EACH(section, diff->sections)
		LIST_APPEND(profiles->arena, page.shown,
			    ((struct page_profile){ section.title, section.profile, NULL,
						    section.charges_callers, section.scale }));
	return page_write(out, &page, error);
}
