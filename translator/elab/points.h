/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Expands probe points, through wildcards and aliases, to the sites that providers have.
 *
 * A written point is matched against two things: each provider's forms, such as `timer.ms(N)`, and
 * each alias's name. A form that matches asks its provider for sites. An alias that matches stands
 * for a list of further points, which are expanded in their turn, so expansion is a depth-first
 * walk whose leaves are sites. For example, given
 *
 *   probe a = b if (on) { A }
 *   probe b = timer.s(1) { B }
 *   probe a { BODY }
 *
 * the one site is timer.s(1), and its chain of wrappings is: alias b, condition `on`, alias a.
 * handlers.c turns the chain into `if (on) { B; A; BODY }`. So the prologue nearest the site runs
 * first, epilogues run in the reverse order, and every condition guards all of the code.
 *
 * - An alias may match only the start of a point, and the rest is then appended to each of its
 *   points: `a.return` becomes `b.return`. That is tried only if nothing has the whole name, and
 *   the longest match wins. Under a wildcard, that is decided for each of the script's aliases.
 * - A point that matches nothing is an error, unless it or a point above it has "?" or "!", or it
 *   was reached through a wildcard. A point with "!" that does match ends its list.
 * - An alias that leads back to itself is an error, but a wildcard just passes over it.
 * - A point that reaches an alias of the script's own passes over the names that Spile has gained
 *   since its first release: see driver/released.h.
 * - An alias's file joins the program only if the alias leads to a site.
 */
#pragma once

#include "translator/elab/scope.h"
#include "translator/providers/provider.h"

/* One alias or one condition on the way from a probe's body to a site. The other field is NULL. */
struct wrapping {
	const struct wrapping *inner; /* the next one towards the body */
	const struct alias *alias;
	struct expr *condition;
};

struct found_site {
	struct probe_site *site;
	const struct wrapping *wrapping; /* the one nearest to the site, or NULL */
	const struct probe_point *spile_name; /* the first alias or form of Spile's on the way */
	bool by_wildcard; /* a wildcard in the script's own point led to that name */
};

typedef LIST(struct found_site) found_site_list;

/*
 * Returns the sites in the order of the points. It reports each point that matches nothing and is
 * not optional.
 */
found_site_list expand_points(struct scope *scope, struct form_table *forms, point_list points);
