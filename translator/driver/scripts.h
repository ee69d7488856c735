/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The scripts of one module. There is only one, unless several examples run together.
 *
 * Each script reads the tapset for itself and has a scope of its own, and they all add to one
 * program. So no script sees another's names, and each has its own copy of the tapset's globals.
 * The passes after the binding of names go by declarations, and need not know whose they are.
 */
#pragma once

#include "translator/elab/names.h"

struct script {
	struct compilation *compilation;
	struct tapset *tapset;
	/* The script itself. Those of -E and of the triggers' probes follow the first script's. */
	file_list files;
	struct scope scope; /* this and `resolver` are set by script_join() */
	struct name_resolver resolver;
};

typedef LIST(struct script *) script_list;

/* Pass 1. The trees are printed to `printed` unless it is NULL. Call scripts_close() afterwards. */
bool scripts_parse(struct compilation *compilation, script_list *scripts, GString *printed,
		   GError **error);
void scripts_close(script_list scripts);

/* Adds the script's files to the program, and leaves their names to be resolved. */
void script_join(struct script *script, struct program *program);
/* Joins and resolves each script. Returns false if one assigns to what is no variable. */
bool scripts_resolve(script_list scripts, struct program *program);
/* As show_unread_globals(), for each script. */
bool scripts_show_unread_globals(script_list scripts);
