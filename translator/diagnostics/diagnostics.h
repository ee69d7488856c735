/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Errors and warnings about a script: collected by the passes, printed together. */
#pragma once

#include "lib/base/arena.h"
#include "translator/diagnostics/source.h"

enum diagnostic_kind {
	DIAGNOSTIC_PARSE_ERROR,
	DIAGNOSTIC_SEMANTIC_ERROR,
	DIAGNOSTIC_C_ERROR,
	DIAGNOSTIC_WARNING,
};

struct diagnostic {
	enum diagnostic_kind kind;
	struct location at;
	const char *message;
	const char *hint;
	struct location related_at;
	const char *related_message;
};

struct diagnostics {
	struct arena *arena;
	LIST(struct diagnostic *) pending;
	/* One probe body can become many handlers, which would each repeat its mistakes. */
	GHashTable *seen;
	/* While this is set, nothing is reported, and the first error is left there. */
	struct diagnostic **deferred;
	uint32_t error_count, warning_count;
	bool hide_warnings;
};

void diagnostics_init(struct diagnostics *diagnostics, struct arena *arena);
void diagnostics_deinit(struct diagnostics *diagnostics);

/* The caller may add a hint or a related place to the result. */
struct diagnostic *diagnose(struct diagnostics *diagnostics, enum diagnostic_kind kind,
			    struct location at, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* A search for a hint looks at every name, so a script with many mistakes gets only the first. */
bool diagnostics_want_hints(const struct diagnostics *diagnostics);

/* Reports one that was deferred. */
void diagnostics_add(struct diagnostics *diagnostics, struct diagnostic *diagnostic);

/* Prints on stderr, and forgets, what has been collected. */
void diagnostics_flush(struct diagnostics *diagnostics);
