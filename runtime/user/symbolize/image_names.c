// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/image_names.h"

#include "lib/base/failure.h"

#include <string.h>

enum {
	STEP_MICROSECONDS = 10000,
	LONGEST_TAKING_SECONDS = 5,
	/* A user can kill the helper of a file on FUSE, as by logging out. */
	MOST_RESTARTS = 2,
};

struct image {
	const struct mapped_file *file; /* or NULL */
	const char *build_id; /* or NULL */
	struct lookup_helper lookup;
	uint32_t restarts;
	bool has_names, has_lines; /* whether it is still worth asking for each */
	bool is_unnamed; /* the file is in the list of those that lack debuginfo */
};

struct image_names {
	struct arena *arena;
	struct file_store *files;
	struct helpers *helpers;
	struct lookup_pool *pool;
	GHashTable *images; /* by number */
	unnamed_list unnamed;
	bool is_module_stuck;
};

struct image_names *image_names_create(struct arena *arena, struct file_store *files,
				       struct helpers *helpers, struct lookup_pool *pool)
{
	struct image_names *names = ARENA_NEW(arena, struct image_names);

	*names = (struct image_names){ arena, files, helpers, pool,
				       .images = g_hash_table_new(NULL, NULL) };
	return names;
}

void image_names_destroy(struct image_names *names)
{
	g_hash_table_unref(names->images);
}

/* Waits for the file to be in the store, or to have its table. Gives NULL if the wait is
 * given up. */
static const struct mapped_file *await_file(struct image_names *names, uint32_t number,
					    bool wants_table, struct wait_limits *limits)
{
	for (int64_t step = 0;; step = STEP_MICROSECONDS) {
		bool has_table;
		const struct mapped_file *file =
			file_store_find(names->files, number, step, &has_table);

		if (wants_table ? has_table : !!file)
			return file;
		limits->waited += step;
		if (limits->waited >= limits->longest ||
		    !limits->wait_hook.call(limits->wait_hook.data))
			return NULL;
	}
}

/* Only a module of format 1 can fail to pass a file on: see session/format1_images.h. */
static const struct mapped_file *find_file(struct image_names *names, uint32_t number)
{
	struct wait_limits limits;

	lookup_pool_grant_wait(names->pool, SPILE_SYSTEM_USER, &limits, NULL);
	limits.longest = names->is_module_stuck ? 0 : LONGEST_TAKING_SECONDS * G_TIME_SPAN_SECOND;

	const struct mapped_file *file = await_file(names, number, false, &limits);

	if (!file) {
		names->is_module_stuck = true;
		helpers_warn(
			names->helpers,
			"a file has stalled the module, so it and later ones have no names: build the module again with this release");
	}
	return file;
}

static bool await_table(struct image_names *names, const struct mapped_file *file, GError **error)
{
	struct wait_limits limits;
	const bool has_time =
		lookup_pool_grant_wait(names->pool, mapped_file_user(file), &limits, error);
	const bool has_table = has_time && await_file(names, file->number, true, &limits);

	lookup_pool_charge(names->pool, mapped_file_user(file), limits.waited);
	return has_table || (has_time && fail(error, "it was not read in time"));
}

static struct image *image_of(struct image_names *names, uint32_t number)
{
	struct image *image = g_hash_table_lookup(names->images, GUINT_TO_POINTER(number));
	g_autoptr(GError) error = NULL;

	if (image)
		return image;
	image = ARENA_NEW(names->arena, struct image);
	g_hash_table_insert(names->images, GUINT_TO_POINTER(number), image);
	image->file = names->helpers ? find_file(names, number) : NULL;
	if (!image->file)
		return image;
	image->lookup.client.helpers = names->helpers;
	image->lookup.user = mapped_file_user(image->file);

	const bool has_table = await_table(names, image->file, &error);

	image->build_id = has_table ? image->file->build_id : NULL;
	image->has_names = image->has_lines = has_table && !image->file->is_lost;
	if (error)
		helpers_warn_of_loss(names->helpers, image->file->path, "names", error);
	return image;
}

static const char *keep_unless_empty(struct arena *arena, const char *text)
{
	return *text ? arena_strdup(arena, text) : NULL;
}

static GVariant *ask_for_function(struct image_names *names, struct image *image,
				  const struct frame_request *request)
{
	while (image->has_names) {
		g_autoptr(GError) error = NULL;
		const bool has_helper = image->lookup.client.helper ||
					mapped_file_start_helper(image->file, TASK_NAME_FRAMES, 0,
								 -1, &image->lookup.client, &error);
		GVariant *answer = has_helper ? lookup_ask(names->pool, &image->lookup, request,
							   ANSWER_FUNCTION, FUNCTION_TYPE, &error) :
						NULL;

		if (answer)
			return answer;
		image->has_names = g_error_matches(error, SANDBOX_ERROR, SANDBOX_DIED) &&
				   image->restarts++ < MOST_RESTARTS;
		if (!image->has_names)
			helpers_warn_of_loss(names->helpers, image->file->path, "names", error);
	}
	return NULL;
}

/* If the debuginfo is too much for the helper, a new one goes on with the symbols alone. */
static source_list await_sources(struct image_names *names, struct image *image)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GVariant) answer =
		lookup_ask(names->pool, &image->lookup, NULL, ANSWER_SOURCES, SOURCES_TYPE, &error);
	source_list sources = { 0 };

	if (!answer) {
		image->has_lines = false;
		helpers_warn_of_loss(names->helpers, image->file->path, "lines", error);
		return sources;
	}
	for (size_t i = 0; i < MIN(g_variant_n_children(answer), MOST_SOURCES); i++) {
		const char *function, *file;
		uint32_t line;

		g_variant_get_child(answer, i, "(^&ay^&ayu)", &function, &file, &line);
		LIST_APPEND(names->arena, sources,
			    ((struct source_place){ keep_unless_empty(names->arena, function),
						    keep_unless_empty(names->arena, file), line }));
	}
	return sources;
}

/* One file can be an image for each of several users. */
static void note_unnamed(struct image_names *names, struct image *image)
{
	const struct unnamed_file file = { image->file->path,
					   image->lookup.user == SPILE_SYSTEM_USER };

	image->is_unnamed = true;
	LIST_FOR_EACH(listed, names->unnamed)
		if (!strcmp(listed.path, file.path))
			return;
	LIST_APPEND(names->arena, names->unnamed, file);
}

source_list image_names_look_up(struct image_names *names, struct spile_frame frame,
				bool wants_sources, struct spile_frame_name *name,
				const char **build_id)
{
	struct image *image = image_of(names, frame.owner & SPILE_FRAME_NUMBER);
	const struct frame_request request = { frame.offset, spile_frame_lag(frame),
					       .wants_sources = wants_sources && image->has_lines };
	g_autoptr(GVariant) answer = ask_for_function(names, image, &request);
	const char *function;
	gboolean lacks_debuginfo;

	name->image = image->file ? image->file->path : "unknown";
	name->offset = frame.offset;
	*build_id = image->build_id;
	if (!answer)
		return (source_list){ 0 };
	g_variant_get(answer, "(^&ayttttb)", &function, &name->offset, &name->size, &name->start,
		      &name->address, &lacks_debuginfo);
	name->function = keep_unless_empty(names->arena, function);
	image->has_lines &= !lacks_debuginfo;
	if (lacks_debuginfo && !image->is_unnamed && name->image[0] == '/')
		note_unnamed(names, image);
	return request.wants_sources ? await_sources(names, image) : (source_list){ 0 };
}

unnamed_list image_names_unnamed(const struct image_names *names)
{
	return names->unnamed;
}
