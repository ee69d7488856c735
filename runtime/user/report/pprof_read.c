// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads Spile's own profiles whole, and the stacks of anyone else's.
 *
 * A small file can unpack to gigabytes, so it is never held whole. Samples refer to tables that may
 * come after them, so one pass keeps the tables, and a second takes the samples a few at a time.
 * All that is kept counts against a share of the memory limit.
 */
#include "runtime/user/report/pprof.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/report/pprof_fields.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* The numbers that pprof.proto gives the fields of a Profile. */
enum profile_field {
	FIELD_SAMPLES = 2,
	FIELD_STRINGS = 6,
	FIELD_COMMENTS = 13,
};

enum {
	MEMORY_SHARE_MB = 640,
	BATCH_SIZE = 1 << 14,
	MOST_SAMPLE_TYPES = 65536,
	MOST_SAMPLES = 13000000,
	MOST_TABLE_ENTRIES = 2000000,
	/* What an entry of the tables takes in the hash tables here and in those of a writer. */
	BYTES_PER_TABLE_ENTRY = 96,
};

/* An entry of the string table, as it is first used. */
struct string {
	const char *text;
	const char *image; /* the text without its mark, if it is a mapping's file */
	enum location_kind kind;
};

struct reading {
	struct profiles *profiles;
	GBytes *compressed;
	GError *error; /* the first failure */
	bool is_ours; /* Spile wrote the file */

	struct arena *arena; /* holds the tables */
	LIST(const Pprof__Profile *) tables; /* each has a run of the file's fields */
	uint64_t table_entries;
	LIST(const ProtobufCBinaryData *) raw_strings;
	struct string *strings;
	GHashTable *mappings, *locations, *functions; /* by id */
	LIST(struct profile *) sample_types;
};

#define refuse(reading, ...) ((void)((reading)->error || fail(&(reading)->error, __VA_ARGS__)))

static void note_damage(struct reading *reading)
{
	refuse(reading, "is damaged: it refers to things that it does not hold");
}

/* Whether to go on: nothing has failed, and the memory is not used up. */
static bool may_continue(struct reading *reading)
{
	const uint64_t share = memory_limit_scale(MEMORY_SHARE_MB);

	if (g_bytes_get_size(reading->compressed) + arena_size(reading->arena) +
		    reading->table_entries * BYTES_PER_TABLE_ENTRY +
		    profiles_size(reading->profiles) >
	    share << 20)
		refuse(reading,
		       "is too large: a profile may take %" PRIu64
		       " MB once it is read; " MEMORY_LIMIT_HINT,
		       share);
	return !reading->error;
}

/* g_int64_hash() looks only at the low half of an id. */
static guint hash_id(const void *id)
{
	return (guint)XXH3_64bits(id, sizeof(uint64_t));
}

/* Returns NULL, and notes the damage, if there is no string of that number. */
static struct string *string_entry(struct reading *reading, int64_t number)
{
	if ((uint64_t)number >= reading->raw_strings.count) {
		note_damage(reading);
		return NULL;
	}

	struct string *string = &reading->strings[number];
	const ProtobufCBinaryData *raw = reading->raw_strings.items[number];

	if (!string->text) {
		g_autofree char *text = g_strndup((const char *)raw->data, raw->len);

		string->text = profiles_text(reading->profiles, text);
	}
	return string;
}

static const char *string_at(struct reading *reading, int64_t number)
{
	const struct string *string = string_entry(reading, number);

	return string ? string->text : profiles_text(reading->profiles, "");
}

static void set_image(struct reading *reading, const Pprof__Mapping *mapping,
		      struct location *location)
{
	struct string *file = mapping ? string_entry(reading, mapping->file) : NULL;

	if (file && !file->image) {
		for (enum location_kind kind = LOCATION_KERNEL; kind < LOCATION_KINDS; kind++)
			if (g_str_has_prefix(file->text, pprof_kind_marks[kind]))
				file->kind = kind;
		file->image = profiles_text(reading->profiles,
					    file->text + strlen(pprof_kind_marks[file->kind]));
	}
	location->image = file ? file->image : profiles_text(reading->profiles, "");
	location->kind = file ? file->kind : LOCATION_PROGRAM;
}

