/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Binds variables and calls to their declarations, and so finds all that a script needs. */
#pragma once

#include "translator/elab/scope.h"
#include "translator/providers/provider.h"

struct name_resolver {
	struct scope *scope;
	struct form_table forms;
	GHashTable *queued_functions; /* the set of those that are in the program's list */
	/* Something that is no variable is assigned to, which later steps cannot handle. */
	bool found_bad_target;
	/* How far each list of the program is resolved. */
	uint32_t files_done, handlers_done, functions_done;
};

void name_resolver_init(struct name_resolver *resolver, struct scope *scope);
void name_resolver_deinit(struct name_resolver *resolver);

/*
 * Resolves whatever has been added to the program since the last call. Binding a name can bring in
 * a tapset file, with more probes and functions, so it goes on until nothing new is left.
 */
void resolve_names(struct name_resolver *resolver);
