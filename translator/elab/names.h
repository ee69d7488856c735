/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Binds variables and calls to their declarations, and so finds all that a script needs. */
#pragma once

#include "translator/elab/scope.h"
#include "translator/providers/provider.h"

struct name_resolver {
	struct scope *scope;
	struct form_table forms;
	GHashTable *queued_functions;
	bool found_bad_target; /* the passes that follow take it that none is left */
	uint32_t files_done, handlers_done, functions_done;
};

void name_resolver_init(struct name_resolver *resolver, struct scope *scope);
void name_resolver_deinit(struct name_resolver *resolver);

/* Takes up whatever has been added to the program since the last call. */
void resolve_names(struct name_resolver *resolver);
