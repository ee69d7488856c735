// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes the profiles as pprof.h describes. Protocol buffer messages that follow each other are
 * read as one whose lists are joined. So each entry is written as a Profile of its own, and none is
 * kept. */
#include "runtime/user/report/pprof.h"

#include "lib/base/failure.h"

#include <fcntl.h>
#include <string.h>
#include <zlib.h>

const char *const pprof_kind_marks[LOCATION_KINDS] = {
	[LOCATION_PROGRAM] = "",	   [LOCATION_KERNEL] = "[kernel] ",
	[LOCATION_PROCESS] = "[process] ", [LOCATION_NOTE] = "[note] ",
	[LOCATION_PYTHON] = "[python] ",
};
const char *const pprof_labels[LABEL_COUNT] = { "span", "start", "end", "pid", "tid" };

struct builder {
	ProtobufCBuffer buffer; /* first, since protobuf-c hands it back */
	gzFile file;
	const struct profiles *profiles;
	uint32_t string_count, mapping_count;
	GHashTable *string_numbers; /* by address, since equal texts of a profile are one object */
	GHashTable *mapping_ids[LOCATION_KINDS]; /* by image */
	int64_t *values; /* a zero for each profile */
};

static void compress_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
	gzwrite(((struct builder *)buffer)->file, bytes, (unsigned int)size);
}

#define WRITE_ENTRY(builder, list, entry)                                     \
	do {                                                                  \
		Pprof__Profile message = PPROF__PROFILE__INIT;                \
		__typeof__(*message.list) only = (entry);                     \
                                                                              \
		message.list = &only;                                         \
		message.n_##list = 1;                                         \
		pprof__profile__pack_to_buffer(&message, &(builder)->buffer); \
	} while (0)

static int64_t write_string(struct builder *builder, const char *text)
{
	WRITE_ENTRY(builder, strings, ((ProtobufCBinaryData){ strlen(text), (uint8_t *)text }));
	return builder->string_count++;
}

/* The empty string is number 0. */
static int64_t string_number(struct builder *builder, const char *text)
{
	if (*text && !g_hash_table_contains(builder->string_numbers, text))
		g_hash_table_insert(builder->string_numbers, (char *)text,
				    GUINT_TO_POINTER(write_string(builder, text)));
	return GPOINTER_TO_UINT(g_hash_table_lookup(builder->string_numbers, text));
}

static uint64_t mapping_id(struct builder *builder, const struct location *location)
{
	GHashTable *ids = builder->mapping_ids[location->kind];
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, location->image));
	if (mapping.id)
		return mapping.id;

	g_autofree char *file =
		g_strconcat(pprof_kind_marks[location->kind], location->image, NULL);

	mapping.id = ++builder->mapping_count;
	mapping.file = *file ? write_string(builder, file) : 0;
	mapping.has_functions = true;
	WRITE_ENTRY(builder, mappings, &mapping);
	g_hash_table_insert(ids, (char *)location->image, GUINT_TO_POINTER(mapping.id));
	return mapping.id;
}

static void write_location(struct builder *builder, const struct location *location)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Location entry = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;

	function.id = entry.id = line.function = location->number + 1;
	function.name = string_number(builder, location->function);
	function.file = string_number(builder, location->source);
	line.number = location->line;
	entry.mapping = mapping_id(builder, location);
	entry.lines = &lines;
	entry.n_lines = 1;
	WRITE_ENTRY(builder, functions, &function);
	WRITE_ENTRY(builder, locations, &entry);
}

