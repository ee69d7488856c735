/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that matter only while a module runs. spile and spile-run both take them. */
#pragma once

#include "lib/cli/trigger.h"

#include <getopt.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct run_options {
	const char *output_path;
	int64_t file_megabytes, file_count; /* -S, and 0 for no limit */
	const char *command_line; /* -c */
	char **command_argv; /* --exec */
	int64_t target_pid;
	int64_t timeout_seconds;
	const char *triggers[SPILE_TRIGGER_SIDES]; /* checked, or NULL */
	bool in_background;
	int64_t ring_megabytes;
	GPtrArray *settings; /* "name=value" */
	GPtrArray *reports; /* paths, each with a known ending */
	int verbosity;
	bool hide_warnings;
	bool in_guest;
	const char *guest_release;
	int64_t guest_seconds;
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
/* REPORT_FORMATS if the ending is unknown. */
enum report_format report_format_of(const char *path);

enum {
	RUN_OPTION_EXEC = 0x100,
	RUN_OPTION_VM,
	RUN_OPTION_VM_TIMEOUT,
	RUN_OPTION_START,
	RUN_OPTION_STOP,
	RUN_OPTION_REPORT,
	RUN_OPTION_FIRST_FREE,
	RUN_OPTION_FIRST_FOREIGN = 0x200,
};

/* An option of SystemTap's that Spile has no use for. */
struct foreign_option {
	const char *name; /* with ":" or "::" after it, as for getopt */
	const char *refusal; /* NULL if it is harmless to ignore */
	const char *harmless_value;
	bool (*is_harmless)(const char *value); /* NULL, or a test in place of that one value */
};

/* What a command adds to the shared options. */
struct option_set {
	const char *short_options;
	const struct option *long_options;
	const struct foreign_option *foreign_options; /* ends with one that has no name */
	/* Operands come with the code OPTION_OPERAND, in order. */
	bool (*take)(int code, const char *value, void *data, GError **error);
	void *data;
};

enum {
	OPTION_OPERAND = 1
};

extern const char run_options_help[];

/* Fills `options`, which points into `argv`. Call run_options_deinit() whatever the result. */
bool run_options_parse(struct run_options *options, const struct option_set *own, int argc,
		       char **argv, GError **error);
void run_options_deinit(struct run_options *options);

/* Appends the arguments that mean `options` to spile-run. No option may follow them. */
void run_options_to_argv(const struct run_options *options, GPtrArray *argv);
