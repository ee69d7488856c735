// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Most compilers add a line to their map for each function. A JVM instead writes the whole map
 * afresh whenever it is asked, as a snapshot. Code that was freed in between is then in the
 * snapshot before, which is therefore kept.
 */
#include "runtime/user/symbolize/perf_maps.h"

#include "lib/base/failure.h"
#include "runtime/user/symbolize/requests.h"

#include <string.h>
#include <unistd.h>

enum {
	LARGEST_MAP = 256 << 20,
	BLOCK_SIZE = 1 << 16,
	TAIL_SIZE = 256,
};

struct perf_map {
	int descriptor;
	uint64_t size_read, version;
	GString *unfinished_line;
	/* The last bytes that were read. If they are no longer there, the map has been rewritten.
	 */
	char tail[TAIL_SIZE];
	size_t tail_size;
	struct code_history *functions, *earlier_snapshot; /* the latter may be NULL */
};

struct perf_map *perf_map_create(int descriptor)
{
	const struct perf_map map = { descriptor, .unfinished_line = g_string_new(NULL),
				      .functions = code_history_create() };

	return g_memdup2(&map, sizeof(map));
}

void perf_map_destroy(struct perf_map *map)
{
	g_clear_pointer(&map->earlier_snapshot, code_history_destroy);
	code_history_destroy(map->functions);
	g_string_free(map->unfinished_line, TRUE);
	g_free(map);
}

/* A line is "start size name", with the numbers in hexadecimal. `end` is the place just past it. */
static void add_line(struct perf_map *map, char *line, uint64_t end)
{
	const uint64_t start = g_ascii_strtoull(line, &line, 16),
		       size = g_ascii_strtoull(line, &line, 16);

	if (g_ascii_isspace(*line))
		code_history_add(map->functions, start, size, end, g_strstrip(line));
}

/* Each byte is looked at once, and a long line is cut. */
static void add_block(struct perf_map *map, const char *block, size_t size)
{
	GString *line = map->unfinished_line;

	for (const char *at = block, *const end = block + size; at < end;) {
		const char *line_end = memchr(at, '\n', (size_t)(end - at));
		const size_t length = (size_t)((line_end ?: end) - at);

		g_string_append_len(line, at, (gssize)MIN(length, LONGEST_NAME - line->len));
		if (!line_end)
			break;
		at = line_end + 1;
		add_line(map, line->str, map->size_read + (uint64_t)(at - block));
		g_string_truncate(line, 0);
	}
	map->tail_size = MIN(size, TAIL_SIZE);
	memcpy(map->tail, block + size - map->tail_size, map->tail_size);
	map->size_read += size;
	map->version++;
}

static void start_again_if_rewritten(struct perf_map *map)
{
	char now[TAIL_SIZE];
	const ssize_t size = pread(map->descriptor, now, map->tail_size,
				   (off_t)(map->size_read - map->tail_size));

	if (size < 0 || ((size_t)size == map->tail_size && !memcmp(now, map->tail, map->tail_size)))
		return;
	g_clear_pointer(&map->earlier_snapshot, code_history_destroy);
	map->earlier_snapshot = map->functions;
	map->functions = code_history_create();
	map->size_read = map->tail_size = 0;
	map->version++;
	g_string_truncate(map->unfinished_line, 0);
}

uint64_t perf_map_update(struct perf_map *map, GError **problem)
{
	static char block[BLOCK_SIZE];
	ssize_t size = 0;

	start_again_if_rewritten(map);
	while (map->size_read < LARGEST_MAP &&
	       (size = pread(map->descriptor, block, sizeof(block), (off_t)map->size_read)) > 0)
		add_block(map, block, (size_t)size);
	if (size < 0)
		fail_errno(problem, "it cannot be read");
	else if (map->size_read >= LARGEST_MAP)
		fail(problem, "it is longer than %d MB, and only that much is used",
		     LARGEST_MAP >> 20);
	return map->version;
}

/* Nothing tells when the code changed between two snapshots, so either name may be the right one.
 */
struct code_finding perf_map_find(const struct perf_map *map, uint64_t address, uint64_t size)
{
	if (!map->earlier_snapshot)
		return code_history_find(map->functions, address, size);

	const struct jit_function *now =
		code_history_find(map->functions, address, UINT64_MAX).function;
	const struct jit_function *earlier =
		code_history_find(map->earlier_snapshot, address, UINT64_MAX).function;

	return (struct code_finding){ now ?: earlier, earlier, 0, UINT64_MAX };
}
