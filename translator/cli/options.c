// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/options.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/spawn.h"
#include "lib/kernel/module_image.h"
#include "runtime/common/probes.h"
#include "translator/cli/completion.h"
#include "translator/cli/examples.h"
#include "translator/cli/foreign_options.h"

#include <stdio.h>
#include <string.h>

#define SIGN_USAGE "--sign needs a key and then its certificate"

static const char short_options[] = "e:E:l:L:p:r:m:kI:D:B:guWt";

static const struct option long_options[] = {
	{ "compatible", required_argument, NULL, OPTION_COMPATIBLE },
	{ "skip-badvars", no_argument, NULL, OPTION_SKIP_BAD_VARIABLES },
	{ "suppress-handler-errors", no_argument, NULL, OPTION_SUPPRESS_ERRORS },
	{ "suppress-time-limits", no_argument, NULL, OPTION_SUPPRESS_TIME_LIMITS },
	{ "no-global-var-display", no_argument, NULL, OPTION_HIDE_GLOBALS },
	{ "disable-cache", no_argument, NULL, OPTION_IGNORE_CACHE },
	{ "poison-cache", no_argument, NULL, OPTION_IGNORE_CACHE },
	{ "sign", required_argument, NULL, OPTION_SIGN },
	{ "make-key", no_argument, NULL, OPTION_MAKE_KEY },
	{ "check", no_argument, NULL, OPTION_CHECK },
	{ "build-runtime", no_argument, NULL, OPTION_BUILD_RUNTIME },
	{ "example", optional_argument, NULL, OPTION_EXAMPLE },
	{ "examples", no_argument, NULL, OPTION_EXAMPLES },
	{ "dump-probe-types", no_argument, NULL, OPTION_DUMP + DUMP_PROBE_TYPES },
	{ "dump-probe-aliases", no_argument, NULL, OPTION_DUMP + DUMP_PROBE_ALIASES },
	{ "dump-functions", no_argument, NULL, OPTION_DUMP + DUMP_FUNCTIONS },
	{ 0 },
};

static const char usage[] =
	"Usage: spile [OPTIONS] SCRIPT [ARGUMENTS...]\n"
	"       spile [OPTIONS] -e TEXT [ARGUMENTS...]\n"
	"       spile [OPTIONS] -l PROBE-POINT\n"
	"Builds a SystemTap script into a kernel module, and runs it. SCRIPT may be '-'.\n"
	"\n"
	"Setting up:\n"
	"  --check             say whether this machine can be traced, and what to do if not\n"
	"  --make-key          make a key to sign modules with, for Secure Boot\n"
	"  --build-runtime     compile the whole runtime now, and not as scripts need it\n"
	"\n"
	"Building:\n"
	"  -e TEXT             take the script from the command line\n"
	"  --example NAME      take a bundled script; with --help, describe it\n"
	"                      repeat it to run several, and set one's global as -G cpu.top=5\n"
	"  --examples          list the bundled scripts, by the question that they answer\n"
	"  -E TEXT             add this script to the main one\n"
	"  -l PROBE-POINT      list the probe points that match\n"
	"  -L PROBE-POINT      the same, with their variables\n"
	"  -p PASS             stop after 1 parse, 2 elaborate, 3 translate, 4 build or 5 run\n"
	"  -r RELEASE          build for that kernel, or that kernel build tree\n"
	"  -m NAME             name the module, and leave NAME.ko in the current folder\n"
	"  --sign KEY CERT     sign the module with that key\n"
	"  -k                  keep the temporary folder\n"
	"  -I FOLDER           look for tapset files there too\n"
	"  -D LIMIT=VALUE      change a limit, such as MAXSTRINGLEN\n"
	"  -B NAME=VALUE       pass a setting to the kernel's make\n"
	"  -g                  guru mode: allow embedded C\n"
	"  -u                  remove no dead code, and fold no constants\n"
	"  -W                  make warnings errors\n"
	"  -t                  report each probe's hits, cycles and waits at the end\n"
	"  --compatible=V      take the script as SystemTap V would\n"
	"  --skip-badvars      read what cannot be found or read as 0\n"
	"  --suppress-handler-errors  count run-time errors, and carry on\n"
	"  --suppress-time-limits     lift MAXACTION and the overload check; needs -g\n"
	"  --no-global-var-display    do not print unread globals at the end\n"
	"  --disable-cache     build the module even if it is cached\n"
	"  --dump-probe-types  list the kinds of probe point\n"
	"  --dump-probe-aliases       list the library's aliases\n"
	"  --dump-functions    list the library's functions\n"
	"\n"
	"Running:\n";

void options_print_help(void)
{
	printf("%s%s", usage, run_options_help);
}

