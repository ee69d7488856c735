/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kind of probe: one file and one table of hooks here, and its twin in runtime/kernel/probes. */
#pragma once

#include "lib/dwarf/code.h"
#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* A spelling that a provider accepts. An argument in it is a wildcard that has a type. */
struct point_form {
	struct probe_point pattern;
	const char *spelling;
	const struct provider *provider;
	int64_t data[2]; /* a site's parameters, unless the provider changes them */
	int64_t variant;
};

struct form_table {
	struct arena *arena;
	const struct provider *provider; /* the one that is adding forms */
	const char *first_component; /* of those forms, if the provider lists such */
	string_list filled; /* the first components whose forms are here */
	LIST(struct point_form *) forms;
};

/* `spelling` is such as "timer.ms(N)", where N stands for a number and S for a string. */
struct point_form *form_table_add(struct form_table *table, const char *spelling, int64_t first,
				  int64_t second);
/* Adds each head followed by each tail. Both lists end with NULL. */
void form_table_add_all(struct form_table *table, const char *const *heads,
			const char *const *tails);
void form_table_init(struct form_table *table, struct arena *arena);
/* Makes sure that it has every form that can start so. That may be a wildcard. */
void form_table_fill(struct form_table *table, const char *first_component);

/* One probe point that has matched a form, and the sites found for it. */
struct site_request {
	struct compilation *compilation;
	struct arena *arena;
	const struct point_form *form;
	const struct probe_point *written, *point; /* before and after the match */
	LIST(struct probe_site *) sites;
};

/* `point` names the site, and `data` is copied to be the provider's own. */
struct probe_site *site_request_add(struct site_request *request, const struct probe_point *point,
				    const void *data, size_t size);

/* These look for a component by its name. */
bool point_has(const struct probe_point *point, const char *component);
const char *point_text(const struct probe_point *point, const char *component); /* or NULL */
int64_t point_number(const struct probe_point *point, const char *component, int64_t instead);
/* A copy in which that component, if it is there, has `text` for its argument. */
struct probe_point *point_with(struct arena *arena, const struct probe_point *point,
			       const char *component, const char *text);

/* `value` is script text. */
typedef void variable_visitor(const char *name, const char *value, void *data);

/* A string such as $$name. */
struct site_text {
	const char *name, *text;
};

/* The $variables of a site. */
struct site_scope {
	struct code_variables variables;
	struct binary *binary; /* whose globals and types it sees, or NULL */
	const struct code_place *place; /* or NULL */
	bool on_return; /* of a function, whose variables are then those of its entry */
	bool has_result;
	bool has_entry; /* at which its provider runs what @entry needs */
	bool shows_dollars; /* in the names in $$vars */
	enum {
		VALUE_NONE,
		VALUE_GIVEN,
		VALUE_TAKEN
	} value; /* the $value of a procfs file */
	LIST(struct site_text) texts;
};

const struct site_scope *site_scope_of(struct compilation *compilation, struct probe_site *site);
/* Adds a variable that is one of the event's words. */
void site_scope_add_word(struct arena *arena, struct site_scope *scope, const char *name,
			 struct ctype *type, int64_t word);

struct provider {
	const char *runtime_symbol; /* NULL if its probes never fire */
	enum handler_context context; /* unless a site says otherwise */
	bool fires_concurrently; /* one site can fire on two CPUs at once */
	bool interrupts_programs; /* it can fire in the midst of a program's own code */
	bool merges_repeats; /* a probe that names one site twice fires once */

	/* Optional, and ends with NULL. Forms are then added for each, once a script names it. */
	const char *const *first_components;
	void (*add_forms)(struct form_table *table);
	/*
	 * Optional: without it, the point is one site. If it adds none it says why, but `error` is
	 * NULL where the point is optional. A point that is wrong in itself is reported as a
	 * semantic error.
	 */
	void (*find_sites)(struct site_request *request, GError **error);
	/* Optional. The variables that a handler finds set. Their values do not change within a
	 * hit. */
	void (*each_variable)(const struct probe_site *site, variable_visitor *visit, void *data);
	/* Optional. */
	void (*fill_scope)(struct compilation *compilation, const struct probe_site *site,
			   struct site_scope *scope);
	/* Optional. The C for the site's struct in runtime/common/probes.h. */
	const char *(*c_details)(struct compilation *compilation, const struct program *program,
				 const struct probe_site *site);
	/* Optional. The same for all its sites together, or NULL. */
	const char *(*c_group_details)(struct compilation *compilation);
	/* Optional. Warns of what is wrong with the script's probes taken together. */
	void (*review)(struct compilation *compilation, const struct program *program);
};

/* Ends with NULL. */
extern const struct provider *const providers[];

extern const struct provider begin_provider, end_provider, error_provider, never_provider;
extern const struct provider begin_threads_provider, end_threads_provider, trigger_provider,
	timer_provider, syscall_provider;
extern const struct provider kprobe_provider, tracepoint_provider, uprobe_provider, task_provider;
extern const struct provider perf_provider, watchpoint_provider, procfs_provider,
	netfilter_provider;
