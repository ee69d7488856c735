/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The runtime as it has been built so far for one kernel: its configuration (configuration.h), the
 * parts that scripts have needed (parts.h), and the checksums of their imports (recipe.h).
 *
 * The parts and the checksums are one cache entry, which grows. A process that must add to it
 * claims it, reads it again, and replaces it whole, so a reader needs no lock and a killed build
 * loses only its own work. The entry's key leaves out the parts' sources, and each object is kept
 * with the digest of its own. So an edit to one part costs one compile.
 */
#pragma once

#include "translator/kbuild/recipe.h"
#include "translator/kbuild/sources.h"

struct runtime;

/* Opens the runtime to build one module in `work`, and configures it first if need be. */
struct runtime *runtime_open(struct release *release, const struct runtime_sources *sources,
			     const char *work, bool is_verbose, GError **error);
void runtime_close(struct runtime *runtime);

typedef struct runtime runtime_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runtime_owner, runtime_close)

bool runtime_has_recipe(const struct runtime *runtime);
/* Runs a step of the recipe in `work`. The tools' output is appended to `output`. */
bool runtime_replay(const struct runtime *runtime, enum recipe_step step, GString *output,
		    GError **error);

/*
 * Selects the parts that the object needs, and compiles those that the cache lacks. Fails if one of
 * them does not compile for the kernel. Sets `missing` to an import that neither the runtime nor
 * the kernel has, to be freed, or to NULL.
 */
bool runtime_select(struct runtime *runtime, GBytes *object, char **missing, GError **error);
/* The number of parts that are compiled. */
size_t runtime_part_count(const struct runtime *runtime);

/*
 * For the fast link, after runtime_select() with script.o: writes the checksums of the module's
 * imports. It runs modpost if the cache lacks one.
 */
bool runtime_write_checksums(struct runtime *runtime, GString *output, GError **error);
/* Writes the selected parts, and the arguments that link them with script.o. */
bool runtime_write_selected(const struct runtime *runtime, GError **error);
/* For make: writes every compiled part into the folder KBUILD_PARTS. */
bool runtime_write_compiled(const struct runtime *runtime, GError **error);

/*
 * Puts the whole runtime for the kernel in the cache, so that no script has to wait for a part.
 * Returns a sentence that says so and names any part that does not compile, to be freed.
 */
char *runtime_build_whole(struct release *release, bool is_verbose, GError **error);
