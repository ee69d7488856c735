/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What kprobes and uprobes share: the points .function and .statement, and their sites. */
#pragma once

#include "lib/elf/marks.h"
#include "translator/providers/provider.h"

/* The processes that a probe is for. watch_for_runtime() makes a struct spile_watch of it. */
struct watch {
	int32_t pid; /* or 0 for any */
	struct binary *program; /* that they run, or NULL for any */
	uint32_t point; /* as in struct spile_watch */
};

/* The data of a site of either provider. */
struct code_site {
	struct code_place place;
	bool on_return;
	bool is_absolute; /* .statement(N).absolute: it has no variables, and in the kernel no
			     binary */
	int64_t return_slots; /* the N of .maxactive(N), or 0 */
	bool is_by_wildcard; /* the function's name was a pattern */
	struct watch watch; /* uprobes only */
	const struct mark *mark; /* a USDT mark, a stub of the PLT, or NULL */
};

/* Adds .function and .statement, in all their forms, after each head. `heads` ends with NULL. */
void code_add_forms(struct form_table *table, const char *const *heads);

/*
 * Whether the script itself names one function here, and so is warned of what a probe may miss. A
 * wildcard would have too many such warnings, and those of the tapset are not the user's to mend.
 */
bool code_names_function(const struct site_request *request);

/* Opens the binary, and returns the places in it that the request's point names. */
place_list code_find_places(const struct site_request *request, struct binary *binary,
			    GError **error);
/*
 * Adds a site at `data.place`. `point` is the request's, with the module or the paths that the
 * provider has found. The site's name has the function, file and line in place of the pattern.
 */
struct probe_site *code_add_site(struct site_request *request, const struct probe_point *point,
				 struct code_site data);

/* Fills in the $variables that are visible at a site. */
void code_fill_scope(const struct code_site *data, struct site_scope *scope);
/* For a .callee site: how far from the probe the caller's return address must be. Otherwise 0. */
int64_t code_caller_distance(const struct code_site *data);
/* The details of the place's repeats, for a probe that is put at `address`. NULL if it has none. */
const struct spile_repeat_details *
code_repeat_details(struct arena *arena, const struct code_place *place, uint64_t address);

/* For a site that `is_copy`, returns a new one at its place's `described`. */
struct probe_site *code_described_site(struct arena *arena, const struct probe_site *site,
				       bool *is_moved);
/*
 * Returns a new, optional site at the first instruction of the function whose frame `site` runs in.
 */
struct probe_site *code_site_at_entry(struct arena *arena, const struct probe_site *site);
