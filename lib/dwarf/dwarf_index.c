// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/dwarf_index.h"

#include "lib/base/cache.h"
#include "lib/base/files.h"
#include "lib/dwarf/split_dwarf.h"
#include "lib/elf/elf_image.h"

#include <elfutils/libdw.h>
#include <string.h>

/* Raise this when the rows change. */
#define INDEX_VERSION "3"

enum {
	SMALLEST_CACHED = 1 << 20,
	SMALLEST_WITH_PROGRESS = 50 << 20,
	CACHED_INDEXES = 64,
};

struct dwarf_index {
	GBytes *file;
	struct index_rows rows;
	const char *texts;
	uint64_t text_size;
};

static void close_index(void *index)
{
	g_bytes_unref(((struct dwarf_index *)index)->file);
}

/* Takes over `file`, which may be NULL, and makes it the index if its sizes add up. */
static bool adopt(struct dwarf_index *index, GBytes *file)
{
	size_t size = 0;
	const struct index_header *header = file ? g_bytes_get_data(file, &size) : NULL;

	if (size <= sizeof(*header) || header->row_count > UINT32_MAX || !header->text_size ||
	    header->text_size > size ||
	    size != sizeof(*header) + header->row_count * sizeof(struct index_row) +
			    header->text_size ||
	    ((const char *)header)[size - 1]) {
		g_clear_pointer(&file, g_bytes_unref);
		return false;
	}
	*index = (struct dwarf_index){ file,
				       { (const struct index_row *)(header + 1),
					 (uint32_t)header->row_count },
				       (const char *)header + size - header->text_size,
				       header->text_size };
	return true;
}

static bool adopt_cached(struct dwarf_index *index, const char *path)
{
	return path && cache_has(path) && adopt(index, file_read(path, NULL));
}

/*
 * dwz changes the offsets but not the build id, so the size is part of the key. So are the files of
 * split DWARF, which come and go while the binary stays the same.
 */
static const struct dwarf_index *index_of(struct binary *binary)
{
	if (binary->index)
		return binary->index;

	const struct split_survey *split = split_survey(binary);
	const uint64_t size =
		elf_section_size(dwarf_getelf(binary->dwarf), ".debug_info") + split->size;
	g_autofree char *key = g_strdup_printf("%.80s-%" G_GUINT64_FORMAT "-" INDEX_VERSION "%s",
					       binary_build_id(binary), size, split->stamp);
	g_autofree char *path =
		size >= SMALLEST_CACHED && *binary_build_id(binary) && !binary->alt_problem ?
			cache_path("indexes", key, NULL) :
			NULL;

	binary->index = ARENA_NEW(binary->arena, struct dwarf_index);
	binary_set_on_destroy(binary->set, close_index, binary->index);
	if (adopt_cached(binary->index, path))
		return binary->index;

	auto_close int claim = path ? cache_claim(path, "indexing the same debuginfo") : -1;

	if (adopt_cached(binary->index, path))
		return binary->index;
	adopt(binary->index, dwarf_index_build(binary, size >= SMALLEST_WITH_PROGRESS));
	if (path)
		cache_store(path, binary->index->file, CACHED_INDEXES, NULL);
	return binary->index;
}

struct index_rows dwarf_index_all(struct binary *binary)
{
	return index_of(binary)->rows;
}

const char *dwarf_index_text(const struct binary *binary, uint32_t text)
{
	return text < binary->index->text_size ? binary->index->texts + text : "";
}

/*
 * Counts the rows for which strncmp() with the name is below `bound`: 0 counts those before the
 * matches, and 1 the matches too.
 */
static uint32_t count_below(struct binary *binary, const char *name, size_t length, int bound)
{
	const struct index_rows rows = dwarf_index_all(binary);
	uint32_t low = 0;

	for (uint32_t high = rows.count; low < high;) {
		const uint32_t middle = low + (high - low) / 2;

		if (strncmp(dwarf_index_text(binary, rows.items[middle].name), name, length) <
		    bound)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct index_rows dwarf_index_find(struct binary *binary, const char *name, size_t length)
{
	const uint32_t first = count_below(binary, name, length, 0),
		       end = count_below(binary, name, length, 1);

	return (struct index_rows){ binary->index->rows.items + first, MAX(end, first) - first };
}