void options_complete(const char *line)
{
	const struct option_set own = { .short_options = short_options,
					.long_options = long_options };

	run_options_complete(&own, usage, complete_spile_value, line);
}

static bool set_module_name(struct options *options, const char *name, GError **error)
{
	static const char allowed[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
	const size_t length = strlen(name) - (g_str_has_suffix(name, ".ko") ? 3 : 0);

	if (!length || length > MODULE_NAME_LONGEST || strspn(name, allowed) != length)
		return fail(error,
			    "-m needs a name of 1 to %d letters, digits and underscores, not '%s'",
			    MODULE_NAME_LONGEST, name);
	g_free(options->module_name);
	options->module_name = g_strndup(name, length);
	return true;
}

/* Returns the field that an option without a value sets. */
static bool *flag_for(struct options *options, int code)
{
	switch (code) {
	case 'k':
		return &options->keep_temporary;
	case 'g':
		return &options->guru;
	case 'u':
		return &options->unoptimized;
	case 'W':
		return &options->warnings_are_errors;
	case 't':
		return &options->times_probes;
	case 'h':
		return &options->show_help;
	case 'V':
		return &options->show_version;
	case OPTION_MAKE_KEY:
		return &options->makes_key;
	case OPTION_CHECK:
		return &options->checks_machine;
	case OPTION_BUILD_RUNTIME:
		return &options->builds_runtime;
	case OPTION_EXAMPLES:
		return &options->show_examples;
	case OPTION_SKIP_BAD_VARIABLES:
		return &options->skip_bad_variables;
	case OPTION_SUPPRESS_ERRORS:
		return &options->suppresses_errors;
	case OPTION_SUPPRESS_TIME_LIMITS:
		return &options->suppresses_time_limits;
	case OPTION_HIDE_GLOBALS:
		return &options->hides_unread_globals;
	case OPTION_IGNORE_CACHE:
		return &options->ignores_cache;
	default:
		return NULL;
	}
}

bool options_predate(const struct options *options, const char *version)
{
	return strverscmp(options->language_version, version) < 0;
}

static bool set_language_version(struct options *options, const char *version, GError **error)
{
	if (!g_ascii_isdigit(*version) || strverscmp(version, SYSTEMTAP_VERSION) > 0)
		return fail(error,
			    "--compatible needs a version of SystemTap up to " SYSTEMTAP_VERSION
			    ", not '%s'",
			    version);
	options->language_version = version;
	return true;
}

/* Without "=", the name is the next operand. The first example's may also come before its option.
 */
static void take_example(struct options *options, const char *name)
{
	if (!name && !options->examples->len && options->script_arguments->len)
		name = g_ptr_array_steal_index(options->script_arguments, 0);
	if (name)
		g_ptr_array_add(options->examples, g_strdup(name));
	else
		options->unnamed_examples++;
}

static bool take_option(int code, const char *value, void *data, GError **error)
{
	struct options *options = data;
	int64_t pass;

	if (options->signing_key && !options->signing_certificate) {
		options->signing_certificate = value;
		return code == OPTION_OPERAND || fail(error, SIGN_USAGE);
	}
	switch (code) {
	case OPTION_SIGN:
		options->signing_key = value;
		options->signing_certificate = NULL;
		return true;
	case OPTION_OPERAND:
		if (!options->unnamed_examples) {
			g_ptr_array_add(options->script_arguments, (char *)value);
			return true;
		}
		options->unnamed_examples--;
		g_ptr_array_add(options->examples, g_strdup(value));
		return true;
	case 'e':
	case 'l':
	case 'L':
		if (options->script_text || options->listed_point)
			return fail(error, "give only one script: one -e, one -l, or one file");
		*(code == 'e' ? &options->script_text : &options->listed_point) = value;
		options->lists_variables = code == 'L';
		return true;
	case OPTION_EXAMPLE:
		take_example(options, value);
		return true;
	case 'E':
		g_ptr_array_add(options->extra_scripts, (char *)value);
		return true;
	case 'p':
		if (!number_parse_option("-p", value, PASS_PARSE, PASS_RUN, &pass, error))
			return false;
		options->last_pass = (enum pass)pass;
		return true;
	case 'r':
		options->release = value;
		return true;
	case 'm':
		return set_module_name(options, value, error);
	case 'B':
		if (!strchr(value, '=') || !(g_ascii_isalpha(*value) || *value == '_'))
			return fail(error, "-B needs NAME=VALUE, not '%s'", value);
		if (!is_plain_for_make(value, " ="))
			return fail(error,
				    "-B takes only letters, digits, spaces and " PLAIN_PUNCTUATION
				    "=, since make hands it to a shell");
		g_ptr_array_add(options->make_settings, (char *)value);
		return true;
	case OPTION_COMPATIBLE:
		return set_language_version(options, value, error);
	case 'I':
		if (!g_file_test(value, G_FILE_TEST_IS_DIR))
			return fail(error, "-I needs a folder, and '%s' is not one", value);
		g_ptr_array_add(options->tapset_folders, (char *)value);
		return true;
	case 'D':
		if (strpbrk(value, "\n\r") || g_str_has_suffix(value, "\\"))
			return fail(error, "-D needs a value of one line");
		g_ptr_array_add(options->definitions, (char *)value);
		return limits_define(&options->limits, value, error);
	default:
		if (code > OPTION_DUMP)
			options->dump = (enum dump)(code - OPTION_DUMP);
		else
			*flag_for(options, code) = true;
		return true;
	}
}

/* Replaces the examples' names by their paths. */
static bool find_examples(struct options *options, GError **error)
{
	g_autoptr(GPtrArray) names = options->examples;

	options->examples = g_ptr_array_new_with_free_func(g_free);
	if (options->script_text || options->listed_point)
		return fail(error, "give only one script: one -e, one -l, or one file");
	if (options->unnamed_examples)
		return fail(error, "--example needs a name; '%s --examples' lists them",
			    g_get_prgname());
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = example_find(names->pdata[i], error);

		if (!path)
			return false;
		if (g_ptr_array_find_with_equal_func(options->examples, path, g_str_equal, NULL))
			run_options_warn(&options->run,
					 "the example %s is named twice, and runs once",
					 (const char *)names->pdata[i]);
		else
			g_ptr_array_add(options->examples, g_steal_pointer(&path));
	}
	if (options->examples->len > SPILE_MOST_EXAMPLES)
		return fail(error, "%d examples may run together", SPILE_MOST_EXAMPLES);
	options->script_path = options->examples->pdata[0];
	return true;
}

