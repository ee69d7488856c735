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
const char *const pprof_labels[LABEL_COUNT] = { "span",	 "thread", "role", "wait",
						"start", "end",	   "pid",  "tid" };
const char *const pprof_roles[SPAN_ROLES] = { [SPAN_OUTLINE] = "outline", [SPAN_PART] = "part" };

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

struct labels {
	Pprof__Label each[LABEL_COUNT], *pointers[LABEL_COUNT];
	size_t count;
};

static Pprof__Label *add_label(struct builder *builder, struct labels *labels, enum pprof_label key)
{
	Pprof__Label *label = labels->pointers[labels->count] = &labels->each[labels->count];

	labels->count++;
	pprof__label__init(label);
	label->key = string_number(builder, pprof_labels[key]);
	return label;
}

static void add_text_label(struct builder *builder, struct labels *labels, enum pprof_label key,
			   const char *text)
{
	if (text)
		add_label(builder, labels, key)->text = string_number(builder, text);
}

static void write_sample(struct builder *builder, uint32_t type_index, const struct weight *weight,
			 struct labels *labels)
{
	const location_list path = weight->path->locations;
	g_autofree uint64_t *locations = g_new(uint64_t, path.count);
	Pprof__Sample sample = PPROF__SAMPLE__INIT;

	if (weight->owner->process || weight->owner->thread) {
		add_label(builder, labels, LABEL_PROCESS)->number = weight->owner->process;
		add_label(builder, labels, LABEL_THREAD)->number = weight->owner->thread;
	}
	if (*weight->owner->name)
		add_text_label(builder, labels, LABEL_THREAD_NAME, weight->owner->name);
	sample.values = builder->values;
	sample.n_values = builder->profiles->all.count;
	sample.labels = labels->pointers;
	sample.n_labels = labels->count;
	sample.locations = locations;
	for (uint32_t i = path.count; i--;)
		locations[sample.n_locations++] = path.items[i]->number + 1;
	builder->values[type_index] = weight->amount;
	WRITE_ENTRY(builder, samples, &sample);
	builder->values[type_index] = 0;
}

static void write_share(struct builder *builder, uint32_t type_index, const struct share *share)
{
	struct labels labels = { .count = 0 };

	if (builder->profiles->all.items[type_index]->idle_total)
		add_text_label(builder, &labels, LABEL_WAIT,
			       share->is_idle ? PPROF_IDLE : PPROF_HELD_UP);
	write_sample(builder, type_index,
		     &(struct weight){ share->sample->path, share->owner, .amount = share->weight },
		     &labels);
}

static void write_span(struct builder *builder, uint32_t type_index, const struct span *span)
{
	struct labels labels = { .count = 0 };

	add_text_label(builder, &labels, LABEL_SPAN, span->label);
	add_text_label(builder, &labels, LABEL_ROLE, pprof_roles[span->role]);
	for (enum pprof_label key = LABEL_START; key <= LABEL_END; key++) {
		Pprof__Label *label = add_label(builder, &labels, key);

		label->number = key == LABEL_START ? span->start : span->end;
		label->unit = string_number(builder, "nanoseconds");
	}
	write_sample(builder, type_index,
		     &(struct weight){ span->path, span->owner, .amount = span_weight(span) },
		     &labels);
}

static void write_profile(struct builder *builder, uint32_t number)
{
	const struct profile *profile = builder->profiles->all.items[number];
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

	type.type = string_number(builder, profile->name);
	type.unit = string_number(builder, profile->unit);
	WRITE_ENTRY(builder, sample_type, &type);
	if (profile->grouping != SPILE_BY_PROCESS) {
		g_autofree char *comment =
			g_strdup_printf(PPROF_GROUPING "%d %s", profile->grouping, profile->name);

		WRITE_ENTRY(builder, comments, write_string(builder, comment));
	}
	if (strcmp(profile->name, SPANS_PROFILE) != 0)
		LIST_FOR_EACH(sample, profile->samples)
			for (const struct share *share = sample->shares; share; share = share->next)
				write_share(builder, number, share);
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
		WRITE_ENTRY(builder, comments,
			    write_string(builder,
					 profiles->lacks_records ? PPROF_MISSING : PPROF_PARTIAL));
	LIST_FOR_EACH(fact, profiles->facts) {
		g_autofree char *comment = g_strconcat(PPROF_FACT, fact, NULL);

		WRITE_ENTRY(builder, comments, write_string(builder, comment));
	}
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
