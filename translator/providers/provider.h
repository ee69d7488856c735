/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A provider is one kind of probe: timers, system calls, kprobes and so on. It has two halves. The
 * half here, one file with one `struct provider`, decides at translation time what to probe. The
 * half in runtime/kernel/probes arms the probes and calls their handlers. All that the two agree
 * on is in runtime/common/probes.h. timer.c is the simplest pair to read.
 *
 * The life of a probe point
 *
 * 1. Forms. add_forms() lists the spellings that the provider accepts, such as "timer.ms(N)".
 *
 * 2. Sites. elab/points.c expands aliases, and matches each probe point against the forms. For
 *    each match it calls find_sites(), which checks the arguments and adds a `struct probe_site`
 *    for each event to watch. timer.ms(10) is one site, and kernel.function("vfs_*") is many.
 *
 * 3. Handlers. elab/handlers.c gives each site a handler, and sites whose code would be the same
 *    share one. each_variable() lists the plain variables that a handler finds set, such as a
 *    system call's `fd`. fill_scope() lists a site's $variables and says where each is, and cdata/
 *    turns a use of one into loads. Both only describe: a provider builds no code.
 *
 * 4. Tables. emit/probes.c writes one array of `struct spile_probe` for each provider that has
 *    sites, sorted by the sites' `order`. Each entry has the site's "details", a struct of
 *    probes.h that says what to arm. details.h shows how a provider hands one over.
 *
 * 5. The run. The runtime passes that array, as a `struct spile_probe_group`, to the half that
 *    `runtime_symbol` names. At each hit, that half calls the handler with the registers and the
 *    "event words", which are where fill_scope() said that the $variables would be.
 *
 * Invariants
 *
 * - A provider has no state of its own between calls. What it must remember of a site goes in the
 *   site's `data`, in the compilation's arena.
 * - Listing (-l and -L) stops before step 4, so find_sites() reports all that it can.
 * - A site's `context` must cover every place where it can fire. The runtime trusts it.
 * - No address is final at translation time. addresses.h turns one into a form that the runtime
 *   resolves.
 *
 * A new kind of probe is a file here, a file in runtime/kernel/probes, its details and its runtime
 * symbol in probes.h, its declaration below, and a line in registry.c.
 */
#pragma once

#include "lib/dwarf/code.h"
#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Forms -------------------------------------------------------------------------------------- */

/* A spelling that a provider accepts. */
struct point_form {
	struct probe_point pattern; /* each argument is a wildcard that has a type */
	const char *spelling;
	const struct provider *provider;
	const void *data; /* the provider's own, or NULL: such as a timer's unit */
};

struct form_table {
	struct arena *arena;
	const struct provider *provider; /* during add_forms(): the provider that is called */
	const char *first_component; /* during add_forms(): which of its `first_components` */
	string_list filled; /* those of any provider's `first_components` whose forms are here */
	LIST(struct point_form *) forms;
};

/* Fills a new table with the forms of each provider that has no `first_components`. */
void form_table_init(struct form_table *table, struct arena *arena);
/* Makes sure that the table has every form that starts with this component or glob pattern. */
void form_table_fill(struct form_table *table, const char *first_component);

/* Adds a form such as "timer.ms(N)", in which N stands for a number and S for a string. `data` is
 * not copied. */
void form_table_add(struct form_table *table, const char *spelling, const void *data);
/* Adds a form for each head followed by each tail. Both lists end with NULL. */
void form_table_add_all(struct form_table *table, const char *const *heads,
			const char *const *tails);

/* Sites -------------------------------------------------------------------------------------- */

/* One probe point that has matched a form, and the sites found for it. */
struct site_request {
	struct compilation *compilation;
	struct arena *arena;
	const struct point_form *form;
	const struct probe_point *written; /* before the match, so its names may be wildcards */
	const struct probe_point *point; /* with the form's names and the written arguments */
	LIST(struct probe_site *) sites;
};

/* Adds a site that is named by `point`. The site's `data` is a copy of these `size` bytes. */
struct probe_site *site_request_add(struct site_request *request, const struct probe_point *point,
				    const void *data, size_t size);

/* Whether the point has a component of this name. */
bool point_has(const struct probe_point *point, const char *component);
/* The component's string argument, or NULL if it has none. */
const char *point_text(const struct probe_point *point, const char *component);
/* The component's numeric argument, or `instead` if it has none. */
int64_t point_number(const struct probe_point *point, const char *component, int64_t instead);
/* A copy of the point in which the component, if it is there, has `text` for its argument. */
struct probe_point *point_with(struct arena *arena, const struct probe_point *point,
			       const char *component, const char *text);

/* Variables ---------------------------------------------------------------------------------- */

