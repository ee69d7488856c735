/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state that every pass is given. The arena owns the tree and all else that the passes make. */
#pragma once

#include "translator/cli/options.h"
#include "translator/diagnostics/diagnostics.h"
#include "translator/providers/addresses.h"
#include "translator/syntax/intrinsics.h"

struct compilation {
	const struct options *options;
	struct arena *arena;
	struct arena *debuginfo_arena; /* separate, since the script's memory limit spares it */
	struct diagnostics diagnostics;
	LIST(const struct source *) sources;
	struct release *release; /* the kernel to build for */
	struct binary_set *binaries; /* the ELF files that have been opened */
	struct address_book addresses; /* the modules and files that addresses are relative to */
	/* The declarations of the intrinsics that the translator itself calls, made on demand. */
	struct function *intrinsic_functions[INTRINSIC_COUNT];
	/* As the script declares them, or NULL. */
	const char *default_triggers[SPILE_TRIGGER_SIDES];
	uint32_t script_number; /* of the script that is being read or resolved; see
				   driver/scripts.h */
	/* Whether $N or @N has been used, by N. The first is for $# and @#. */
	bool *reads_argument;
	bool reads_target; /* a probe point took its program from -c or -x */
	GHashTable *released_names; /* NULL until driver/released.c needs them */
	uint32_t wildcard_returns; /* how many kernel return probes share a budget of slots */
	uint64_t node_count; /* what size_limits_admit() has counted so far */
	bool is_too_large; /* a size limit was reported, so each pass should stop */
};

/* Call compilation_deinit() whatever the result. */
bool compilation_init(struct compilation *compilation, const struct options *options,
		      GError **error);
void compilation_deinit(struct compilation *compilation);

/* The target kernel's HZ. */
int64_t compilation_tick_rate(struct compilation *compilation);

/* The name of the example with that number, or NULL unless several run together. */
const char *compilation_example_name(struct compilation *compilation, uint32_t script_number);

/* Registers a text as a source. The text is not copied, so it must outlive the compilation. */
struct source *compilation_add_text(struct compilation *compilation, const char *name,
				    const char *text, enum source_origin origin);
/* Reads a script file as a source, or returns NULL. The path "-" means stdin. */
struct source *compilation_read_file(struct compilation *compilation, const char *path,
				     enum source_origin origin, GError **error);

/* Each of these returns the diagnostic, so that the caller can add a hint. */
#define parse_error(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_PARSE_ERROR, at, __VA_ARGS__)
#define semantic_error(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_SEMANTIC_ERROR, at, __VA_ARGS__)
#define semantic_warning(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_WARNING, at, __VA_ARGS__)

/* Reports a feature that SystemTap has and Spile does not yet. */
#define not_built_yet(compilation, at, what) \
	semantic_error(compilation, at, "not built yet in Spile: %s", what)