static const struct location *
location_of_line(struct reading *reading, const Pprof__Location *entry, const Pprof__Line *line)
{
	struct profiles *profiles = reading->profiles;
	const Pprof__Function *function =
		line ? g_hash_table_lookup(reading->functions, &line->function) : NULL;
	struct location location = {
		.function = function ? string_at(reading, function->name) :
				       profiles_text(profiles, "[unknown]"),
		.source =
			function ? string_at(reading, function->file) : profiles_text(profiles, ""),
		.line = line ? (uint32_t)line->number : 0,
	};

	set_image(reading, g_hash_table_lookup(reading->mappings, &entry->mapping), &location);
	return profiles_location_of_kept_texts(profiles, location);
}

/* Each of pprof's locations becomes a list of Spile's, one for each line, the outermost first. */
static void read_locations(struct reading *reading, const Pprof__Profile *table)
{
	for (size_t i = 0; i < table->n_locations; i++) {
		Pprof__Location *entry = table->locations[i];
		location_list *locations = ARENA_NEW(reading->arena, location_list);

		for (size_t line = MAX(entry->n_lines, 1); line-- && may_continue(reading);)
			LIST_APPEND(reading->arena, *locations,
				    location_of_line(reading, entry,
						     entry->n_lines ? entry->lines[line] : NULL));
		g_hash_table_insert(reading->locations, &entry->id, locations);
	}
}

static void read_sample_types(struct reading *reading, const Pprof__Profile *table)
{
	if (reading->sample_types.count + table->n_sample_type > MOST_SAMPLE_TYPES)
		refuse(reading, "is too large: a file may hold %d kinds of sample",
		       MOST_SAMPLE_TYPES);
	for (size_t i = 0; i < table->n_sample_type && may_continue(reading); i++) {
		struct profile *profile = profiles_find(
			reading->profiles, string_at(reading, table->sample_type[i]->type));

		profile->unit = string_at(reading, table->sample_type[i]->unit);
		LIST_APPEND(reading->arena, reading->sample_types, profile);
	}
}

static void read_comments(struct reading *reading, const Pprof__Profile *table)
{
	for (size_t i = 0; i < table->n_comments && may_continue(reading); i++) {
		const char *comment = string_at(reading, table->comments[i]);

		reading->profiles->lacks_records |= !strcmp(comment, PPROF_MISSING);
		reading->profiles->is_partial |=
			!strcmp(comment, PPROF_PARTIAL) || !strcmp(comment, PPROF_MISSING);
		if (g_str_has_prefix(comment, PPROF_FACT))
			profiles_add_fact(reading->profiles, "%s", comment + strlen(PPROF_FACT));
		if (strncmp(comment, PPROF_MARK, strlen(PPROF_MARK)) != 0)
			continue;
		reading->is_ours = true;
		if (strcmp(comment, PPROF_MARK PPROF_VERSION) != 0)
			refuse(reading,
			       "has format version %.16s, and this spile-run reads version " PPROF_VERSION
			       ": upgrade Spile",
			       comment + strlen(PPROF_MARK));
	}
}

static void read_groupings(struct reading *reading, const Pprof__Profile *table)
{
	for (size_t i = 0; i < table->n_comments && may_continue(reading); i++) {
		const char *comment = string_at(reading, table->comments[i]);
		const char *rest = g_str_has_prefix(comment, PPROF_GROUPING) ?
					   comment + strlen(PPROF_GROUPING) :
					   "";
		const uint32_t grouping = (uint32_t)g_ascii_digit_value(*rest);
		struct profile *profile =
			grouping < SPILE_GROUPINGS && rest[1] == ' ' ?
				g_hash_table_lookup(reading->profiles->by_name,
						    profiles_text(reading->profiles, rest + 2)) :
				NULL;

		if (profile)
			profile->grouping = grouping;
	}
}

