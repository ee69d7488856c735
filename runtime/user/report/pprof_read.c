/* Reads Spile's own profiles whole, and the stacks of anyone else's. */
#include "runtime/user/report/pprof.h"

#include "lib/base/failure.h"

#include <string.h>
#include <zlib.h>

enum {
	ANY_HEADER_WINDOW = MAX_WBITS + 32,
	BLOCK_SIZE = 1 << 16,
	LARGEST_PROFILE = 1 << 30,
	DEEPEST_PATH = 10000,
};

struct reading {
	struct profiles *profiles;
	const Pprof__Profile *message;
	GHashTable *mappings, *locations, *functions; /* by id */
	bool is_ours, is_damaged;
};

static bool gunzip(GBytes *compressed, GByteArray *plain)
{
	z_stream stream = { .next_in = (Bytef *)g_bytes_get_data(compressed, NULL),
			    .avail_in = (uInt)g_bytes_get_size(compressed) };
	int result = inflateInit2(&stream, ANY_HEADER_WINDOW);

	while (result == Z_OK && stream.total_out < LARGEST_PROFILE) {
		g_byte_array_set_size(plain, (guint)stream.total_out + BLOCK_SIZE);
		stream.next_out = plain->data + stream.total_out;
		stream.avail_out = BLOCK_SIZE;
		result = inflate(&stream, Z_NO_FLUSH);
	}
	g_byte_array_set_size(plain, (guint)stream.total_out);
	inflateEnd(&stream);
	return result == Z_STREAM_END;
}

static const char *string_at(struct reading *reading, int64_t number)
{
	if ((uint64_t)number >= reading->message->n_strings) {
		reading->is_damaged = true;
		return "";
	}

	g_autofree char *text = g_strndup((const char *)reading->message->strings[number].data,
					  reading->message->strings[number].len);

	return profiles_text(reading->profiles, text);
}

static const struct place *place_of(struct reading *reading, const Pprof__Location *location,
				    const Pprof__Line *line)
{
	const Pprof__Mapping *mapping = g_hash_table_lookup(reading->mappings, &location->mapping);
	const Pprof__Function *function =
		line ? g_hash_table_lookup(reading->functions, &line->function) : NULL;
	struct place place = { function ? string_at(reading, function->name) : "[unknown]",
			       mapping ? string_at(reading, mapping->file) : "",
			       function ? string_at(reading, function->file) : "",
			       .line = line ? (uint32_t)line->number : 0 };

	for (enum frame_sort sort = FRAME_OF_KERNEL; sort < FRAME_SORTS; sort++)
		place.sort =
			g_str_has_prefix(place.image, pprof_sort_marks[sort]) ? sort : place.sort;
	place.image += strlen(pprof_sort_marks[place.sort]);
	return profiles_place(reading->profiles, place);
}

/* Each location becomes its list of places, the outermost first. */
static void read_locations(struct reading *reading)
{
	const Pprof__Profile *message = reading->message;

	for (size_t i = 0; i < message->n_mappings; i++)
		g_hash_table_insert(reading->mappings, &message->mappings[i]->id,
				    message->mappings[i]);
	for (size_t i = 0; i < message->n_functions; i++)
		g_hash_table_insert(reading->functions, &message->functions[i]->id,
				    message->functions[i]);
	for (size_t i = 0; i < message->n_locations; i++) {
		Pprof__Location *location = message->locations[i];
		place_list *places = ARENA_NEW(reading->profiles->arena, place_list);

		for (size_t line = MAX(location->n_lines, 1); line--;)
			LIST_APPEND(reading->profiles->arena, *places,
				    place_of(reading, location,
					     location->n_lines ? location->lines[line] : NULL));
		g_hash_table_insert(reading->locations, &location->id, places);
	}
}

