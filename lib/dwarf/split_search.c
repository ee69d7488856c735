// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/split_search.h"

#include "lib/base/files.h"
#include "lib/elf/debug_search.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
	/* A crafted path could otherwise ask for millions of guesses. */
	MOST_TAILS = 12,
	MOST_ANCESTORS = 4,
};

/* A path at which there is something. */
struct candidate {
	const char *path;
	struct split_file *file; /* NULL if it cannot be read */
	const char *problem; /* why not */
};

struct split_search {
	struct binary *binary;
	GHashTable *candidates; /* by path */
	LIST(struct candidate *) packages;
	string_list folders; /* to which a build folder may have moved */
	GChecksum *stamp;
};

static void destroy_search(void *data)
{
	struct split_search *search = data;
	struct candidate *candidate;
	GHashTableIter each;

	g_hash_table_iter_init(&each, search->candidates);
	while (g_hash_table_iter_next(&each, NULL, (void **)&candidate))
		g_clear_pointer(&candidate->file, split_file_close);
	g_hash_table_unref(search->candidates);
	g_checksum_free(search->stamp);
}

static void add_to_stamp(struct split_search *search, int descriptor)
{
	struct stat status = { 0 };

	fstat(descriptor, &status);

	const int64_t facts[] = { (int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
				  status.st_ctim.tv_nsec };

	g_checksum_update(search->stamp, (const uint8_t *)facts, sizeof(facts));
}

/* Reads each file once. Returns NULL if there is nothing at the path, which it frees. */
static struct candidate *candidate_at(struct split_search *search, char *given_path)
{
	g_autofree char *path = given_path;
	struct arena *arena = search->binary->arena;
	struct candidate *candidate = g_hash_table_lookup(search->candidates, path);
	g_autoptr(GError) error = NULL;

	if (candidate)
		return candidate;

	auto_close int descriptor = debug_file_open(search->binary, path);
	const int failure = errno;

	if (descriptor < 0 && (failure == ENOENT || failure == ENOTDIR))
		return NULL;
	candidate = ARENA_NEW(arena, struct candidate);
	candidate->path = arena_strdup(arena, path);
	g_hash_table_insert(search->candidates, (char *)candidate->path, candidate);
	if (descriptor < 0) {
		candidate->problem =
			failure == ENXIO ? "it is not a regular file" : g_strerror(failure);
		return candidate;
	}
	add_to_stamp(search, descriptor);
	candidate->file = split_file_open(arena, descriptor, &error);
	candidate->problem = error ? arena_strdup(arena, error->message) : NULL;
	return candidate;
}

/* Frees the path. */
static void add_package(struct split_search *search, char *path)
{
	const uint32_t known = g_hash_table_size(search->candidates);
	struct candidate *package = candidate_at(search, path);

	if (g_hash_table_size(search->candidates) > known)
		LIST_APPEND(search->binary->arena, search->packages, package);
}

static void add_folder(struct split_search *search, const char *folder)
{
	LIST_FOR_EACH(known, search->folders)
		if (!strcmp(known, folder))
			return;
	LIST_APPEND(search->binary->arena, search->folders,
		    arena_strdup(search->binary->arena, folder));
}

/* Adds the places around the binary or its debug file. */
static void add_places_near(struct split_search *search, const char *path)
{
	g_autofree char *own_name = g_path_get_basename(search->binary->path);
	g_autofree char *folder = g_path_get_dirname(path);

	add_package(search, g_strconcat(path, ".dwp", NULL));
	if (g_str_has_suffix(path, ".debug"))
		add_package(search, g_strdup_printf("%.*s.dwp",
						    (int)(strlen(path) - strlen(".debug")), path));
	add_package(search, g_strconcat(folder, "/", own_name, ".dwp", NULL));
	for (uint32_t i = 0; i <= MOST_ANCESTORS; i++) {
		char *parent = g_path_get_dirname(folder);

		add_folder(search, folder);
		g_free(folder);
		folder = parent;
	}
}

struct split_search *split_search_create(struct binary *binary)
{
	struct split_search *search = ARENA_NEW(binary->arena, struct split_search);
	const char *debug_file = NULL;

	*search = (struct split_search){ binary, g_hash_table_new(g_str_hash, g_str_equal),
					 .stamp = g_checksum_new(G_CHECKSUM_MD5) };
	binary_set_on_destroy(binary->set, destroy_search, search);
	add_places_near(search, binary->path);
	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
	if (debug_file)
		add_places_near(search, debug_file);
	add_package(search, g_strconcat(DEBUG_FOLDER, binary->path, ".dwp", NULL));
	return search;
}

static bool holds(const struct candidate *candidate, uint64_t id)
{
	struct contribution *contribution;

	return candidate && candidate->file &&
	       split_file_find_unit(candidate->file, id, &contribution);
}

/* Tries each tail of the path, such as obj/a.dwo of /build/obj/a.dwo, in each folder. */
static struct candidate *find_moved(struct split_search *search, uint64_t id, const char *path,
				    struct candidate **rejected)
{
	uint32_t tails = 0;

	for (size_t at = strlen(path); at-- && tails < MOST_TAILS;) {
		if (at && path[at - 1] != '/')
			continue;
		tails++;
		LIST_FOR_EACH(folder, search->folders) {
			struct candidate *candidate =
				candidate_at(search, g_build_filename(folder, path + at, NULL));

			if (holds(candidate, id))
				return candidate;
			/*
			 * A folder that may not be searched fails whether or not it has the file.
			 */
			if (!*rejected && candidate && candidate->problem != g_strerror(EACCES))
				*rejected = candidate;
		}
	}
	return NULL;
}

static void explain_rejection(GString *text, const struct candidate *candidate, uint64_t id)
{
	if (!candidate->file) {
		g_string_append_printf(text, "%s cannot be read: %s", candidate->path,
				       candidate->problem);
		return;
	}

	g_autoptr(GList) ids = g_hash_table_get_keys(candidate->file->by_id);

	if (ids && !ids->next && GPOINTER_TO_SIZE(ids->data) != id)
		g_string_append_printf(text,
				       "%s is of another build: its DWO id is %016" PRIx64
				       ", not %016" PRIx64,
				       candidate->path, (uint64_t)GPOINTER_TO_SIZE(ids->data), id);
	else
		g_string_append_printf(
			text,
			"%s is of another build, or incomplete: it has no unit with the DWO id %016" PRIx64,
			candidate->path, id);
}

struct split_file *split_search_find(struct split_search *search, uint64_t id, const char *folder,
				     const char *name, const char **problem)
{
	LIST_FOR_EACH(package, search->packages)
		if (holds(package, id))
			return package->file;

	g_autofree char *path =
		g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
	struct candidate *named = candidate_at(search, g_strdup(path)), *rejected = named;
	const struct candidate *found =
		holds(named, id) ? named : find_moved(search, id, path, &rejected);

	if (found)
		return found->file;

	GString *text = g_string_new(NULL);

	if (!named)
		g_string_append_printf(text, "%s is missing%s", path, rejected ? ", and " : "");
	if (rejected)
		explain_rejection(text, rejected, id);
	LIST_FOR_EACH(package, search->packages) {
		g_string_append(text, ", and ");
		explain_rejection(text, package, id);
	}
	*problem = arena_take_string(search->binary->arena, text);
	return NULL;
}

const char *split_search_stamp(const struct split_search *search)
{
	g_autoptr(GChecksum) copy = g_checksum_copy(search->stamp);

	return arena_strdup(search->binary->arena, g_checksum_get_string(copy));
}
