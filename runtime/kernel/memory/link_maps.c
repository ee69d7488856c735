// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds a library in the dynamic loader's list. A file is told by its build id in the process's
 * memory, which needs no lock and so works in any probe. Only where that does not settle it are the
 * process's mappings searched.
 */
#include "runtime/kernel/memory/link_maps.h"

#include "runtime/kernel/memory/auxv.h"

enum {
	MOST_NAMESPACES = 16
};

/* As in <link.h>. From version 2 on, the address of the next namespace's struct follows it. */
struct r_debug {
	s32 r_version;
	u64 r_map, r_brk, r_state, r_ldbase;
};

struct search {
	/* The address of the dynamic section. It is that of link time if there is an id_address. */
	u64 dynamic;
	u64 id_address, id;
	u64 found; /* the last link_map that matched */
	u32 matches;
	bool is_unsure; /* a build id could not be read */
};

int64_t spile_loader_start(struct spile_context *c, int64_t file, int64_t id_address, int64_t id)
{
	const struct mm_struct *memory = spile_memory_of(c);
	u64 start, found;

	if (!id_address)
		return spile_file_address(c, file, 0);
	/* A loader that was run as a program has no AT_BASE. */
	start = memory ? auxv_value(memory, AT_BASE) ?: auxv_value(memory, AT_PHDR) & PAGE_MASK : 0;
	if (start && !fetch_from_user(c, &found, start + id_address, sizeof(found)))
		return 0;
	if (!start || found != id)
		spile_fail(
			c,
			"this process does not have the dynamic loader %pD4 that the script was built for",
			spile_file(file)->file);
	return start;
}

static bool is_wanted(struct spile_context *c, struct search *search, const struct link_map *map)
{
	u64 id;

	if (!search->id_address)
		return map->l_ld == search->dynamic;
	if (map->l_ld - map->l_addr != search->dynamic)
		return false;
	if (spile_read_user(c, &id, map->l_addr + search->id_address, sizeof(id)))
		return id == search->id;
	search->is_unsure = true;
	return false;
}

/* Searches each namespace of dlmopen() in turn, until one has the library. */
static void search_maps(struct spile_context *c, u64 debug_address, struct search *search)
{
	u32 steps = 0;

	for (u32 i = 0; debug_address && !search->matches && i < MOST_NAMESPACES; i++) {
		struct r_debug debug;
		struct link_map map;

		if (!fetch_from_user(c, &debug, debug_address, sizeof(debug)))
			return;
		for (u64 at = debug.r_map; at && steps++ < MOST_LINKS; at = map.l_next) {
			if (!fetch_from_user(c, &map, at, sizeof(map)))
				return;
			if (!is_wanted(c, search, &map))
				continue;
			search->found = at;
			search->matches++;
			if (!search->id_address)
				return;
		}
		if (search->matches || debug.r_version < 2 ||
		    !fetch_from_user(c, &debug_address, debug_address + sizeof(debug), sizeof(u64)))
			return;
	}
}

static u64 require_found(struct spile_context *c, const struct search *search, u32 file)
{
	if (!search->found && !spile_unwinding(c))
		spile_fail(c, "this process has not loaded %pD", spile_file(file)->file);
	return search->found;
}

int64_t spile_link_map_at(struct spile_context *c, int64_t debug, int64_t file, int64_t dynamic)
{
	struct search search = { .dynamic = dynamic };

	search_maps(c, debug, &search);
	return require_found(c, &search, file);
}

int64_t spile_link_map_of_build(struct spile_context *c, int64_t debug, int64_t file,
				int64_t dynamic, int64_t id_address, int64_t id)
{
	struct search search = { dynamic, id_address, id };

	search_maps(c, debug, &search);
	/* Copies of one file have one build id. */
	if (!spile_unwinding(c) && (search.matches > 1 || search.is_unsure))
		return spile_link_map_at(c, debug, file, spile_file_address(c, file, dynamic));
	return require_found(c, &search, file);
}
