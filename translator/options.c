#include "translator/options.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/debuginfo/module_image.h"

#include <stdio.h>
#include <string.h>

void options_print_help(void)
{
	printf("Usage: spile [OPTIONS] SCRIPT [ARGUMENTS...]\n"
	       "       spile [OPTIONS] -e TEXT [ARGUMENTS...]\n"
	       "       spile [OPTIONS] -l PROBE-POINT\n"
	       "Builds a SystemTap script into a kernel module, and runs it. SCRIPT may be '-'.\n"
	       "\n"
	       "Building:\n"
	       "  -e TEXT             take the script from the command line\n"
	       "  -l PROBE-POINT      list the probe points that match\n"
	       "  -p PASS             stop after 1 parse, 2 elaborate, 3 translate, 4 build or 5 run\n"
	       "  -r RELEASE          build for that kernel, or that kernel build tree\n"
	       "  -m NAME             name the module, and leave NAME.ko in the current folder\n"
	       "  -k                  keep the temporary folder\n"
	       "  -I FOLDER           look for tapset files there too\n"
	       "  -D LIMIT=VALUE      change a limit, such as MAXSTRINGLEN\n"
	       "\n"
	       "Running:\n%s",
	       run_options_help);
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

static bool take_option(int code, const char *value, void *data, GError **error)
{
	struct options *options = data;
	int64_t pass;

	switch (code) {
	case OPTION_OPERAND:
		g_ptr_array_add(options->script_arguments, (char *)value);
		return true;
	case 'e':
	case 'l':
		if (options->script_text || options->listed_point)
			return fail(error, "give only one script: one -e, one -l, or one file");
		*(code == 'e' ? &options->script_text : &options->listed_point) = value;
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
	case 'k':
		options->keep_temporary = true;
		return true;
	case 'I':
		if (!g_file_test(value, G_FILE_TEST_IS_DIR))
			return fail(error, "-I needs a folder, and '%s' is not one", value);
		g_ptr_array_add(options->tapset_folders, (char *)value);
		return true;
	case 'D':
		return limits_define(&options->limits, value, error);
	default:
		options->show_help |= code == 'h';
		options->show_version |= code == 'V';
		return true;
	}
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
	static const struct option long_options[] = { { 0 } };
	const struct option_set own = { "e:l:p:r:m:kI:D:", long_options, take_option, options };

	*options = (struct options){
		.script_arguments = g_ptr_array_new(),
		.tapset_folders = g_ptr_array_new(),
		.last_pass = PASS_RUN,
	};
	limits_init(&options->limits);
	if (!run_options_parse(&options->run, &own, argc, argv, error))
		return false;
	if (options->show_help || options->show_version || options->script_text ||
	    options->listed_point)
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
	g_free(options->module_name);
}
