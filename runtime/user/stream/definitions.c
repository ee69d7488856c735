// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/stream/definitions.h"

enum {
	/* A text is cut here, so that a frame's line always fits in the output's buffer. */
	LONGEST_TEXT = 4096
};

struct file {
	const char *path, *build_id;
};

struct definitions {
	struct arena *arena; /* holds all but the JIT frames */
	/* The first entry of each list stands for STREAM_NONE. */
	string_list texts;
	LIST(struct file) files;
	GHashTable *frames, *jit_frames; /* sets of struct named_frame */
	bool has_jit_frames;
	GHashTable *stacks; /* a set of struct named_stack */
};

struct definitions *definitions_create(void)
{
	static const struct named_stack empty_stack = { .id = 0, .ending = SPILE_STACK_WHOLE };
	struct arena *arena = arena_create();
	struct definitions *definitions = ARENA_NEW(arena, struct definitions);

	definitions->arena = arena;
	LIST_APPEND(arena, definitions->texts, NULL);
	LIST_APPEND(arena, definitions->files, ((struct file){ NULL, NULL }));
	definitions->frames = stream_frame_table_create(NULL);
	definitions->jit_frames = stream_frame_table_create(g_free);
	definitions->stacks = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_hash_table_add(definitions->stacks, (void *)&empty_stack);
	return definitions;
}

void definitions_destroy(struct definitions *definitions)
{
	g_hash_table_unref(definitions->frames);
	g_hash_table_unref(definitions->jit_frames);
	g_hash_table_unref(definitions->stacks);
	arena_destroy(definitions->arena);
}

/* Writes the rest of the body as printable text, with no NUL, and returns that text's length. */
static size_t take_printable(struct body_cursor *body, char room[static LONGEST_TEXT])
{
	struct spile_writer writer = { room, room + LONGEST_TEXT, false };

	spile_write_printable(&writer, body->at, (uint32_t)MIN(body_left(body), LONGEST_TEXT));
	return (size_t)(writer.at - room);
}

static bool take_text(struct definitions *definitions, struct body_cursor *body)
{
	char room[LONGEST_TEXT];
	const size_t length = take_printable(body, room);

	LIST_APPEND(definitions->arena, definitions->texts,
		    arena_strndup(definitions->arena, room, length));
	return true;
}

static bool find_text(const struct definitions *definitions, uint32_t number, const char **text)
{
	*text = number < definitions->texts.count ? definitions->texts.items[number] : NULL;
	return number < definitions->texts.count;
}

static bool take_file(struct definitions *definitions, struct body_cursor *body)
{
	struct stream_file given;
	struct file file;

	if (!body_take(body, &given, sizeof(given)) ||
	    !find_text(definitions, given.path, &file.path) || !file.path ||
	    !find_text(definitions, given.build_id, &file.build_id))
		return false;
	LIST_APPEND(definitions->arena, definitions->files, file);
	return true;
}

/* Reads the struct stream_frame with which both kinds of frame start. */
static bool take_frame_head(const struct definitions *definitions, struct body_cursor *body,
			    struct named_frame *frame, struct spile_frame_name *name)
{
	struct stream_frame given;

	if (!body_take(body, &given, sizeof(given)) || given.file >= definitions->files.count)
		return false;

	const struct file *file = &definitions->files.items[given.file];

	*frame = (struct named_frame){ given.key, file->build_id, .count = 0 };
	*name = (struct spile_frame_name){
		.offset = given.offset,
		.size = given.size,
		.start = given.start,
		.image = file->path,
		.is_python = spile_frame_kind(given.key.frame) == SPILE_FRAME_IN_PYTHON,
	};
	return find_text(definitions, given.function, &name->function);
}

static bool is_jit(const struct stream_frame_key *key)
{
	return spile_frame_kind(key->frame) == SPILE_FRAME_IN_PROCESS;
}

/* An inlined call with no name is left out. The last call gives the frame itself its line. */
static bool take_frame(struct definitions *definitions, struct body_cursor *body)
{
	struct named_frame head;
	struct spile_frame_name name;
	struct stream_call call;

	if (!take_frame_head(definitions, body, &head, &name) || is_jit(&head.key))
		return false;

	const size_t most_names = MAX(body_left(body) / sizeof(call), 1);
	struct named_frame *frame =
		arena_alloc(definitions->arena, sizeof(*frame) + most_names * sizeof(name));

	*frame = head;
	while (body_take(body, &call, sizeof(call))) {
		name.line = call.line;
		if (!find_text(definitions, call.source, &name.source))
			return false;

		struct spile_frame_name inlined = name;

		inlined.is_inlined = true;
		if (!find_text(definitions, call.function, &inlined.function) ||
		    (name.is_python && body_left(body)))
			return false;
		if (inlined.function && body_left(body) >= sizeof(call))
			frame->names[frame->count++] = inlined;
	}
	if (body_left(body) || (name.is_python && !(name.function && name.source)))
		return false;
	frame->names[frame->count++] = name;
	g_hash_table_add(definitions->frames, frame);
	return true;
}

