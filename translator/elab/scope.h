/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that a script can see: its own, and the tapset's. Using a tapset file's name brings
 * the whole file into the program. Spile's own code sees only Spile's own names, so that nothing a
 * script declares can change what the tapset does. driver/released.h says which name wins where
 * a script and the tapset both have one.
 */
#pragma once

#include "translator/elab/program.h"
#include "translator/elab/tapset.h"

struct scope {
	struct compilation *compilation;
	struct tapset *tapset;
	struct program *program;
	GHashTable *globals; /* from a name to a variable_list */
	GHashTable *functions; /* from a name to a function_list */
	GHashTable *aliases; /* for each file, its aliases by their first component */
	GHashTable *known_files; /* from a source to its file, once its names are in the tables */
};

void scope_init(struct scope *scope, struct compilation *compilation, struct tapset *tapset,
		struct program *program);
void scope_deinit(struct scope *scope);

/* Adds the file, with its globals and probes, to the program, unless it is there. */
void scope_include(struct scope *scope, struct script_file *file);
/* Whether a file of the program is this script's, or of its tapset, and not another example's. */
bool scope_has_source(const struct scope *scope, const struct source *source);
/* Includes the file that holds the declaration at `at`. */
void scope_include_declaration(struct scope *scope, struct location at);

/* Returns the global that code at `from` sees under that name, or NULL. */
struct variable *scope_find_global(struct scope *scope, const char *name, struct location from);
/*
 * Returns the overloads that code at `from` sees, whatever their parameters, in the order in which
 * `next` tries them.
 */
function_list scope_find_functions(struct scope *scope, const char *name, struct location from);
/* Returns the file's aliases whose names start with that component. */
declared_alias_list scope_find_aliases(struct scope *scope, const struct script_file *file,
				       const char *first_component);

/* Offers each function that a script could call as a "did you mean". */
void scope_offer_functions(const struct scope *scope, struct suggestion *suggestion);