/* `labels` is NULL, or has one for each enum pprof_label. */
static void write_sample(struct builder *builder, uint32_t type_index, const struct call_path *path,
			 int64_t weight, Pprof__Label **labels)
{
	g_autofree uint64_t *locations = g_new(uint64_t, path->locations.count);
	Pprof__Sample sample = PPROF__SAMPLE__INIT;

	sample.values = builder->values;
	sample.n_values = builder->profiles->all.count;
	sample.labels = labels;
	sample.n_labels = labels ? LABEL_COUNT : 0;
	sample.locations = locations;
	for (uint32_t i = path->locations.count; i--;)
		locations[sample.n_locations++] = path->locations.items[i]->number + 1;
	builder->values[type_index] = weight;
	WRITE_ENTRY(builder, samples, &sample);
	builder->values[type_index] = 0;
}

static void write_span(struct builder *builder, uint32_t type_index, const struct span *span)
{
	const int64_t numbers[LABEL_COUNT] = { 0, span->start, span->end, span->process,
					       span->thread };
	Pprof__Label labels[LABEL_COUNT], *pointers[LABEL_COUNT];

	for (uint32_t i = 0; i < LABEL_COUNT; i++) {
		pprof__label__init(pointers[i] = &labels[i]);
		labels[i].key = string_number(builder, pprof_labels[i]);
		labels[i].number = numbers[i];
		labels[i].unit = string_number(
			builder, i == LABEL_START || i == LABEL_END ? "nanoseconds" : "");
	}
	labels[LABEL_SPAN].text = string_number(builder, span->label);
	write_sample(builder, type_index, span->path, (span->end - span->start) / 1000, pointers);
}

static void write_profile(struct builder *builder, uint32_t number)
{
	const struct profile *profile = builder->profiles->all.items[number];
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

	type.type = string_number(builder, profile->name);
	type.unit = string_number(builder, profile->unit);
	WRITE_ENTRY(builder, sample_type, &type);
	if (strcmp(profile->name, SPANS_PROFILE) != 0)
		LIST_FOR_EACH(sample, profile->samples)
			write_sample(builder, number, sample->path, sample->weight, NULL);
	else
		LIST_FOR_EACH(span, builder->profiles->spans)
			write_span(builder, number, &span);
}

static void write_message(struct builder *builder)
{
	const struct profiles *profiles = builder->profiles;
	Pprof__Profile rest = PPROF__PROFILE__INIT;

	write_string(builder, "");
	WRITE_ENTRY(builder, comments, write_string(builder, PPROF_MARK PPROF_VERSION));
	if (profiles->is_partial)
		WRITE_ENTRY(builder, comments, write_string(builder, PPROF_PARTIAL));
	LIST_FOR_EACH(location, profiles->locations)
		write_location(builder, location);
	for (uint32_t i = 0; i < profiles->all.count; i++)
		write_profile(builder, i);
	if (profiles->all.count)
		rest.default_sample_type = string_number(builder, profiles->all.items[0]->name);
	pprof__profile__pack_to_buffer(&rest, &builder->buffer);
}

bool write_pprof(FILE *out, const struct profiles *profiles,
		 const struct profile *none G_GNUC_UNUSED, GError **error)
{
	gzFile file = gzdopen(fcntl(fileno(out), F_DUPFD_CLOEXEC, 0), "w1");

	if (!file)
		return fail_errno(error, "cannot compress the profile");

	g_autoptr(GHashTable) string_numbers = g_hash_table_new(NULL, NULL);
	g_autofree int64_t *values = g_new0(int64_t, profiles->all.count + 1);
	struct builder builder = { .buffer = { compress_bytes },
				   .file = file,
				   .profiles = profiles,
				   .string_numbers = string_numbers,
				   .values = values };
	int status;

	for (enum location_kind kind = 0; kind < LOCATION_KINDS; kind++)
		builder.mapping_ids[kind] = g_hash_table_new(NULL, NULL);
	write_message(&builder);
	for (enum location_kind kind = 0; kind < LOCATION_KINDS; kind++)
		g_hash_table_unref(builder.mapping_ids[kind]);
	gzerror(file, &status);
	return (gzclose(file) == Z_OK && status == Z_OK) ||
	       fail_errno(error, "cannot write the compressed profile");
}
