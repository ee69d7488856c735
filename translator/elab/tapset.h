/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tapset folders. Every file is scanned for the names it defines, and parsed only if needed. */
#pragma once

#include "lib/base/suggest.h"
#include "translator/driver/compilation.h"
#include "translator/syntax/tree.h"

enum definition_kind {
	DEFINES_FUNCTION,
	DEFINES_GLOBAL,
	DEFINES_ALIAS,
	DEFINITION_KINDS
};

typedef LIST(struct script_file *) file_list;

struct tapset *tapset_open(struct compilation *compilation, GError **error);
void tapset_close(struct tapset *tapset);

/* Parses a source with the tapset's macros at hand. */
struct script_file *tapset_parse(struct tapset *tapset, const struct source *source);

/* The files that may define `name`. For an alias that is its first component, or a pattern for it.
 */
file_list tapset_find(struct tapset *tapset, enum definition_kind kind, const char *name);
void tapset_offer_names(const struct tapset *tapset, enum definition_kind kind,
			struct suggestion *suggestion);
