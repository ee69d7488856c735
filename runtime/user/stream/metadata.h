/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a module says about itself: see runtime/common/metadata.h. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/format.h"
#include "runtime/common/metadata.h"
#include "runtime/common/trigger.h"

/* The format of one printf() or the like, cut into literal texts and conversions. */
struct item_format {
	enum spile_channel channel;
	LIST(struct spile_format_piece) pieces;
	/* The layout of the arguments: the bytes of numbers before each string, and after
	 * the last. */
	LIST(uint32_t) bytes_before_strings;
	uint32_t bytes_after_strings;
};

struct script_global {
	enum spile_global_kind kind;
	const char *name;
};

/* Each field has the entries of one key, in their order. */
struct metadata {
	uint32_t version;
	const char *release;
	const char *kernel_build, *title, *triggers[SPILE_TRIGGER_SIDES]; /* or NULL */
	int64_t string_room, stack_needs;
	LIST(struct item_format) formats;
	LIST(struct script_global) globals;
	string_list probes;
	string_list sites;
	string_list origins;
	string_list wait_places;
	string_list files;
};

/* The result lives in the arena. The error's text reads on from the module's name. */
bool metadata_parse(struct arena *arena, GBytes *section, struct metadata *metadata,
		    GError **error);
