// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/symbolizer.h"

#include "lib/kernel/kernel.h"
#include "runtime/user/symbolize/image_names.h"
#include "runtime/user/symbolize/jit_names.h"
#include "runtime/user/symbolize/kernel_names.h"

#include <string.h>
#include <sys/ioctl.h>

enum {
	/* Of a frame's text, apart from its names. */
	LONGEST_FRAME = 200,
};

/* A frame's inlined calls, the innermost first, and then the frame itself. */
typedef LIST(struct spile_frame_name) name_list;

struct known_frame {
	struct spile_frame frame; /* with no address if it is in an image */
	bool has_sources;
	name_list names;
};

struct symbolizer {
	struct arena *arena;
	struct release *release;
	bool can_wait;
	struct lookup_pool *pool;
	struct kernel_names kernel;
	struct image_names *images;
	struct jit_names *jit;
	GHashTable *frames;
};

static guint hash_frame(const void *key)
{
	const struct spile_frame *frame = key;

	return (guint)((frame->address + frame->origin) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean frames_are_equal(const void *left, const void *right)
{
	const struct known_frame *a = left, *b = right;

	return a->frame.address == b->frame.address && a->frame.origin == b->frame.origin &&
	       a->has_sources == b->has_sources;
}

struct symbolizer *symbolizer_create(const struct loaded_module *module, struct supplier *supplier,
				     struct helpers *helpers)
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
		.kernel = { .control = module->control,
			    .set = kernel_binary_set_create(arena, release) },
		.images = image_names_create(arena, supplier, helpers, pool),
		.jit = jit_names_create(module->control, helpers, pool),
		.frames = g_hash_table_new(hash_frame, frames_are_equal),
	};
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	g_hash_table_unref(symbolizer->frames);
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

/* Names come from traced programs, and must not break a line or drive a terminal. To be freed. */
static char *make_harmless(const char *text)
{
	char room[LONGEST_NAME];
	struct spile_writer writer = { room, room + sizeof(room), false };

	if (!text)
		return NULL;
	spile_write_printable(&writer, text, (uint32_t)MIN(strlen(text), sizeof(room)));
	return g_strndup(room, (size_t)(writer.at - room));
}

static const char *keep(struct arena *arena, const char *text)
{
	g_autofree char *printable = make_harmless(text);

	return printable ? arena_strdup(arena, printable) : NULL;
}

static source_list name_in_image(struct symbolizer *symbolizer, const struct known_frame *known,
				 struct spile_frame_name *name)
{
	const source_list sources =
		image_names_look_up(symbolizer->images, known->frame, known->has_sources, name);

	name->image = keep(symbolizer->arena, name->image);
	name->function = keep(symbolizer->arena, name->function);
	return sources;
}

static source_list name_in_kernel(struct symbolizer *symbolizer, const struct known_frame *known,
				  struct spile_frame_name *name)
{
	const uint32_t lag = spile_frame_lag(known->frame);
	const uint64_t address = known->frame.address - lag;

	kernel_name_address(&symbolizer->kernel, address, name);

	const source_list sources = known->has_sources ?
					    kernel_source_at(&symbolizer->kernel, address, name) :
					    (source_list){ 0 };

	name->offset += lag;
	return sources;
}

static const char *kept_text(struct symbolizer *symbolizer, uint32_t number)
{
	struct spile_kept_text request = { .number = number };

	return ioctl(symbolizer->kernel.control, SPILE_CONTROL_KEPT_TEXT, &request) ?
		       "[unknown]" :
		       keep(symbolizer->arena, request.text);
}

static source_list name_in_python(struct symbolizer *symbolizer, const struct known_frame *known,
				  struct spile_frame_name *name)
{
	name->function = kept_text(symbolizer, known->frame.texts.name);
	name->source = kept_text(symbolizer, known->frame.texts.file);
	name->line = known->frame.offset;
	name->is_python = true;
	return (source_list){ 0 };
}

static void work_out(struct symbolizer *symbolizer, struct known_frame *known)
{
	const uint32_t kind = spile_frame_kind(known->frame);
	struct arena *arena = symbolizer->arena;
	struct spile_frame_name name = { 0 };
	const source_list sources =
		(kind == SPILE_FRAME_IN_IMAGE  ? name_in_image :
		 kind == SPILE_FRAME_IN_PYTHON ? name_in_python :
						 name_in_kernel)(symbolizer, known, &name);

	for (uint32_t i = 0; i < sources.count; i++) {
		name.source = keep(arena, sources.items[i].file);
		name.line = sources.items[i].line;

		struct spile_frame_name inlined = name;

		inlined.function = keep(arena, sources.items[i].function);
		inlined.is_inlined = true;
		if (i + 1 < sources.count && inlined.function)
			LIST_APPEND(arena, known->names, inlined);
	}
	LIST_APPEND(arena, known->names, name);
}

static name_list names_of(struct symbolizer *symbolizer, struct spile_frame frame,
			  bool wants_sources)
{
	struct known_frame key = { frame, .has_sources = wants_sources };

	if (spile_frame_kind(frame) == SPILE_FRAME_IN_IMAGE)
		key.frame.address = 0;

	struct known_frame *known = g_hash_table_lookup(symbolizer->frames, &key);

	if (!known) {
		known = arena_copy(symbolizer->arena, &key, sizeof(key));
		work_out(symbolizer, known);
		g_hash_table_add(symbolizer->frames, known);
	}
	return known->names;
}

/* Such code comes and goes, so its names are not kept. */
static void visit_jit_frame(struct symbolizer *symbolizer, struct spile_frame frame,
			    name_visitor *visit, void *data)
{
	struct spile_frame_name name = { .address = frame.address };

	jit_names_look_up(symbolizer->jit, frame, &name);

	g_autofree char *function = make_harmless(name.function);

	name.function = function;
	name.offset += spile_frame_lag(frame);
	visit(&name, false, data);
}

enum sources {
	SOURCES_NOWHERE,
	SOURCES_IN_PROGRAMS,
	SOURCES_EVERYWHERE
};

static void visit_frames(struct symbolizer *symbolizer, const char *frames, uint32_t count,
			 bool is_outermost_first, enum sources sources, name_visitor *visit,
			 void *data)
{
	jit_names_begin_stack(symbolizer->jit);
	for (uint32_t i = 0; i < count; i++) {
		struct spile_frame frame;

		memcpy(&frame, frames + sizeof(frame) * (is_outermost_first ? count - 1 - i : i),
		       sizeof(frame));

		const uint32_t kind = spile_frame_kind(frame);

		if (kind == SPILE_FRAME_IN_PROCESS) {
			visit_jit_frame(symbolizer, frame, visit, data);
			continue;
		}

		const name_list names =
			names_of(symbolizer, frame,
				 sources >= (kind == SPILE_FRAME_IN_KERNEL ? SOURCES_EVERYWHERE :
									     SOURCES_IN_PROGRAMS));

		for (uint32_t j = 0; j < names.count; j++) {
			struct spile_frame_name name =
				names.items[is_outermost_first ? names.count - 1 - j : j];

			name.address = frame.address;
			visit(&name, kind == SPILE_FRAME_IN_KERNEL, data);
		}
	}
}

enum spile_stack_ending symbolizer_visit(struct symbolizer *symbolizer, int64_t id,
					 bool is_outermost_first, name_visitor *visit, void *data)
{
	struct spile_kept_stack request = { .id = id };

	if (!id || ioctl(symbolizer->kernel.control, SPILE_CONTROL_KEPT_STACK, &request))
		return id ? SPILE_STACK_TABLE_FULL : SPILE_STACK_WHOLE;

	g_autofree char *frames = g_malloc0_n(request.count, sizeof(struct spile_frame));

	request.frames = (uintptr_t)frames;
	if (ioctl(symbolizer->kernel.control, SPILE_CONTROL_KEPT_STACK, &request))
		return SPILE_STACK_TABLE_FULL;
	visit_frames(symbolizer, frames, request.count, is_outermost_first, SOURCES_IN_PROGRAMS,
		     visit, data);
	return request.ending;
}

struct printing {
	struct sink *sink;
	enum spile_frame_style style;
	bool has_begun;
};

static void print_name(const struct spile_frame_name *name, bool in_kernel G_GNUC_UNUSED,
		       void *data)
{
	struct printing *printing = data;
	struct spile_writer *writer = sink_make_room(
		printing->sink, LONGEST_FRAME + strlen(name->function ?: "") +
					strlen(name->image ?: "") + 2 * strlen(name->source ?: ""));

	if (printing->style == SPILE_STYLE_FOLDED && printing->has_begun)
		spile_write_char(writer, ';');
	printing->has_begun = true;
	spile_write_frame(writer, printing->style, name);
}

void symbolizer_print(struct symbolizer *symbolizer, struct sink *sink,
		      struct spile_stack_item item, const char *frames)
{
	const bool is_folded = item.style == SPILE_STYLE_FOLDED;
	struct printing printing = { sink, item.style, false };

	if (is_folded && item.ending != SPILE_STACK_WHOLE)
		print_name(&(struct spile_frame_name){ .function = "[cut short]" }, false,
			   &printing);
	visit_frames(symbolizer, frames, item.count, is_folded,
		     item.style == SPILE_STYLE_BRIEF ? SOURCES_NOWHERE : SOURCES_EVERYWHERE,
		     print_name, &printing);
	if (!is_folded)
		spile_write_stack_ending(sink_make_room(sink, LONGEST_FRAME), item.ending);
}

void symbolizer_note_unnamed(const struct symbolizer *symbolizer)
{
	unnamed_list files = image_names_unnamed(symbolizer->images);

	LIST_UNSHARE(symbolizer->arena, files);
	for (uint32_t i = 0; i < files.count; i++)
		files.items[i].path = keep(symbolizer->arena, files.items[i].path);
	note_missing_debuginfo(files);
}
