/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a probe into handlers: its body, inside its aliases' code, after its provider's variables.
 */
#pragma once

#include "translator/elab/points.h"

void add_handlers(struct scope *scope, struct form_table *forms, const struct probe *probe);
/* For -L: every site gets a handler, which sets every variable that it could read. */
void add_handlers_for_listing(struct scope *scope, const struct probe *probe,
			      found_site_list sites);
