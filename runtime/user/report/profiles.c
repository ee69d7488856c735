#include "runtime/user/report/profiles.h"

#include "lib/base/text.h"

#include <string.h>
#include <xxhash.h>

static guint hash_function(const void *key)
{
	const struct place *place = key;

	return g_direct_hash(place->function) + place->sort;
}

static gboolean functions_are_equal(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return a->function == b->function && a->sort == b->sort;
}

static guint hash_place(const void *key)
{
	return hash_function(key) + ((const struct place *)key)->line * 31;
}

static gboolean places_are_equal(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return functions_are_equal(a, b) && a->image == b->image && a->source == b->source &&
	       a->line == b->line;
}

static size_t bytes_of(place_list places)
{
	return places.count * LIST_ITEM_SIZE(places);
}

static guint hash_path(const void *key)
{
	const struct call_path *path = key;

	return (guint)XXH3_64bits(path->places.items, bytes_of(path->places));
}

static gboolean paths_are_equal(const void *left, const void *right)
{
	const place_list a = ((const struct call_path *)left)->places,
			 b = ((const struct call_path *)right)->places;

	return a.count == b.count && !memcmp(a.items, b.items, bytes_of(a));
}

struct profiles *profiles_create(void)
{
	struct arena *arena = arena_create();
	struct profiles *profiles = ARENA_NEW(arena, struct profiles);

	profiles->arena = arena;
	profiles->texts = g_hash_table_new(g_str_hash, g_str_equal);
	profiles->known_places = g_hash_table_new(hash_place, places_are_equal);
	profiles->known_functions = g_hash_table_new(hash_function, functions_are_equal);
	profiles->known_paths = g_hash_table_new(hash_path, paths_are_equal);
	profiles->paths_by_ids = g_hash_table_new(g_str_hash, g_str_equal);
	return profiles;
}

void profiles_destroy(struct profiles *profiles)
{
	LIST_FOR_EACH(profile, profiles->all)
		g_hash_table_unref(profile->by_path);
	g_hash_table_unref(profiles->texts);
	g_hash_table_unref(profiles->known_places);
	g_hash_table_unref(profiles->known_functions);
	g_hash_table_unref(profiles->known_paths);
	g_hash_table_unref(profiles->paths_by_ids);
	arena_destroy(profiles->arena);
}

/* Only harmless texts are kept, so one that is found needs no second look. */
const char *profiles_text(struct profiles *profiles, const char *text)
{
	char *kept = g_hash_table_lookup(profiles->texts, text ?: "");

	if (kept)
		return kept;

	g_autofree char *harmless = text_printable(text ?: "");

	kept = g_hash_table_lookup(profiles->texts, harmless) ?:
		       arena_strdup(profiles->arena, harmless);
	g_hash_table_add(profiles->texts, kept);
	return kept;
}

const struct place *profiles_place(struct profiles *profiles, struct place place)
{
	place.function = profiles_text(profiles, place.function);
	place.image = profiles_text(profiles, place.image);
	place.source = profiles_text(profiles, place.source);

	struct place *kept = g_hash_table_lookup(profiles->known_places, &place);

	if (kept)
		return kept;

	const struct place *namesake = g_hash_table_lookup(profiles->known_functions, &place);

	place.number = profiles->places.count;
	place.function_number = namesake ? namesake->function_number : profiles->functions.count;
	kept = arena_copy(profiles->arena, &place, sizeof(place));
	g_hash_table_add(profiles->known_places, kept);
	LIST_APPEND(profiles->arena, profiles->places, kept);
	if (!namesake) {
		g_hash_table_add(profiles->known_functions, kept);
		LIST_APPEND(profiles->arena, profiles->functions, kept);
	}
	return kept;
}

const struct call_path *profiles_path(struct profiles *profiles, const GPtrArray *places)
{
	struct call_path path = { { (const struct place **)places->pdata, places->len },
				  profiles->paths.count };
	struct call_path *kept = g_hash_table_lookup(profiles->known_paths, &path);

	if (kept)
		return kept;
	LIST_UNSHARE(profiles->arena, path.places);
	kept = arena_copy(profiles->arena, &path, sizeof(path));
	g_hash_table_add(profiles->known_paths, kept);
	LIST_APPEND(profiles->arena, profiles->paths, kept);
	return kept;
}

struct profile *profiles_find(struct profiles *profiles, const char *name)
{
	name = profiles_text(profiles, name);
	LIST_FOR_EACH(profile, profiles->all)
		if (profile->name == name)
			return profile;

	struct profile *profile = ARENA_NEW(profiles->arena, struct profile);

	*profile = (struct profile){ name, strcmp(name, SPANS_PROFILE) ? "count" : "microseconds",
				     .by_path = g_hash_table_new(NULL, NULL) };
	LIST_APPEND(profiles->arena, profiles->all, profile);
	return profile;
}

void profile_add(struct profiles *profiles, struct profile *profile, const struct call_path *path,
		 int64_t weight)
{
	struct sample *sample = g_hash_table_lookup(profile->by_path, path);

	weight = MIN(weight, INT64_MAX - profile->total);
	if (weight < 1)
		return;
	if (!sample) {
		sample = ARENA_NEW(profiles->arena, struct sample);
		sample->path = path;
		g_hash_table_insert(profile->by_path, (void *)path, sample);
		LIST_APPEND(profiles->arena, profile->samples, sample);
	}
	sample->weight += weight;
	profile->total += weight;
}

void profiles_add_span(struct profiles *profiles, struct span span)
{
	span.label = profiles_text(profiles, span.label);
	span.start = MAX(span.start, 0);
	span.end = MAX(span.end, span.start);
	LIST_APPEND(profiles->arena, profiles->spans, span);
	profile_add(profiles, profiles_find(profiles, SPANS_PROFILE), span.path,
		    (span.end - span.start) / 1000);
}

static int compare_samples(const void *left, const void *right)
{
	const place_list a = (*(struct sample *const *)left)->path->places,
			 b = (*(struct sample *const *)right)->path->places;

	for (uint32_t i = 0; i < MIN(a.count, b.count); i++)
		if (a.items[i]->function_number != b.items[i]->function_number)
			return strcmp(a.items[i]->function, b.items[i]->function) ?:
				       (int)a.items[i]->sort - (int)b.items[i]->sort;
	return (int)a.count - (int)b.count;
}

/* In sorted order, a path can only go on through the last child of each node. */
struct call_node *profile_tree(struct arena *arena, const struct profile *profile)
{
	struct call_node *root = ARENA_NEW(arena, struct call_node);
	__auto_type sorted = profile->samples;

	LIST_UNSHARE(arena, sorted);
	if (sorted.count)
		qsort(sorted.items, sorted.count, LIST_ITEM_SIZE(sorted), compare_samples);
	root->total = profile->total;
	LIST_FOR_EACH(sample, sorted) {
		struct call_node *node = root;

		LIST_FOR_EACH(place, sample->path->places) {
			struct call_node *child =
				node->children.count ?
					node->children.items[node->children.count - 1] :
					NULL;

			if (!child || child->place->function_number != place->function_number) {
				child = ARENA_NEW(arena, struct call_node);
				*child = (struct call_node){ place, .depth = node->depth + 1 };
				LIST_APPEND(arena, node->children, child);
			}
			child->total += sample->weight;
			node = child;
		}
	}
	return root;
}
