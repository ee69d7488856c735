/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every pass is given. The arena owns the tree and all else that the passes make. */
#pragma once

#include "translator/diagnostics/diagnostics.h"
#include "translator/providers/addresses.h"
#include "translator/cli/options.h"
#include "translator/syntax/intrinsics.h"

struct compilation {
	const struct options *options;
	struct arena *arena;
	struct arena *debuginfo_arena; /* apart, since no limit on a script applies to it */
	struct diagnostics diagnostics;
	LIST(const struct source *) sources;
	struct release *release;
	struct binary_set *binaries;
	struct address_book addresses;
	/* The declarations of the intrinsics that the translator itself calls, made on demand. */
	struct function *intrinsic_functions[INTRINSIC_COUNT];
	const char *default_triggers[SPILE_TRIGGER_SIDES]; /* that the script declares, or NULL */
	uint32_t wildcard_returns; /* the kernel's return probes that share their slots */
	uint64_t node_count; /* see size_limits.h */
	bool is_too_large;
};

/* Call compilation_deinit() whatever the result. */
bool compilation_init(struct compilation *compilation, const struct options *options,
		      GError **error);
void compilation_deinit(struct compilation *compilation);

/* The target kernel's HZ. */
int64_t compilation_tick_rate(struct compilation *compilation);

/* Makes a source of text that outlives the compilation. */
struct source *compilation_add_text(struct compilation *compilation, const char *name,
				    const char *text, enum source_origin origin);
/* "-" is stdin. */
struct source *compilation_read_file(struct compilation *compilation, const char *path,
				     enum source_origin origin, GError **error);

#define parse_error(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_PARSE_ERROR, at, __VA_ARGS__)
#define semantic_error(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_SEMANTIC_ERROR, at, __VA_ARGS__)
#define semantic_warning(compilation, at, ...) \
	diagnose(&(compilation)->diagnostics, DIAGNOSTIC_WARNING, at, __VA_ARGS__)

/* For what SystemTap has and Spile does not yet. */
#define not_built_yet(compilation, at, what) \
	semantic_error(compilation, at, "not built yet in Spile: %s", what)