/* A plain variable that a handler finds set to what a function of the tapset returns. */
struct provided_variable {
	const char *name;
	const char *reader; /* the function */
	bool has_index; /* if not, the reader takes no argument */
	uint32_t index;
	const char *converter; /* a further function that is applied to the result, or NULL */
};

/* The variable and its strings last only for the call. */
typedef void variable_visitor(const struct provided_variable *variable, void *data);

/* A string that is known at translation time, such as $$name. */
struct site_text {
	const char *name, *text;
};

/* The $variables of a site. */
struct site_scope {
	struct code_variables variables;
	struct binary *binary; /* whose globals and types the handler sees, or NULL */
	const struct code_place *place; /* where the site is in that binary's code, or NULL */
	bool on_return; /* of a function, whose variables are then those of its entry */
	bool has_result; /* $return exists */
	bool has_entry; /* the provider can run code at the call's entry, for @entry */
	bool shows_dollars; /* $$vars puts a $ before each name */
	enum {
		VALUE_NONE,
		VALUE_GIVEN, /* the handler reads what was written to the file */
		VALUE_TAKEN /* the handler sets what the file's reader gets */
	} value; /* the $value of a procfs file */
	LIST(struct site_text) texts;
};

/* Returns the site's scope, which is filled in when it is first asked for. */
const struct site_scope *site_scope_of(struct compilation *compilation, struct probe_site *site);
/* Adds a $variable that is the event word of this index. */
void site_scope_add_word(struct arena *arena, struct site_scope *scope, const char *name,
			 struct ctype *type, int64_t word);

/* Providers ---------------------------------------------------------------------------------- */

/* Of the hooks, only add_forms() is required. */
struct provider {
	const char *runtime_symbol; /* its struct spile_provider; NULL if its probes never fire */
	enum spile_handler_context context; /* of its sites, unless find_sites() changes one's */
	enum spile_hit_owner owner; /* of its hits, unless their handler chooses */
	bool fires_concurrently; /* one site can fire on two CPUs at once */
	bool fires_on_request; /* only when a user asks, so it is rare even if it is concurrent */
	bool interrupts_programs; /* it can fire in the midst of a program's own code */
	bool merges_repeats; /* of a probe's sites with one `order` and `identity`, one is kept */
	bool defers_reports; /* its runtime half needs a probe's `is_report` and `locks` */
	/* The member of struct spile_probe that holds its details by value. If this is NULL, the
	 * member `details` points to them. */
	const char *details_member;

	/* For a provider with very many forms: the names that they start with, and then NULL.
	 * add_forms() is then called for each name, once a script uses it. */
	const char *const *first_components;
	void (*add_forms)(struct form_table *table);
	/*
	 * Adds the sites of a point. Without this hook, a point is one site. Where nothing is
	 * found it sets `error`, which is NULL if the point is optional. A point that is wrong in
	 * itself, optional or not, is reported with semantic_error().
	 */
	void (*find_sites)(struct site_request *request, GError **error);
	/* In place of find_sites(): gives other points, which are expanded as an alias's are. */
	point_list (*stands_for)(const struct site_request *request, GError **error);
	/* Visits the plain variables of a site. Their values must not change within a hit, since
	 * each is worked out only where the handler first needs it. */
	void (*each_variable)(const struct probe_site *site, variable_visitor *visit, void *data);
	/* Fills in a zeroed scope. */
	void (*fill_scope)(struct compilation *compilation, const struct probe_site *site,
			   struct site_scope *scope);
	/* Warns of what is wrong with the script's probes taken together. */
	void (*review)(struct compilation *compilation, const struct program *program);
	/* Gives a site's details as its table is written, in place of those that find_sites() set.
	 * By then the whole program is known, and the site is sure to be in the module. */
	struct details (*make_details)(struct compilation *compilation,
				       const struct program *program,
				       const struct probe_site *site);
	/* Gives the details that all its sites share, which may be none. */
	struct details (*make_group_details)(struct compilation *compilation);
};

/* Whether hits can come often and on many CPUs, so that it pays to keep them from waiting. */
static inline bool provider_is_frequent(const struct provider *provider)
{
	return provider->fires_concurrently && !provider->fires_on_request;
}

/* Every provider, and then NULL. */
extern const struct provider *const providers[];

extern const struct provider begin_provider, end_provider, error_provider, never_provider;
extern const struct provider begin_threads_provider, end_threads_provider;
extern const struct provider trigger_provider, timer_provider, syscall_provider, task_provider;
extern const struct provider kprobe_provider, tracepoint_provider, uprobe_provider;
extern const struct provider perf_provider, watchpoint_provider, procfs_provider;
extern const struct provider counter_provider, user_watchpoint_provider, netfilter_provider;
extern const struct provider search_provider, followed_provider, function_name_provider;
