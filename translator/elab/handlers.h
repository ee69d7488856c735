/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns a probe into handlers. A handler's code is the probe's body, inside the code of its aliases
 * (see points.h), with assignments for those of the provider's variables that it mentions. Sites
 * for which all that is the same share one handler.
 */
#pragma once

#include "translator/elab/points.h"

/* Expands the probe's points, and adds the sites and their handlers to the program. */
void add_handlers(struct scope *scope, struct form_table *forms, const struct probe *probe);
/* For -L: every site gets a handler, which sets every variable that it could read. */
void add_handlers_for_listing(struct scope *scope, const struct probe *probe,
			      found_site_list sites);
