#include "runtime/user/symbolize/perf_maps.h"

#include "lib/base/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	LARGEST_MAP = 256 << 20,
	MOST_MAPS = 1024,
	BLOCK_SIZE = 1 << 16,
};

struct jit_function {
	uint64_t start, size;
	char name[];
};

struct perf_map {
	int descriptor;
	off_t size_read;
	GString *unfinished_line;
	GTree *functions; /* by start */
	char *path;
};

struct perf_maps {
	GHashTable *by_pid;
};

static void free_map(void *data)
{
	struct perf_map *map = data;

	descriptor_close(&map->descriptor);
	g_string_free(map->unfinished_line, TRUE);
	g_tree_unref(map->functions);
	g_free(map->path);
	g_free(map);
}

struct perf_maps *perf_maps_create(void)
{
	struct perf_maps *maps = g_new0(struct perf_maps, 1);

	maps->by_pid = g_hash_table_new_full(NULL, NULL, NULL, free_map);
	return maps;
}

void perf_maps_destroy(struct perf_maps *maps)
{
	g_hash_table_unref(maps->by_pid);
	g_free(maps);
}

/* Anyone can put anything in /tmp, so it must be a plain file, and no link to one that only root
 * may read. */
static int open_plain(const char *folder_path, int64_t pid)
{
	auto_close int folder = open(folder_path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	g_autofree char *name = g_strdup_printf("perf-%" G_GINT64_FORMAT ".map", pid);
	struct stat status;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    status.st_nlink != 1)
		return -1;
	return openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* A process in a container has a /tmp and an id of its own. */
static int open_map(int32_t pid)
{
	g_autofree char *status_path = g_strdup_printf("/proc/%d/status", pid);
	g_autofree char *folder = g_strdup_printf("/proc/%d/root/tmp", pid);
	g_autofree char *status = file_read_trimmed(status_path);
	char *ids = status ? strstr(status, "\nNSpid:\t") : NULL;

	if (!ids)
		return open_plain("/tmp", pid);
	ids[1 + strcspn(ids + 1, "\n")] = '\0';
	return open_plain(folder, g_ascii_strtoll(strrchr(ids, '\t'), NULL, 10));
}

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

/* "start size name". Code that comes later takes the place of what was there. */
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

static void read_news(struct perf_map *map)
{
	GString *text = map->unfinished_line;
	char block[BLOCK_SIZE];

	for (ssize_t size; map->size_read < LARGEST_MAP &&
			   (size = read(map->descriptor, block, sizeof(block))) > 0;) {
		char *line = g_string_append_len(text, block, size)->str;

		map->size_read += size;
		for (char *end; (end = memchr(line, '\n', text->len - (size_t)(line - text->str)));
		     line = end + 1) {
			*end = '\0';
			add_line(map, line);
		}
		g_string_erase(text, 0, line - text->str);
	}
}

static struct perf_map *map_of(struct perf_maps *maps, int32_t pid)
{
	struct perf_map *map = g_hash_table_lookup(maps->by_pid, GINT_TO_POINTER(pid));
	const int descriptor = map ? -1 : open_map(pid);

	if (descriptor < 0)
		return map;
	if (g_hash_table_size(maps->by_pid) == MOST_MAPS)
		g_hash_table_remove_all(maps->by_pid);
	map = g_new(struct perf_map, 1);
	*map = (struct perf_map){ descriptor, 0, g_string_new(NULL),
				  g_tree_new_full(compare_starts, NULL, NULL, g_free),
				  g_strdup_printf("/tmp/perf-%d.map", pid) };
	g_hash_table_insert(maps->by_pid, GINT_TO_POINTER(pid), map);
	return map;
}

void perf_maps_name(struct perf_maps *maps, int32_t pid, uint64_t address,
		    struct spile_frame_name *name)
{
	struct perf_map *map = map_of(maps, pid);

	if (!map)
		return;
	read_news(map);

	const struct jit_function *function = last_before(map->functions, address + 1);

	if (function && address - function->start < function->size) {
		name->function = function->name;
		name->offset = address - function->start;
		name->size = function->size;
		name->image = map->path;
	}
}
