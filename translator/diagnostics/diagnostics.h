/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Errors and warnings about a script: collected by the passes, printed together. */
#pragma once

#include "lib/base/arena.h"
#include "translator/diagnostics/source.h"

enum diagnostic_kind {
	DIAGNOSTIC_PARSE_ERROR,
	DIAGNOSTIC_SEMANTIC_ERROR,
	DIAGNOSTIC_C_ERROR, /* from the compiler, about embedded C */
	DIAGNOSTIC_WARNING,
	DIAGNOSTIC_NOTE, /* tells of no mistake, and is not counted */
};

struct diagnostic {
	enum diagnostic_kind kind;
	struct location at;
	const char *message;
	const char *hint; /* what to do about it, or NULL */
	struct location related_at; /* a second place, shown as a note */
	const char *related_message;
};

struct diagnostics {
	struct arena *arena;
	LIST(struct diagnostic *) pending;
	/*
	 * The set of those reported. One probe's body can become many handlers, which would each
	 * repeat its mistakes.
	 */
	GHashTable *seen;
	/* While this is not NULL, nothing is reported, and the first error is stored through it. */
	struct diagnostic **deferred;
	uint32_t error_count, warning_count;
	bool hide_warnings;
};

void diagnostics_init(struct diagnostics *diagnostics, struct arena *arena);
void diagnostics_deinit(struct diagnostics *diagnostics);

/* Reports an error or a warning. The caller may add a hint or a related place to the result. */
struct diagnostic *diagnose(struct diagnostics *diagnostics, enum diagnostic_kind kind,
			    struct location at, const char *format, ...) G_GNUC_PRINTF(4, 5);

/*
 * Whether a hint is still worth seeking. The search looks at every name, so only a script's first
 * mistakes get one.
 */
bool diagnostics_want_hints(const struct diagnostics *diagnostics);

/* Reports a diagnostic that was deferred, unless it repeats an earlier one. */
void diagnostics_add(struct diagnostics *diagnostics, struct diagnostic *diagnostic);

/* Prints the pending diagnostics on stderr, sorted by place, and forgets them. */
void diagnostics_flush(struct diagnostics *diagnostics);
