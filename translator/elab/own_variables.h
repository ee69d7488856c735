/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a script's own variables apart from those that a probe point has come to set since the
 * first release. driver/released.h has the rule.
 */
#pragma once

#include "translator/elab/points.h"

/* Returns the set of the variables that code outside Spile's own tapset assigns in `body`. */
GHashTable *names_assigned_by_script(struct stmt *body);

/* What the first release set at the sites of one probe. Fill in the first two members. */
struct released_sites {
	struct compilation *compilation;
	found_site_list sites;
	bool is_summed; /* the member below has been worked out */
	GHashTable
		*of_wildcards; /* the variables of the old points that wildcards reach, or NULL */
};

void released_sites_deinit(struct released_sites *released);

/*
 * Whether a script that assigns `name` may have been written when Spile did not set it at this
 * site. That is so at an old point that lacked it, and at a new point that an old wildcard reaches.
 */
bool variable_is_new_at(struct released_sites *released, struct found_site found, const char *name);
