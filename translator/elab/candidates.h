/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the aliases and the providers' forms that a written probe point could mean. */
#pragma once

#include "translator/elab/scope.h"
#include "translator/providers/provider.h"

struct catalog {
	struct scope *scope;
	struct form_table *forms;
	GHashTable *by_first_component; /* the candidates that have been asked for */
};

struct known_alias {
	const struct alias *alias;
	struct script_file *file;
};

typedef LIST(struct known_alias) alias_list;

/* The forms and aliases that a point with a certain first component could match. */
struct candidates {
	LIST(const struct point_form *) forms;
	alias_list aliases;
};

/* Whether the script or a library given with -I defines the alias. */
static inline bool alias_is_own(struct known_alias known)
{
	return known.file->source->origin != SOURCE_SPILE;
}

const struct candidates *candidates_for(struct catalog *catalog, const struct probe_point *point);

/* Returns the most of the point's first components that an own alias matches, which may be 0. */
uint32_t longest_own_match(struct catalog *catalog, const struct probe_point *point);
/* Whether the point, or its start, matches a name that Spile has gained since its first release. */
bool matches_newer_name(struct catalog *catalog, const struct probe_point *point);

/* Returns a hint for a point that matches nothing, or NULL. */
const char *hint_for_point(struct catalog *catalog, const struct probe_point *point);
