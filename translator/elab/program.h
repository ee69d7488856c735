/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script after elaboration: handlers for real probe sites, and all that they use. */
#pragma once

#include "translator/providers/details.h"
#include "translator/syntax/tree.h"

/* A provider's sites are sorted by these keys, and equal ones stay in the order of the script. */
struct site_order {
	int64_t major, minor;
};

/* One event to watch, such as one function's entry. */
struct probe_site {
	const struct provider *provider;
	struct site_order order;
	const char *identity; /* tells it from other sites of the same `order`, or NULL */
	struct details details; /* unless its provider has make_details() */
	const char *name; /* the probe point in full, as pp() gives it */
	const char *listed_name; /* of the alias or the form that the written point matched */
	const char *function_name; /* or "" */
	enum spile_handler_context context;
	bool is_copy; /* it is in code, at a place that has a `described` */
	bool is_optional; /* the run goes on if it cannot be armed */
	bool precedes_events; /* its hit has ended before any other atomic handler's begins */
	const void *data; /* the provider's own */
	struct site_scope *scope; /* its $variables, filled in by site_scope_of() */
	struct handler *handler;
};

/*
 * A probe's body with its aliases' code spliced in. Sites whose code would be the same share a
 * handler.
 */
struct handler {
	struct routine routine;
	struct location at;
	const struct provider *provider;
	LIST(struct probe_site *) sites;
	/* The locals of which the script has one and Spile's code another: see own_variables.h. */
	string_list twofold_names;
	LIST(const struct lock_plan *) lock_plans; /* those of its lock points */

	/* For a return probe: what runs at the call's entry, and the variables that it sets. */
	struct handler *entry;
	variable_list saved;
	uint32_t saved_size; /* in bytes */
	bool is_for_entry; /* this handler is another's `entry` */
	bool keeps_entry_registers, keeps_entry_vectors;
};

struct program {
	LIST(struct script_file *) files; /* the user's, and then the tapset files that it needs */
	LIST(struct handler *) handlers;
	LIST(struct probe_site *) sites; /* in the order in which they are written */
	function_list functions; /* once effects are known: those that are called, callees first */
	variable_list globals;
	uint32_t lock_count, upgrade_point_count;
	bool reads_floats; /* see cdata/floats.c */
};

struct walker;

/* Walks the body of every handler and function. */
void program_walk(struct program *program, struct walker *walker);
/* Prints the result of pass 2. */
void program_print(GString *out, const struct program *program);
