/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile's command line. */
#pragma once

#include "lib/cli/run_options.h"
#include "translator/driver/limits.h"

/* The version of SystemTap whose language Spile implements. */
#define SYSTEMTAP_VERSION "5.6"

enum pass {
	PASS_PARSE = 1,
	PASS_ELABORATE,
	PASS_TRANSLATE,
	PASS_BUILD,
	PASS_RUN
};

/* getopt's codes for spile's own long options. */
enum {
	OPTION_COMPATIBLE = RUN_OPTION_FIRST_FREE,
	OPTION_SKIP_BAD_VARIABLES,
	OPTION_SUPPRESS_ERRORS,
	OPTION_SUPPRESS_TIME_LIMITS,
	OPTION_HIDE_GLOBALS,
	OPTION_IGNORE_CACHE,
	OPTION_SIGN,
	OPTION_MAKE_KEY,
	OPTION_CHECK,
	OPTION_BUILD_RUNTIME,
	OPTION_EXAMPLE,
	OPTION_EXAMPLES,
	OPTION_DUMP, /* the code of a --dump option is this plus its enum dump */
};

enum dump {
	DUMP_NOTHING,
	DUMP_PROBE_TYPES,
	DUMP_PROBE_ALIASES,
	DUMP_FUNCTIONS
};

struct options {
	struct run_options run; /* those that are passed on to spile-run */
	const char *script_text; /* -e */
	const char *script_path; /* "-" is stdin */
	const char *listed_point; /* -l or -L */
	bool lists_variables; /* -L */
	enum dump dump;
	GPtrArray *extra_scripts; /* -E */
	GPtrArray *definitions; /* -D */
	GPtrArray *make_settings; /* -B */
	const char *language_version; /* --compatible */
	GPtrArray *script_arguments;
	GPtrArray *tapset_folders; /* -I */
	struct limits limits;
	enum pass last_pass; /* -p */
	const char *release; /* -r */
	char *module_name; /* -m */
	const char *signing_key, *signing_certificate;
	bool keep_temporary, ignores_cache;
	bool guru, unoptimized, warnings_are_errors, times_probes;
	bool suppresses_errors, suppresses_time_limits, skip_bad_variables, hides_unread_globals;
	bool show_help, show_version, show_examples;
	bool makes_key, checks_machine, builds_runtime;
	GPtrArray *examples; /* the paths of the bundled scripts; the first is `script_path` */
	uint32_t unnamed_examples; /* while parsing: how many --example still await a name */
};

/* Call options_deinit() whatever the result. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
void options_deinit(struct options *options);

void options_print_help(void);
/* Answers `spile --complete LINE`. */
void options_complete(const char *line);

/* Whether --compatible asks for the language as it was before that version. */
bool options_predate(const struct options *options, const char *version);

/* Whether the command only prints a listing, and builds nothing. */
static inline bool options_only_list(const struct options *options)
{
	return options->listed_point || options->dump;
}
