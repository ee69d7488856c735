/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A run as it was asked for, with all that can be checked before anything starts. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/output/sink.h"

/* The value that the command line gives a global. */
struct global_setting {
	uint32_t index; /* among the metadata's globals */
	int64_t number;
	const char *string; /* NULL for a number */
};

struct job {
	const struct run_options *options;
	struct arena *arena;
	GBytes *image; /* the module's file */
	char *module_name;
	GBytes *metadata_section;
	struct metadata metadata;
	LIST(struct global_setting) settings;
	struct trigger triggers[SPILE_TRIGGER_SIDES];
	struct command_line *command; /* NULL without -c */
	struct sink *sink; /* open, but not yet started */
	struct capture_store *capture; /* NULL without --record */
};

/* `label` names the module in errors. Call job_deinit() whatever the result. */
bool job_init(struct job *job, const struct run_options *options, GBytes *image, const char *label,
	      GError **error);
void job_deinit(struct job *job);
