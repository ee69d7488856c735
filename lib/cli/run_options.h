/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that matter only while a module runs. spile and spile-run both take them. */
#pragma once

#include "lib/cli/completion.h"
#include "lib/cli/given_options.h"
#include "lib/cli/trigger.h"

#include <getopt.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct run_options {
	const char *output_path; /* -o */
	int64_t file_megabytes, file_count; /* -S; 0 means no limit */
	const char *command_line; /* -c */
	char **command_argv; /* --exec */
	int64_t target_pid; /* -x */
	const char *cgroup, *container; /* at most one is set */
	int64_t timeout_seconds; /* -T */
	/* --start-on and --stop-on, known to parse; or NULL. */
	const char *triggers[SPILE_TRIGGER_SIDES];
	bool in_background; /* -F */
	int64_t ring_megabytes; /* -s */
	GPtrArray *settings; /* -G, each as "name=value" */
	GPtrArray *reports; /* --report: paths, each with a known ending */
	const char *record_path; /* --record */
	const char *keep_last; /* --keep-last, as it was given; or NULL */
	int64_t kept_microseconds, kept_megabytes; /* what that means */
	int verbosity;
	bool hide_warnings;
	bool in_guest; /* --vm */
	const char *guest_release; /* its value, or NULL */
	int64_t guest_seconds; /* --vm-timeout */
	GArray *given; /* of struct given_option: the command's own too, but not SystemTap's */
};

enum report_format {
	REPORT_FOLDED,
	REPORT_SVG,
	REPORT_PPROF,
	REPORT_TRACE_EVENTS,
	REPORT_HTML,
	REPORT_FORMATS
};

extern const char *const report_endings[REPORT_FORMATS];
/* The format that a path's ending asks for, or REPORT_FORMATS if the ending is unknown. */
enum report_format report_format_of(const char *path);

enum {
	/* getopt's codes for the long options that have no letter. */
	RUN_OPTION_EXEC = 0x100,
	RUN_OPTION_VM,
	RUN_OPTION_VM_TIMEOUT,
	RUN_OPTION_START,
	RUN_OPTION_STOP,
	RUN_OPTION_REPORT,
	RUN_OPTION_RECORD,
	RUN_OPTION_KEEP_LAST,
	RUN_OPTION_CGROUP,
	RUN_OPTION_CONTAINER,
	RUN_OPTION_FIRST_FREE, /* a command numbers its own from here */
	RUN_OPTION_FIRST_FOREIGN = 0x200,
};

/* An option of SystemTap's that Spile has no use for. */
struct foreign_option {
	const char *name; /* with ":" or "::" after it, as for getopt */
	const char *refusal; /* why the option is refused, or NULL if it is harmless to ignore */
	const char *harmless_value; /* a value with which it is ignored all the same, or NULL */
	bool (*is_harmless)(const char *value); /* NULL, or a test in place of that one value */
	const char *warning; /* why an ignored option will not do what it asks, or NULL */
};

/* What a command adds to the shared options. */
struct option_set {
	const char *short_options;
	const struct option *long_options;
	const struct foreign_option *foreign_options; /* ends with one that has no name */
	/*
	 * Takes each of the command's own options. Operands come too, in order, with the code
	 * OPTION_OPERAND.
	 */
	bool (*take)(int code, const char *value, void *data, GError **error);
	void *data;
	const int *single_valued; /* the codes of the options whose last value counts; or NULL */
};

extern const char run_options_help[];

/* Fills `options`, which points into `argv`. Call run_options_deinit() whatever the result. */
bool run_options_parse(struct run_options *options, const struct option_set *own, int argc,
		       char **argv, GError **error);
void run_options_deinit(struct run_options *options);

/* Answers --complete for a command with these options, whose help is `usage` and then the shared
 * part. `offer` is that of struct completer. */
void run_options_complete(const struct option_set *own, const char *usage,
			  void (*offer)(struct completion *completion), const char *line);

/* A run that has a target or a length starts at once, whatever the script would wait for. */
static inline bool run_options_drop_default_triggers(const struct run_options *options)
{
	return options->command_line || options->command_argv || options->target_pid ||
	       options->timeout_seconds;
}

static inline bool run_options_are_narrowed(const struct run_options *options)
{
	return options->cgroup || options->container;
}

/* Returns words such as "container 'web'", to be freed. The run must be narrowed. */
char *run_options_describe_narrowing(const struct run_options *options);

/* Beside -x, --cgroup or --container, a command is only the load. */
static inline bool run_options_target_command(const struct run_options *options)
{
	return (options->command_line || options->command_argv) && !options->target_pid &&
	       !run_options_are_narrowed(options);
}

/* Prints a warning about the command line, unless -w was given. */
void run_options_warn(const struct run_options *options, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Appends the arguments that mean `options` to spile-run. No option may follow them. */
void run_options_to_argv(const struct run_options *options, GPtrArray *argv);