static const struct call_path *path_of(struct reading *reading, const Pprof__Sample *sample)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();

	if (!reading->is_ours || !sample->n_locations)
		g_ptr_array_add(path,
				(void *)profiles_place(
					reading->profiles,
					(struct place){ "program", .sort = FRAME_OF_PROCESS }));
	for (size_t i = sample->n_locations; i-- && !reading->is_damaged;) {
		const place_list *places =
			g_hash_table_lookup(reading->locations, &sample->locations[i]);

		reading->is_damaged = !places || path->len + places->count > DEEPEST_PATH;
		if (!reading->is_damaged)
			LIST_FOR_EACH(place, *places)
				g_ptr_array_add(path, (void *)place);
	}
	return reading->is_damaged ? NULL : profiles_path(reading->profiles, path);
}

static bool read_span(struct reading *reading, const Pprof__Sample *sample,
		      const struct call_path *path)
{
	int64_t numbers[LABEL_COUNT] = { 0 };
	const char *label = NULL;

	for (size_t i = 0; reading->is_ours && i < sample->n_labels; i++) {
		for (enum pprof_label key = 0; key < LABEL_COUNT; key++) {
			if (strcmp(string_at(reading, sample->labels[i]->key), pprof_labels[key]) !=
			    0)
				continue;
			numbers[key] = sample->labels[i]->number;
			label = key == LABEL_SPAN ? string_at(reading, sample->labels[i]->text) :
						    label;
		}
	}
	if (label)
		profiles_add_span(reading->profiles,
				  (struct span){ label, path, numbers[LABEL_START],
						 numbers[LABEL_END],
						 (int32_t)numbers[LABEL_PROCESS],
						 (int32_t)numbers[LABEL_THREAD] });
	return label;
}

static void read_samples(struct reading *reading)
{
	const Pprof__Profile *message = reading->message;
	g_autofree struct profile **measures = g_new0(struct profile *, message->n_measures);

	for (size_t i = 0; i < message->n_measures; i++) {
		measures[i] = profiles_find(reading->profiles,
					    string_at(reading, message->measures[i]->name));
		measures[i]->unit = string_at(reading, message->measures[i]->unit);
	}
	for (size_t i = 0; i < message->n_samples && !reading->is_damaged; i++) {
		const Pprof__Sample *sample = message->samples[i];
		const struct call_path *path = path_of(reading, sample);

		reading->is_damaged |= sample->n_values != message->n_measures;
		if (!reading->is_damaged && !read_span(reading, sample, path))
			for (size_t measure = 0; measure < message->n_measures; measure++)
				profile_add(reading->profiles, measures[measure], path,
					    sample->values[measure]);
	}
}

static bool read_message(struct reading *reading, GError **error)
{
	for (size_t i = 0; i < reading->message->n_comments; i++) {
		const char *comment = string_at(reading, reading->message->comments[i]);

		reading->is_ours |= g_str_has_prefix(comment, PPROF_MARK);
		if (g_str_has_prefix(comment, PPROF_MARK) &&
		    strcmp(comment, PPROF_MARK PPROF_VERSION) != 0)
			return fail(
				error,
				"has format version %.16s, and this spile-run reads version " PPROF_VERSION
				": upgrade Spile",
				comment + strlen(PPROF_MARK));
	}
	read_locations(reading);
	read_samples(reading);
	return !reading->is_damaged ||
	       fail(error, "is damaged: it refers to things that it does not hold");
}

bool read_pprof(struct profiles *profiles, GBytes *compressed, GError **error)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();
	g_autoptr(GHashTable) mappings = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) locations = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);

	if (!gunzip(compressed, plain))
		return fail(error, "is not a whole gzip file, as a .pb.gz report is");

	Pprof__Profile *message = pprof__profile__unpack(NULL, plain->len, plain->data);
	const bool ok = message && message->n_strings ?
				read_message(&(struct reading){ profiles, message, mappings,
								locations, .functions = functions },
					     error) :
				fail(error, "holds no pprof profile");

	pprof__profile__free_unpacked(message, NULL);
	return ok;
}
