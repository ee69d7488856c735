/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tapset folders: Spile's own, and those given with -I. Every file is scanned for the names
 * that it defines, and is parsed only if a script needs one of them.
 */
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

/*
 * Reads and indexes every file, and loads the macros of the .stpm files. Returns NULL on failure.
 */
struct tapset *tapset_open(struct compilation *compilation, GError **error);
void tapset_close(struct tapset *tapset);

/* Preprocesses and parses a source with the tapset's macros. After an error the file is empty. */
struct script_file *tapset_parse(struct tapset *tapset, const struct source *source);

/*
 * Returns the files that may define `name`, and parses them if need be. An alias goes by its first
 * component. A name with a "*" is a pattern.
 */
file_list tapset_find(struct tapset *tapset, enum definition_kind kind, const char *name);
/* Offers each public name of that kind as a "did you mean". */
void tapset_offer_names(const struct tapset *tapset, enum definition_kind kind,
			struct suggestion *suggestion);
