/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Expands probe points, through wildcards and aliases, to the sites that providers have. */
#pragma once

#include "translator/elab/scope.h"
#include "translator/providers/provider.h"

/* An alias or a condition that lies between a probe's body and a site. */
struct wrapping {
	const struct wrapping *inner; /* the next one towards the body */
	const struct alias *alias;
	struct expr *condition;
};

struct found_site {
	struct probe_site *site;
	const struct wrapping *wrapping; /* the one nearest to the site, or NULL */
};

typedef LIST(struct found_site) found_site_list;

/* Reports each point that matches nothing and is not optional. */
found_site_list expand_points(struct scope *scope, struct form_table *forms, point_list points);
