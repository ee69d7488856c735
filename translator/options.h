/* spile's command line. */
#pragma once

#include "lib/base/run_options.h"
#include "translator/limits.h"

/* The SystemTap whose language this is. */
#define SYSTEMTAP_VERSION "5.6"

enum pass {
	PASS_PARSE = 1,
	PASS_ELABORATE,
	PASS_TRANSLATE,
	PASS_BUILD,
	PASS_RUN
};

struct options {
	struct run_options run;
	const char *script_text; /* -e */
	const char *script_path; /* "-" is stdin */
	const char *listed_point; /* -l */
	GPtrArray *script_arguments;
	GPtrArray *tapset_folders;
	struct limits limits;
	enum pass last_pass;
	const char *release;
	char *module_name;
	bool keep_temporary;
	bool show_help, show_version;
};

/* Call options_deinit() whatever the result. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
void options_deinit(struct options *options);

void options_print_help(void);
