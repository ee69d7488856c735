// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/symbolizer.h"

#include "lib/base/text.h"
#include "lib/kernel/kernel.h"
#include "runtime/user/symbolize/image_names.h"
#include "runtime/user/symbolize/kernel_names.h"

struct symbolizer {
	struct arena *arena;
	struct release *release;
	bool can_wait;
	struct lookup_pool *pool;
	struct kernel_names kernel;
	struct image_names *images;
	struct jit_names *jit;
};

struct symbolizer *symbolizer_create(struct file_store *files, struct helpers *helpers,
				     struct jit_finder jit_finder)
{
	struct arena *arena = arena_create();
	struct symbolizer *symbolizer = ARENA_NEW(arena, struct symbolizer);
	struct release *release = release_find(NULL, NULL);
	struct lookup_pool *pool = lookup_pool_create();

	*symbolizer = (struct symbolizer){
		.arena = arena,
		.release = release,
		.can_wait = helpers,
		.pool = pool,
		.kernel = { .set = kernel_binary_set_create(arena, release) },
		.images = image_names_create(arena, files, helpers, pool),
		.jit = jit_names_create(jit_finder, helpers, pool),
	};
	jit_names_read_target(symbolizer->jit);
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	jit_names_destroy(symbolizer->jit);
	image_names_destroy(symbolizer->images);
	lookup_pool_destroy(symbolizer->pool);
	binary_set_destroy(symbolizer->kernel.set);
	release_destroy(symbolizer->release);
	arena_destroy(symbolizer->arena);
}

bool symbolizer_can_wait(const struct symbolizer *symbolizer)
{
	return symbolizer->can_wait;
}

void symbolizer_set_wait_hook(struct symbolizer *symbolizer, struct wait_hook wait_hook)
{
	lookup_pool_set_wait_hook(symbolizer->pool, wait_hook);
}

void symbolizer_begin_stack(struct symbolizer *symbolizer)
{
	jit_names_begin_stack(symbolizer->jit);
}

struct symbolized_frame symbolize_image_frame(struct symbolizer *symbolizer,
					      struct spile_frame frame, bool wants_lines)
{
	struct symbolized_frame found = { .build_id = NULL };

	found.sources = image_names_look_up(symbolizer->images, frame, wants_lines, &found.name,
					    &found.build_id);
	if (!found.name.function && !found.name.start)
		jit_names_look_up_in_image(symbolizer->jit, frame, &found.name);
	return found;
}

struct symbolized_frame symbolize_kernel_frame(struct symbolizer *symbolizer,
					       struct spile_frame frame, const char *symbol,
					       bool wants_lines)
{
	const uint32_t lag = spile_frame_lag(frame);
	struct symbolized_frame found = { .build_id = NULL };

	spile_split_kernel_symbol(arena_strdup(symbolizer->arena, symbol), &found.name);
	if (found.name.image)
		found.build_id = kernel_build_id(&symbolizer->kernel, found.name.image);
	if (wants_lines)
		found.sources =
			kernel_source_at(&symbolizer->kernel, frame.address - lag, &found.name);
	found.name.offset += lag;
	return found;
}

struct symbolized_frame symbolize_jit_frame(struct symbolizer *symbolizer, struct spile_frame frame)
{
	struct symbolized_frame found = { .build_id = NULL };

	jit_names_look_up(symbolizer->jit, frame, &found.name);
	found.name.offset += spile_frame_lag(frame);
	return found;
}

void symbolizer_note_unnamed(const struct symbolizer *symbolizer)
{
	unnamed_list files = image_names_unnamed(symbolizer->images);

	LIST_UNSHARE(symbolizer->arena, files);
	for (uint32_t i = 0; i < files.count; i++) {
		g_autofree char *printable = text_printable(files.items[i].path);

		files.items[i].path = arena_strdup(symbolizer->arena, printable);
	}
	jit_names_note_unnamed(symbolizer->jit);
	note_missing_debuginfo(files);
}
