// SPDX-License-Identifier: GPL-2.0-or-later
/* Files in /proc whose reads and writes are probes. */
#include "translator/providers/provider.h"

#include <string.h>

enum {
	LARGEST_FILE = 64 << 20,
	LONGEST_PATH = 255
};

/* A site's data. */
struct procfs_file {
	const char *path;
	struct location at;
	int64_t size; /* the N of .maxsize(N), or 0 */
	int64_t umask; /* the N of .umask(N), or -1 */
	bool on_write;
};

DEFINE_LAYOUT(spile_procfs_details, path, size, mode, on_write);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table,
			   (const char *const[]){ "procfs", "procfs(S)", "procfs.umask(N)",
						  "procfs(S).umask(N)", NULL },
			   (const char *const[]){ "read", "read.maxsize(N)", "write", NULL });
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	const struct probe_point *point = request->point;
	const struct procfs_file file = { point_text(point, "procfs") ?: "command", point->at,
					  point_number(point, "maxsize", 0),
					  point_number(point, "umask", -1),
					  point_has(point, "write") };

	if (strlen(file.path) > LONGEST_PATH ||
	    g_regex_match_simple("(^|/)\\.{0,2}(/|$)", file.path, G_REGEX_RAW, 0))
		semantic_error(
			request->compilation, point->at,
			"a procfs path is relative, has no empty part, '.' or '..', and is at most %d bytes",
			LONGEST_PATH);
	else if (point_has(point, "maxsize") && (file.size < 1 || file.size > LARGEST_FILE))
		semantic_error(request->compilation, point->at,
			       "maxsize takes a number from 1 to %d", LARGEST_FILE);
	else
		site_request_add(request, point, &file, sizeof(file));
}

static void fill_scope(struct compilation *compilation G_GNUC_UNUSED, const struct probe_site *site,
		       struct site_scope *scope)
{
	scope->value =
		((const struct procfs_file *)site->data)->on_write ? VALUE_GIVEN : VALUE_TAKEN;
}

/* All the probes on one path make one file, so its size and mode come from all of them. */
static struct details make_details(struct compilation *compilation, const struct program *program,
				   const struct probe_site *site)
{
	const struct procfs_file *file = site->data;
	const struct limits *limits = &compilation->options->limits;
	int64_t size = 0, mode = 0, umask = -1;

	LIST_FOR_EACH(other_site, program->sites) {
		const struct procfs_file *other = other_site->data;

		if (other_site->provider != site->provider ||
		    !g_str_has_prefix(other->path, file->path))
			continue;
		if (other->path[strlen(file->path)] == '/')
			semantic_error(compilation, file->at,
				       "the procfs file '%s' is also a folder", file->path);
		if (other->path[strlen(file->path)])
			continue;
		size = MAX(size, other->size);
		umask = MAX(umask, other->umask);
		mode |= other->on_write ? 0222 : 0444;
	}
	if (!size)
		size = limits->values[limits->given[LIMIT_PROCFS_SIZE] ? LIMIT_PROCFS_SIZE :
									 LIMIT_STRING_LENGTH];
	/* The script's size counts the NUL, and the runtime's does not. */
	return DETAILS(compilation->arena, spile_procfs_details, .path = file->path,
		       .size = (uint32_t)(size - 1),
		       .mode = (uint16_t)(mode & ~(umask < 0 ? 077 : umask)),
		       .on_write = file->on_write);
}

const struct provider procfs_provider = {
	.runtime_symbol = "spile_procfs_provider",
	.context = SPILE_IN_TASK,
	.owner = SPILE_OWNER_NONE,
	.fires_concurrently = true,
	.fires_on_request = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_details = make_details,
};