static void read_tables(struct reading *reading)
{
	LIST_FOR_EACH(table, reading->tables) {
		for (size_t i = 0; i < table->n_strings; i++)
			LIST_APPEND(reading->arena, reading->raw_strings, &table->strings[i]);
		for (size_t i = 0; i < table->n_mappings; i++)
			g_hash_table_insert(reading->mappings, &table->mappings[i]->id,
					    table->mappings[i]);
		for (size_t i = 0; i < table->n_functions; i++)
			g_hash_table_insert(reading->functions, &table->functions[i]->id,
					    table->functions[i]);
	}
	if (!reading->raw_strings.count)
		refuse(reading, "holds no pprof profile");
	reading->strings =
		arena_alloc(reading->arena, reading->raw_strings.count * sizeof(struct string));
	LIST_FOR_EACH(table, reading->tables)
		read_comments(reading, table);
	LIST_FOR_EACH(table, reading->tables) {
		read_locations(reading, table);
		read_sample_types(reading, table);
	}
	LIST_FOR_EACH(table, reading->tables)
		read_groupings(reading, table);
}

static const struct call_path *path_of(struct reading *reading, const Pprof__Sample *sample)
{
	g_autoptr(GPtrArray) path = g_ptr_array_sized_new((guint)sample->n_locations + 1);

	if (!reading->is_ours || !sample->n_locations)
		g_ptr_array_add(path,
				(void *)profiles_location(
					reading->profiles,
					(struct location){ "program", .kind = LOCATION_PROCESS }));
	for (size_t i = sample->n_locations; i-- && !reading->error;) {
		const location_list *locations =
			g_hash_table_lookup(reading->locations, &sample->locations[i]);
		const guint length = path->len;

		if (!locations) {
			note_damage(reading);
		} else if (length + locations->count > DEEPEST_PATH) {
			refuse(reading, "is too large: a stack may have %d frames", DEEPEST_PATH);
		} else {
			g_ptr_array_set_size(path, (gint)(length + locations->count));
			memcpy(path->pdata + length, locations->items,
			       locations->count * LIST_ITEM_SIZE(*locations));
		}
	}
	return reading->error ? NULL : profiles_path(reading->profiles, path);
}

/* A sample's labels. One that it lacks is NULL and 0. */
struct labels {
	const char *texts[LABEL_COUNT];
	int64_t numbers[LABEL_COUNT];
};

static struct labels read_labels(struct reading *reading, const Pprof__Sample *sample)
{
	struct labels labels = { { NULL }, { 0 } };

	for (size_t i = 0; reading->is_ours && i < sample->n_labels; i++) {
		const char *name = string_at(reading, sample->labels[i]->key);

		for (enum pprof_label key = 0; key < LABEL_COUNT; key++) {
			if (strcmp(name, pprof_labels[key]) != 0)
				continue;
			labels.numbers[key] = sample->labels[i]->number;
			labels.texts[key] = string_at(reading, sample->labels[i]->text);
		}
	}
	return labels;
}

static enum span_role role_named(const char *name)
{
	for (enum span_role role = 0; name && role < SPAN_ROLES; role++)
		if (!g_strcmp0(name, pprof_roles[role]))
			return role;
	return SPAN_WHOLE;
}

static void read_sample(struct reading *reading, const Pprof__Sample *sample)
{
	const struct call_path *path = path_of(reading, sample);
	const struct labels labels = read_labels(reading, sample);
	const struct owner *owner = profiles_owner(
		reading->profiles, (struct owner){ (int32_t)labels.numbers[LABEL_PROCESS],
						   (int32_t)labels.numbers[LABEL_THREAD],
						   .name = labels.texts[LABEL_THREAD_NAME] });

	if (sample->n_values != reading->sample_types.count)
		note_damage(reading);
	if (reading->error)
		return;
	if (labels.texts[LABEL_SPAN]) {
		profiles_add_span(reading->profiles,
				  (struct span){ labels.texts[LABEL_SPAN], path, owner,
						 labels.numbers[LABEL_START],
						 labels.numbers[LABEL_END],
						 role_named(labels.texts[LABEL_ROLE]) });
		return;
	}
	for (size_t type_index = 0; type_index < sample->n_values; type_index++)
		profile_add(reading->profiles, reading->sample_types.items[type_index],
			    &(struct weight){ path, owner, sample->values[type_index],
					      !g_strcmp0(labels.texts[LABEL_WAIT], PPROF_IDLE) });
}

static void *allocate(void *arena, size_t size)
{
	return arena_alloc(arena, size);
}

static void leave_to_arena(void *arena G_GNUC_UNUSED, void *pointer G_GNUC_UNUSED)
{
}

