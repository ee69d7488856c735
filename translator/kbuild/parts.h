/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A part of the runtime is one of its C files. It is compiled when a script first needs it.
 *
 * What a script needs follows from symbols alone: each import of the script's object is defined by
 * some part's object, whose imports are followed in turn. For a symbol that no compiled part
 * defines and the kernel does not export, more parts are compiled, in this order, until one defines
 * it:
 *
 * 1. Those whose source seems to define it, by a line that starts in the first column.
 * 2. Those in the folder of the part that imports it, since a macro may have made the name.
 * 3. All the others.
 *
 * So a wrong guess from the source costs time, and never changes what is linked.
 *
 * A part may not compile for a kernel that Spile has not met. The compiler's first error is then
 * kept in place of its object, and only a script that needs the part is refused.
 */
#pragma once

#include "translator/kbuild/sources.h"

enum part_state {
	PART_UNTRIED,
	PART_COMPILING,
	PART_COMPILED,
	PART_BROKEN,
};

struct part {
	const struct runtime_source *source;
	enum part_state state;
	GBytes *object; /* if it is compiled */
	GPtrArray *imports; /* of that object, once they have been asked for */
	char *reason; /* if it is broken: the compiler's first error */
	GHashTable *seems_to_define; /* names from its source, once they have been asked for */
	bool is_selected;
};

struct parts {
	struct part *all;
	size_t count;
	GHashTable *definers; /* from a symbol to the compiled part that defines it */
};

/* An import that no selected part defines. Its name points into the object that has it. */
struct import {
	const char *symbol;
	const struct part *importer; /* NULL for the script */
};

void parts_init(struct parts *parts, const struct runtime_sources *sources);
void parts_deinit(struct parts *parts);

void parts_set_compiled(struct parts *parts, struct part *part, GBytes *object);
void part_set_broken(struct part *part, const char *reason);

/*
 * Selects the compiled parts that a module with this script needs, and no others. Returns the
 * module's remaining imports, as struct import. `script` is an object.
 */
GArray *parts_select(struct parts *parts, GBytes *script);

/*
 * Returns the next part to compile in search of an import's definition. Returns NULL if those that
 * are compiling must be awaited first, or if the search is over.
 */
struct part *parts_guess_definer(struct parts *parts, const struct import *import);

/* Returns the broken part that would have defined the import, or NULL if there is none. */
const struct part *parts_blame(struct parts *parts, const struct import *import);
