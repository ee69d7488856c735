/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns records into text. */
#pragma once

#include "runtime/common/record.h"
#include "runtime/user/process/system_commands.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/report/profiles.h"
#include "runtime/user/output/sink.h"
#include "runtime/user/symbolize/symbolizer.h"

struct renderer {
	const struct metadata *metadata;
	struct sink *sink;
	struct symbolizer *symbolizer;
	bool hide_warnings;
	GHashTable *warnings_shown;
	struct system_commands *system_commands;
	struct profiles *profiles;
};

void renderer_init(struct renderer *renderer, const struct metadata *metadata, struct sink *sink,
		   struct symbolizer *symbolizer, bool hide_warnings);
void renderer_deinit(struct renderer *renderer);

/* Returns false if the record does not agree with the metadata. */
bool render_record(struct renderer *renderer, const struct spile_record *record);