static bool names_no_run(const struct options *options)
{
	return !options->script_text && !options->script_arguments->len &&
	       !options->examples->len && !options_only_list(options) && !options->run.in_guest;
}

static bool stands_alone(const struct options *options)
{
	return options->makes_key != options->checks_machine && names_no_run(options) &&
	       !options->release && !options->builds_runtime;
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
	static const int single_valued[] = { 'p', 'r', 'm', OPTION_COMPATIBLE, OPTION_SIGN, 0 };
	const struct option_set own = { short_options, long_options, foreign_options,
					take_option,   options,	     single_valued };

	*options = (struct options){
		.script_arguments = g_ptr_array_new(),
		.examples = g_ptr_array_new_with_free_func(g_free),
		.tapset_folders = g_ptr_array_new(),
		.extra_scripts = g_ptr_array_new(),
		.definitions = g_ptr_array_new(),
		.make_settings = g_ptr_array_new(),
		.language_version = SYSTEMTAP_VERSION,
		.last_pass = PASS_RUN,
	};
	limits_init(&options->limits);
	if (!run_options_parse(&options->run, &own, argc, argv, error))
		return false;
	if (options->signing_key && !options->signing_certificate)
		return fail(error, SIGN_USAGE);
	if (options->suppresses_time_limits && !options->guru)
		return fail(
			error,
			"--suppress-time-limits needs -g, since a handler that never ends hangs the machine");
	if (options->suppresses_time_limits)
		limits_lift_for_time(&options->limits);
	if (options->makes_key || options->checks_machine)
		return stands_alone(options) ||
		       fail(error,
			    "--check and --make-key each stand alone, and are about this machine: give no script, -r or --vm");
	if (options->builds_runtime)
		return names_no_run(options) ||
		       fail(error,
			    "--build-runtime takes no script or --vm: name a kernel with -r");
	if (options->examples->len || options->unnamed_examples)
		return find_examples(options, error);
	if (options->show_help || options->show_version || options->show_examples ||
	    options->script_text || options_only_list(options))
		return true;
	if (!options->script_arguments->len)
		return fail(error, "no script was given: name a file or use -e; see '%s --help'",
			    g_get_prgname());
	options->script_path = g_ptr_array_steal_index(options->script_arguments, 0);
	return true;
}

void options_deinit(struct options *options)
{
	run_options_deinit(&options->run);
	g_ptr_array_unref(options->script_arguments);
	g_ptr_array_unref(options->tapset_folders);
	g_ptr_array_unref(options->extra_scripts);
	g_ptr_array_unref(options->definitions);
	g_ptr_array_unref(options->make_settings);
	g_free(options->module_name);
	g_ptr_array_unref(options->examples);
}