static const Pprof__Profile *unpack(struct reading *reading, struct arena *arena,
				    const GByteArray *batch)
{
	const Pprof__Profile *message = pprof__profile__unpack(
		&(ProtobufCAllocator){ allocate, leave_to_arena, arena }, batch->len, batch->data);

	if (!message)
		refuse(reading, "holds no pprof profile");
	return message;
}

static void take_tables(struct reading *reading, const GByteArray *batch)
{
	const Pprof__Profile *table = unpack(reading, reading->arena, batch);
	const uint64_t most = memory_limit_scale(MOST_TABLE_ENTRIES);

	if (!table)
		return;
	LIST_APPEND(reading->arena, reading->tables, table);
	reading->table_entries += table->n_strings + table->n_mappings + table->n_functions +
				  table->n_sample_type + table->n_comments;
	for (size_t i = 0; i < table->n_locations; i++)
		reading->table_entries += MAX(table->locations[i]->n_lines, 1);
	if (reading->table_entries > most)
		refuse(reading,
		       "is too large: a profile may have %" PRIu64
		       " strings, functions and locations; " MEMORY_LIMIT_HINT,
		       most);
}

static void take_samples(struct reading *reading, const GByteArray *batch)
{
	struct arena *arena = arena_create();
	const Pprof__Profile *message = unpack(reading, arena, batch);

	for (size_t i = 0; message && i < message->n_samples && may_continue(reading); i++)
		read_sample(reading, message->samples[i]);
	arena_destroy(arena);
}

static bool is_sample(const struct field *field)
{
	return field->number == FIELD_SAMPLES;
}

static bool is_table(const struct field *field)
{
	return !is_sample(field) &&
	       (field->number <= FIELD_STRINGS || field->number == FIELD_COMMENTS);
}

/* Goes through the whole file, and hands over the fields that are wanted in batches. */
static void scan(struct reading *reading, bool (*is_wanted)(const struct field *field),
		 void (*take)(struct reading *reading, const GByteArray *batch))
{
	struct field_reader *reader = field_reader_create(reading->compressed);
	g_autoptr(GByteArray) batch = g_byte_array_new();
	enum field_result result = FIELD_READ;
	const uint64_t most_samples = memory_limit_scale(MOST_SAMPLES);
	uint64_t samples = 0;
	struct field field;

	while (!reading->error && (result = field_reader_next(reader, &field)) == FIELD_READ) {
		if (is_sample(&field) && ++samples > most_samples)
			refuse(reading,
			       "is too large: a profile may have %" PRIu64
			       " samples and spans; " MEMORY_LIMIT_HINT,
			       most_samples);
		if (is_wanted(&field))
			g_byte_array_append(batch, field.bytes, (guint)field.size);
		if (batch->len >= BATCH_SIZE && may_continue(reading)) {
			take(reading, batch);
			g_byte_array_set_size(batch, 0);
		}
	}
	if (result == FIELDS_ENDED)
		take(reading, batch);
	else if (result == FIELDS_NOT_GZIP)
		refuse(reading, "is not a whole gzip file, as a .pb.gz report is");
	else if (result == FIELD_TOO_LARGE)
		refuse(reading, "holds no pprof profile whose every entry is within %d MB",
		       LARGEST_FIELD_MB);
	else
		refuse(reading, "holds no pprof profile");
	field_reader_destroy(reader);
}

bool read_pprof(struct profiles *profiles, GBytes *compressed, GError **error)
{
	g_autoptr(GHashTable) mappings = g_hash_table_new(hash_id, g_int64_equal);
	g_autoptr(GHashTable) locations = g_hash_table_new(hash_id, g_int64_equal);
	g_autoptr(GHashTable) functions = g_hash_table_new(hash_id, g_int64_equal);
	struct reading reading = { .profiles = profiles,
				   .compressed = compressed,
				   .arena = arena_create(),
				   .mappings = mappings,
				   .locations = locations,
				   .functions = functions };

	scan(&reading, is_table, take_tables);
	if (may_continue(&reading))
		read_tables(&reading);
	if (may_continue(&reading))
		scan(&reading, is_sample, take_samples);
	arena_destroy(reading.arena);
	if (reading.error)
		g_propagate_error(error, reading.error);
	return !reading.error;
}
