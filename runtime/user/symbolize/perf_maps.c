// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/perf_maps.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/symbolize/requests.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	LARGEST_MAP = 256 << 20,
	BLOCK_SIZE = 1 << 16,
};

struct jit_function {
	uint64_t start, size;
	char name[];
};

struct perf_map {
	char *path;
	uid_t owner;
	int descriptor;
	bool has_warned;
	uint64_t size_read;
	GString *unfinished_line;
	GTree *functions; /* by start */
};

static int compare_starts(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static struct jit_function *last_before(GTree *functions, uint64_t end)
{
	GTreeNode *after = g_tree_lower_bound(functions, &end);
	GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(functions);

	return node ? g_tree_node_value(node) : NULL;
}

/* A line is "start size name", with the numbers in hexadecimal. Code that comes later takes the
 * place of what was there. */
static void add_line(struct perf_map *map, char *line)
{
	const uint64_t start = g_ascii_strtoull(line, &line, 16),
		       size = g_ascii_strtoull(line, &line, 16);
	struct jit_function *function;

	if (!size || start + size < start || *line++ != ' ')
		return;
	while ((function = last_before(map->functions, start + size)) &&
	       function->start + function->size > start)
		g_tree_remove(map->functions, function);
	function = g_malloc(sizeof(*function) + strlen(line) + 1);
	*function = (struct jit_function){ start, size };
	memcpy(function->name, line, strlen(line) + 1);
	g_tree_insert(map->functions, function, function);
}

struct perf_map *perf_map_create(int32_t pid, uid_t owner)
{
	struct perf_map *map = g_new(struct perf_map, 1);

	*map = (struct perf_map){ .path = g_strdup_printf("/tmp/perf-%d.map", pid),
				  .owner = owner,
				  .descriptor = -1,
				  .unfinished_line = g_string_new(NULL),
				  .functions =
					  g_tree_new_full(compare_starts, NULL, NULL, g_free) };
	return map;
}

/* Anyone can put anything in /tmp, a hard link to another user's file included. */
static bool open_map(struct perf_map *map, GError **problem)
{
	auto_close int descriptor = confinement_open(map->path, O_NOFOLLOW);
	struct stat status;

	if (descriptor < 0 && errno == ENOENT)
		return false;
	if (descriptor < 0 && errno == ENXIO)
		return fail(problem, "it is not a regular file");
	if (descriptor < 0 || fstat(descriptor, &status))
		return fail_errno(problem, "its process's user cannot open it");
	if (status.st_uid && status.st_uid != map->owner)
		return fail(problem, "it belongs to user %u, and not to its process's user",
			    status.st_uid);
	if (status.st_nlink != 1)
		return fail(problem, "it is a hard link");
	map->descriptor = descriptor;
	descriptor_disown(&descriptor);
	return true;
}

/* Each byte is looked at once, and a long line is cut. */
static void add_block(struct perf_map *map, const char *at, const char *end)
{
	GString *line = map->unfinished_line;

	while (at < end) {
		const char *line_end = memchr(at, '\n', (size_t)(end - at));
		const size_t length = (size_t)((line_end ?: end) - at);

		g_string_append_len(line, at, (gssize)MIN(length, LONGEST_NAME - line->len));
		if (!line_end)
			return;
		add_line(map, line->str);
		g_string_truncate(line, 0);
		at = line_end + 1;
	}
}

static bool read_to_end(struct perf_map *map, GError **problem)
{
	static char block[BLOCK_SIZE];

	while (map->size_read < LARGEST_MAP) {
		const ssize_t size = read(map->descriptor, block, sizeof(block));

		if (size <= 0)
			return !size || fail_errno(problem, "it cannot be read");
		map->size_read += (uint64_t)size;
		add_block(map, block, block + size);
	}
	return fail(problem, "it is longer than %d MB, and only that much is used",
		    LARGEST_MAP >> 20);
}

uint64_t perf_map_update(struct perf_map *map, GError **problem)
{
	GError **first_problem = map->has_warned ? NULL : problem;

	if (map->descriptor >= 0 || open_map(map, first_problem))
		read_to_end(map, first_problem);
	map->has_warned |= !!*problem;
	return map->size_read;
}

void perf_map_name(const struct perf_map *map, uint64_t address, struct spile_frame_name *name)
{
	const struct jit_function *function = last_before(map->functions, address + 1);

	if (function && address - function->start < function->size) {
		name->function = function->name;
		name->offset = address - function->start;
		name->size = function->size;
	}
}
