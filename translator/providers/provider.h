/* A kind of probe: one file and one table of hooks here, and its twin in runtime/kernel/probes. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

enum handler_context {
	CONTEXT_SLEEPABLE,
	CONTEXT_TASK,
	CONTEXT_INTERRUPT
};

/* A spelling that a provider accepts. An argument in it is a wildcard that has a type. */
struct point_form {
	struct probe_point pattern;
	const char *spelling;
	const struct provider *provider;
	int64_t data[2]; /* a site's parameters, unless bind() changes them */
	int64_t variant;
};

struct form_table {
	struct arena *arena;
	const struct provider *provider; /* the one that is adding forms */
	LIST(struct point_form *) forms;
};

/* `spelling` is such as "timer.ms(N)", where N stands for a number and S for a string. */
struct point_form *form_table_add(struct form_table *table, const char *spelling, int64_t first,
				  int64_t second);
/* Lists the forms of every provider. */
void form_table_fill(struct form_table *table, struct arena *arena);

/* `value` is script text, or NULL for a variable that SystemTap has and Spile does not yet. */
typedef void variable_visitor(const char *name, const char *value, void *data);

struct provider {
	const char *runtime_symbol; /* NULL if its probes never fire */
	enum handler_context context;
	bool fires_concurrently; /* one site can fire on two CPUs at once */
	bool merges_repeats; /* a probe that names one site twice fires once */

	void (*add_forms)(struct form_table *table);
	/* Optional. Takes the arguments of `point` into the site, or reports why it cannot. */
	bool (*bind)(struct compilation *compilation, const struct probe_point *point,
		     struct probe_site *site);
	/* Optional. The variables that a handler finds set. Their values do not change within a
	 * hit. */
	void (*each_variable)(const struct probe_site *site, variable_visitor *visit, void *data);
};

/* Ends with NULL. */
extern const struct provider *const providers[];

extern const struct provider begin_provider, end_provider, error_provider, never_provider;
extern const struct provider timer_provider, syscall_provider;
