// SPDX-License-Identifier: GPL-2.0-or-later
/* spile: builds a script into a kernel module, and hands it to spile-run. */
#include "lib/base/failure.h"
#include "translator/cli/examples.h"
#include "translator/cli/machine_check.h"
#include "translator/cli/unused.h"
#include "translator/driver/pipeline.h"
#include "translator/kbuild/keys.h"
#include "translator/kbuild/runtime.h"

#include <signal.h>
#include <stdio.h>

static bool build_runtime(const struct options *options, GError **error)
{
	g_autoptr(release_owner) release = release_find(options->release, error);
	g_autofree char *outcome =
		release && release_require_headers(release, error) &&
				release_require_traceable(release, error) ?
			runtime_build_whole(release, options->run.verbosity, error) :
			NULL;

	if (outcome)
		printf("%s: %s\n", release->name, outcome);
	return outcome;
}

static bool describe_examples(const GPtrArray *paths, GError **error)
{
	for (guint i = 0; i < paths->len; i++) {
		fputs(i ? "\n" : "", stdout);
		if (!example_describe(paths->pdata[i], error))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct options options;

	g_set_prgname("spile");
	signal(SIGCHLD, SIG_DFL);
	if (completion_line(argc, argv)) {
		options_complete(completion_line(argc, argv));
		return 0;
	}

	bool ok = options_parse(&options, argc, argv, &error);

	if (ok)
		warn_of_unused_options(&options);
	if (ok && options.show_help && options.examples->len)
		ok = describe_examples(options.examples, &error);
	else if (ok && options.show_examples)
		examples_list();
	else if (ok && options.show_help)
		options_print_help();
	else if (ok && options.show_version)
		puts("spile (Spile) " PACKAGE_VERSION
		     ", for the language of SystemTap version " SYSTEMTAP_VERSION);
	else if (ok && options.makes_key)
		ok = keys_make_own(&error);
	else if (ok && options.checks_machine)
		ok = check_machine();
	else if (ok && options.builds_runtime)
		ok = build_runtime(&options, &error);
	else if (ok)
		ok = run_pipeline(&options, &error);
	if (error)
		notice("%s", error->message);
	options_deinit(&options);
	return !ok;
}
