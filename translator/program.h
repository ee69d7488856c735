/* A script after elaboration: handlers for real probe points, and all that they use. */
#pragma once

#include "translator/syntax/tree.h"

/* One event to watch. */
struct probe_site {
	const struct provider *provider;
	int64_t parameters[2]; /* as in struct spile_probe */
	int64_t variant;
	const char *name;
	struct handler *handler;
};

struct lock_use {
	struct variable *global;
	bool exclusive;
};

/* A probe's body with its aliases' spliced in. Sites whose code would be the same share one. */
struct handler {
	struct routine routine;
	struct location at;
	const struct provider *provider;
	LIST(struct probe_site *) sites;
	LIST(struct lock_use) locks; /* in the order of the program's globals */
};

struct program {
	LIST(struct script_file *) files; /* the user's, and then the tapset files that it needs */
	LIST(struct handler *) handlers;
	LIST(struct probe_site *) sites; /* in the order in which they are written */
	function_list functions; /* once effects are known: those that are called, callees first */
	variable_list globals;
};

struct walker;

/* Walks the body of every handler and function. */
void program_walk(struct program *program, struct walker *walker);
/* Prints the result of pass 2. */
void program_print(GString *out, const struct program *program);