/* The frame and its two strings share one allocation. */
static bool take_jit_frame(struct definitions *definitions, struct body_cursor *body)
{
	struct named_frame head;
	struct spile_frame_name name;
	char function[LONGEST_TEXT], path[LONGEST_TEXT];

	if (!take_frame_head(definitions, body, &head, &name) || !is_jit(&head.key))
		return false;

	const char *nul = memchr(body->at, 0, body_left(body));

	if (!nul)
		return false;

	const size_t function_length =
		take_printable(&(struct body_cursor){ body->at, nul, false }, function);
	const size_t path_length =
		take_printable(&(struct body_cursor){ nul + 1, body->end, false }, path);
	struct named_frame *frame =
		g_malloc0(sizeof(*frame) + sizeof(name) + function_length + path_length + 2);
	char *strings = (char *)&frame->names[1];

	name.function = function_length ? memcpy(strings, function, function_length) : NULL;
	name.image = path_length ? memcpy(strings + function_length + 1, path, path_length) : NULL;
	*frame = head;
	frame->names[frame->count++] = name;
	g_hash_table_add(definitions->jit_frames, frame);
	definitions->has_jit_frames = true;
	return true;
}

/* A stack outlasts its JIT frames' definitions, so it keeps copies of them. */
static const struct named_frame *lasting(struct arena *arena, const struct named_frame *frame)
{
	if (!is_jit(&frame->key))
		return frame;

	struct named_frame *copy = arena_copy(arena, frame, sizeof(*frame) + sizeof(*frame->names));

	if (frame->names[0].function)
		copy->names[0].function = arena_strdup(arena, frame->names[0].function);
	if (frame->names[0].image)
		copy->names[0].image = arena_strdup(arena, frame->names[0].image);
	return copy;
}

static bool take_stack(struct definitions *definitions, struct body_cursor *body)
{
	struct arena *arena = definitions->arena;
	struct stream_stack given;
	struct spile_frame frame;

	if (!body_take(body, &given, sizeof(given)) || !given.id ||
	    given.ending >= SPILE_STACK_ENDINGS || body_left(body) % sizeof(frame))
		return false;

	struct named_stack stack = { given.id, (enum spile_stack_ending)given.ending,
				     .frames.count = 0 };

	stack.frames.items =
		arena_alloc(arena, body_left(body) / sizeof(frame) * LIST_ITEM_SIZE(stack.frames));
	while (body_take(body, &frame, sizeof(frame))) {
		const struct named_frame *named =
			definitions_frame(definitions, stream_profiled_key(frame));

		if (!named)
			return false;
		stack.frames.items[stack.frames.count++] = lasting(arena, named);
	}
	g_hash_table_add(definitions->stacks, arena_copy(arena, &stack, sizeof(stack)));
	return true;
}

bool definitions_take(struct definitions *definitions, const struct spile_record *record)
{
	struct body_cursor body = body_of(record);

	switch (record->kind) {
	case STREAM_TEXT:
		return take_text(definitions, &body);
	case STREAM_FILE:
		return take_file(definitions, &body);
	case STREAM_FRAME:
		return take_frame(definitions, &body);
	case STREAM_JIT_FRAME:
		return take_jit_frame(definitions, &body);
	case STREAM_STACK:
		return take_stack(definitions, &body);
	default:
		return false;
	}
}

void definitions_end_event(struct definitions *definitions)
{
	if (definitions->has_jit_frames)
		g_hash_table_remove_all(definitions->jit_frames);
	definitions->has_jit_frames = false;
}

const struct named_frame *definitions_frame(const struct definitions *definitions,
					    struct stream_frame_key key)
{
	return g_hash_table_lookup(is_jit(&key) ? definitions->jit_frames : definitions->frames,
				   &key);
}

const struct named_stack *definitions_stack(const struct definitions *definitions, int64_t id)
{
	return g_hash_table_lookup(definitions->stacks, &id);
}
