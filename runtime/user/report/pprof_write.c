#include "runtime/user/report/pprof.h"

#include "lib/base/failure.h"

#include <string.h>
#include <zlib.h>

enum {
	GZIP_WINDOW = MAX_WBITS + 16,
	MEMORY_LEVEL = 8
};

const char *const pprof_sort_marks[FRAME_SORTS] = { "", "[kernel] ", "[process] ", "[note] ",
						    "[python] " };
const char *const pprof_labels[LABEL_COUNT] = { "span", "start", "end", "pid", "tid" };

struct builder {
	struct arena *arena;
	const struct profiles *profiles;
	GHashTable *string_numbers, *mapping_ids;
	LIST(ProtobufCBinaryData) strings;
	LIST(Pprof__Measure *) measures;
	LIST(Pprof__Sample *) samples;
	LIST(Pprof__Mapping *) mappings;
	LIST(Pprof__Location *) locations;
	LIST(Pprof__Function *) functions;
};

static void *new_message(struct builder *builder, const ProtobufCMessageDescriptor *descriptor)
{
	void *message = arena_alloc(builder->arena, descriptor->sizeof_message);

	protobuf_c_message_init(descriptor, message);
	return message;
}

static int64_t string_number(struct builder *builder, const char *text)
{
	if (!g_hash_table_contains(builder->string_numbers, text)) {
		g_hash_table_insert(builder->string_numbers, (char *)text,
				    GUINT_TO_POINTER(builder->strings.count));
		LIST_APPEND(builder->arena, builder->strings,
			    ((ProtobufCBinaryData){ strlen(text), (uint8_t *)text }));
	}
	return GPOINTER_TO_UINT(g_hash_table_lookup(builder->string_numbers, text));
}

static uint64_t mapping_id(struct builder *builder, const struct place *place)
{
	char *file =
		arena_printf(builder->arena, "%s%s", pprof_sort_marks[place->sort], place->image);
	Pprof__Mapping *mapping = g_hash_table_lookup(builder->mapping_ids, file);

	if (!mapping) {
		mapping = new_message(builder, &pprof__mapping__descriptor);
		LIST_APPEND(builder->arena, builder->mappings, mapping);
		mapping->id = builder->mappings.count;
		mapping->file = string_number(builder, file);
		mapping->has_functions = true;
		g_hash_table_insert(builder->mapping_ids, file, mapping);
	}
	return mapping->id;
}

static void add_place(struct builder *builder, const struct place *place)
{
	Pprof__Function *function = new_message(builder, &pprof__function__descriptor);
	Pprof__Location *location = new_message(builder, &pprof__location__descriptor);
	Pprof__Line *line = new_message(builder, &pprof__line__descriptor);

	function->id = location->id = line->function = place->number + 1;
	function->name = string_number(builder, place->function);
	function->file = string_number(builder, place->source);
	line->number = place->line;
	location->mapping = mapping_id(builder, place);
	location->lines = arena_copy(builder->arena, &line, sizeof(line));
	location->n_lines = 1;
	LIST_APPEND(builder->arena, builder->functions, function);
	LIST_APPEND(builder->arena, builder->locations, location);
}

static Pprof__Sample *add_sample(struct builder *builder, uint32_t measure,
				 const struct call_path *path, int64_t weight)
{
	Pprof__Sample *sample = new_message(builder, &pprof__sample__descriptor);

	sample->n_values = builder->profiles->all.count;
	sample->values = arena_alloc(builder->arena, sample->n_values * sizeof(*sample->values));
	sample->values[measure] = weight;
	sample->locations =
		arena_alloc(builder->arena, path->places.count * sizeof(*sample->locations));
	for (uint32_t i = path->places.count; i--;)
		sample->locations[sample->n_locations++] = path->places.items[i]->number + 1;
	LIST_APPEND(builder->arena, builder->samples, sample);
	return sample;
}

static void add_span(struct builder *builder, uint32_t measure, const struct span *span)
{
	const int64_t numbers[LABEL_COUNT] = { 0, span->start, span->end, span->process,
					       span->thread };
	Pprof__Sample *sample =
		add_sample(builder, measure, span->path, (span->end - span->start) / 1000);

	sample->n_labels = LABEL_COUNT;
	sample->labels = arena_alloc(builder->arena, LABEL_COUNT * sizeof(*sample->labels));
	for (uint32_t i = 0; i < LABEL_COUNT; i++) {
		sample->labels[i] = new_message(builder, &pprof__label__descriptor);
		sample->labels[i]->key = string_number(builder, pprof_labels[i]);
		sample->labels[i]->number = numbers[i];
		sample->labels[i]->unit = string_number(
			builder, i == LABEL_START || i == LABEL_END ? "nanoseconds" : "");
	}
	sample->labels[LABEL_SPAN]->text = string_number(builder, span->label);
}

static void add_profile(struct builder *builder, const struct profile *profile)
{
	Pprof__Measure *measure = new_message(builder, &pprof__measure__descriptor);

	measure->name = string_number(builder, profile->name);
	measure->unit = string_number(builder, profile->unit);
	if (strcmp(profile->name, SPANS_PROFILE) != 0)
		LIST_FOR_EACH(sample, profile->samples)
			add_sample(builder, builder->measures.count, sample->path, sample->weight);
	else
		LIST_FOR_EACH(span, builder->profiles->spans)
			add_span(builder, builder->measures.count, &span);
	LIST_APPEND(builder->arena, builder->measures, measure);
}

static bool append_gzipped(GString *out, uint8_t *bytes, size_t size, GError **error)
{
	z_stream stream = { .next_in = bytes, .avail_in = (uInt)size };

	if (size > INT32_MAX || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
					     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fail(error, "the profile is too large to compress");
	g_string_set_size(out, deflateBound(&stream, size));
	stream.next_out = (Bytef *)out->str;
	stream.avail_out = (uInt)out->len;
	deflate(&stream, Z_FINISH);
	g_string_truncate(out, stream.total_out);
	return deflateEnd(&stream) == Z_OK || fail(error, "cannot compress the profile");
}

#define GIVE(message, builder, member) \
	((message).member = (builder).member.items, (message).n_##member = (builder).member.count)

bool write_pprof(GString *out, const struct profiles *profiles,
		 const struct profile *none G_GNUC_UNUSED, GError **error)
{
	g_autoptr(GHashTable) string_numbers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) mapping_ids = g_hash_table_new(g_str_hash, g_str_equal);
	struct builder builder = { arena_create(), profiles, string_numbers,
				   .mapping_ids = mapping_ids };
	Pprof__Profile message = PPROF__PROFILE__INIT;

	string_number(&builder, "");

	int64_t mark = string_number(&builder, PPROF_MARK PPROF_VERSION);

	LIST_FOR_EACH(place, profiles->places)
		add_place(&builder, place);
	LIST_FOR_EACH(profile, profiles->all)
		add_profile(&builder, profile);
	message.comments = &mark;
	message.n_comments = 1;
	message.usual_measure = builder.measures.count ? builder.measures.items[0]->name : 0;
	GIVE(message, builder, strings);
	GIVE(message, builder, measures);
	GIVE(message, builder, samples);
	GIVE(message, builder, mappings);
	GIVE(message, builder, locations);
	GIVE(message, builder, functions);

	g_autofree uint8_t *packed = g_malloc(pprof__profile__get_packed_size(&message));
	const bool ok = append_gzipped(out, packed, pprof__profile__pack(&message, packed), error);

	arena_destroy(builder.arena);
	return ok;
}
