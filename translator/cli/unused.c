// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/unused.h"

#include <string.h>

/* A list of getopt's codes, as lib/cli/given_options.h takes it. */
#define CODES(...) ((const int[]){ __VA_ARGS__, 0 })

/* Takes ownership of `names`, which is NULL if there are none. */
static void warn_of(const struct options *options, char *names, const char *cause)
{
	if (names)
		run_options_warn(&options->run, "%s %s no effect with %s", names,
				 strchr(names, ' ') ? "have" : "has", cause);
	g_free(names);
}

/* For an action that takes no script: `code` is its option, and `also` the one other that it uses.
 */
static void warn_beside_action(const struct options *options, int code, int also)
{
	g_autofree char *name = given_options_among(options->run.given, CODES(code));

	warn_of(options, given_options_other_than(options->run.given, CODES('v', 'w', code, also)),
		name);
	for (guint i = 0; i < options->script_arguments->len; i++)
		warn_of(options,
			g_strdup_printf("'%s'", (char *)options->script_arguments->pdata[i]), name);
}

/* Returns the option that keeps the script from being run, to be freed. */
static char *cause_of_no_run(const struct options *options)
{
	if (options->dump)
		return given_options_among(options->run.given,
					   CODES(OPTION_DUMP + (int)options->dump));
	if (options->listed_point)
		return given_options_among(options->run.given, CODES('l', 'L'));
	return g_strdup_printf("-p%d", options->last_pass);
}

static void warn_beside_dump(const struct options *options, const char *cause)
{
	const GArray *given = options->run.given;

	warn_of(options, given_options_among(given, CODES('e', 'l', 'L', OPTION_EXAMPLE)), cause);
	for (enum dump dump = DUMP_PROBE_TYPES; dump <= DUMP_FUNCTIONS; dump++)
		if (dump != options->dump)
			warn_of(options, given_options_among(given, CODES(OPTION_DUMP + (int)dump)),
				cause);
}

static void warn_beside_pass(const struct options *options)
{
	const GArray *given = options->run.given;
	const enum pass last = options_only_list(options) ? PASS_PARSE : options->last_pass;
	g_autofree char *cause = cause_of_no_run(options);

	if (options->dump)
		warn_beside_dump(options, cause);
	if (last < PASS_RUN)
		warn_of(options,
			given_options_among(given,
					    CODES('T', 'o', 'S', 'G', 's', 'F', RUN_OPTION_REPORT,
						  RUN_OPTION_RECORD, RUN_OPTION_KEEP_LAST,
						  RUN_OPTION_CGROUP, RUN_OPTION_CONTAINER,
						  RUN_OPTION_VM_TIMEOUT)),
			cause);
	if (last < PASS_RUN && options->release)
		warn_of(options, given_options_among(given, CODES(RUN_OPTION_VM)), cause);
	if (last < PASS_BUILD)
		warn_of(options, given_options_among(given, CODES('m', 'k', 'B', OPTION_SIGN)),
			cause);
	/* From pass 3 on, triggers become the module's defaults. Pass 2 uses only probe points. */
	for (uint32_t side = 0; last < PASS_TRANSLATE && side < SPILE_TRIGGER_SIDES; side++)
		if (options->run.triggers[side] &&
		    (last == PASS_PARSE ||
		     !g_str_has_prefix(options->run.triggers[side], "probe:")))
			warn_of(options, g_strdup(trigger_options[side]), cause);
}

void warn_of_unused_options(const struct options *options)
{
	/* By custom, these two may be added to any command line. */
	if (options->show_help || options->show_version)
		return;
	if (options->show_examples)
		warn_beside_action(options, OPTION_EXAMPLES, 0);
	else if (options->makes_key || options->checks_machine)
		warn_beside_action(options, options->makes_key ? OPTION_MAKE_KEY : OPTION_CHECK, 0);
	else if (options->builds_runtime)
		warn_beside_action(options, OPTION_BUILD_RUNTIME, 'r');
	else
		warn_beside_pass(options);
}

static const char *hint_for_argument(const struct options *options, const char *argument)
{
	if (strchr(argument, '='))
		return "; -G sets a global";
	return options->examples->len ? "; each example needs an --example of its own" : "";
}

void warn_of_unread_words(const struct compilation *compilation)
{
	const struct options *options = compilation->options;
	g_autofree char *cause = cause_of_no_run(options);

	if ((options->last_pass < PASS_RUN || options_only_list(options)) &&
	    !compilation->reads_target)
		warn_of(options,
			given_options_among(options->run.given, CODES('c', 'x', RUN_OPTION_EXEC)),
			cause);
	/* Pass 1 cannot tell, since the tapset's argv may yet read them. */
	for (guint i = 0; options->last_pass > PASS_PARSE && i < options->script_arguments->len;
	     i++) {
		const char *argument = options->script_arguments->pdata[i];

		if (!compilation->reads_argument[0] && !compilation->reads_argument[i + 1])
			run_options_warn(&options->run,
					 "the script never reads its argument '%s'%s", argument,
					 hint_for_argument(options, argument));
	}
}
