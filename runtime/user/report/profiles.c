// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/profiles.h"

#include "lib/base/text.h"

#include <string.h>
#include <xxhash.h>

/* Bytes outside the arena: in hash tables, which hold their old slots too while they grow, and in
 * a writer's sorted copy of the samples. */
enum {
	BYTES_PER_HASH_ENTRY = 48,
	BYTES_PER_HASH_TABLE = 320,
};

enum {
	/* A run has about ten facts, and only a sum of many runs has more. */
	MOST_FACTS = 256
};

static guint hash_function(const void *key)
{
	const struct location *location = key;

	return g_direct_hash(location->function) + location->kind;
}

static gboolean functions_are_equal(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	return a->function == b->function && a->kind == b->kind;
}

static guint hash_location(const void *key)
{
	const struct location *location = key;
	const uint64_t parts[] = { hash_function(location), (uintptr_t)location->image,
				   (uintptr_t)location->source, location->line };

	return (guint)XXH3_64bits(parts, sizeof(parts));
}

static gboolean locations_are_equal(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	return functions_are_equal(a, b) && a->image == b->image && a->source == b->source &&
	       a->line == b->line;
}

static size_t bytes_of(location_list locations)
{
	return locations.count * LIST_ITEM_SIZE(locations);
}

static guint hash_path(const void *key)
{
	const struct call_path *path = key;

	return (guint)XXH3_64bits(path->locations.items, bytes_of(path->locations));
}

static gboolean paths_are_equal(const void *left, const void *right)
{
	const location_list a = ((const struct call_path *)left)->locations,
			    b = ((const struct call_path *)right)->locations;

	return a.count == b.count && !memcmp(a.items, b.items, bytes_of(a));
}

static guint hash_owner(const void *key)
{
	const struct owner *owner = key;
	const uint64_t parts[] = { (uint32_t)owner->process, (uint32_t)owner->thread,
				   (uintptr_t)owner->name };

	return (guint)XXH3_64bits(parts, sizeof(parts));
}

static gboolean owners_are_equal(const void *left, const void *right)
{
	const struct owner *a = left, *b = right;

	return a->process == b->process && a->thread == b->thread && a->name == b->name;
}

static guint hash_share(const void *key)
{
	const struct share *share = key;
	const uint64_t parts[] = { (uintptr_t)share->sample, (uintptr_t)share->owner,
				   share->is_idle };

	return (guint)XXH3_64bits(parts, sizeof(parts));
}

static gboolean shares_are_equal(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return a->sample == b->sample && a->owner == b->owner && a->is_idle == b->is_idle;
}

struct profiles *profiles_create(void)
{
	struct arena *arena = arena_create();
	struct profiles *profiles = ARENA_NEW(arena, struct profiles);

	profiles->arena = arena;
	profiles->texts = g_hash_table_new(text_hash, g_str_equal);
	profiles->known_locations = g_hash_table_new(hash_location, locations_are_equal);
	profiles->known_functions = g_hash_table_new(hash_function, functions_are_equal);
	profiles->known_paths = g_hash_table_new(hash_path, paths_are_equal);
	profiles->known_owners = g_hash_table_new(hash_owner, owners_are_equal);
	profiles->shares = g_hash_table_new(hash_share, shares_are_equal);
	profiles->paths_by_ids = g_hash_table_new(g_str_hash, g_str_equal);
	profiles->by_name = g_hash_table_new(NULL, NULL);
	profiles->span_array = g_array_new(FALSE, FALSE, sizeof(struct span));
	return profiles;
}

void profiles_destroy(struct profiles *profiles)
{
	LIST_FOR_EACH(profile, profiles->all)
		g_hash_table_unref(profile->by_path);
	LIST_FOR_EACH(profile, profiles->views)
		g_hash_table_unref(profile->by_path);
	g_hash_table_unref(profiles->known_owners);
	g_hash_table_unref(profiles->shares);
	g_hash_table_unref(profiles->texts);
	g_hash_table_unref(profiles->known_locations);
	g_hash_table_unref(profiles->known_functions);
	g_hash_table_unref(profiles->known_paths);
	g_hash_table_unref(profiles->paths_by_ids);
	g_hash_table_unref(profiles->by_name);
	g_array_unref(profiles->span_array);
	arena_destroy(profiles->arena);
}

/* The array of spans grows by powers of two, and is counted at the size that one more
 * span needs. */
uint64_t profiles_size(const struct profiles *profiles)
{
	const uint64_t entries = profiles->sample_count + profiles->paths.count +
				 profiles->locations.count + profiles->functions.count +
				 profiles->owners.count + g_hash_table_size(profiles->shares) +
				 g_hash_table_size(profiles->texts);

	return arena_size(profiles->arena) + entries * BYTES_PER_HASH_ENTRY +
	       (uint64_t)profiles->all.count * BYTES_PER_HASH_TABLE +
	       (1ULL << g_bit_storage((profiles->spans.count + 1) * sizeof(struct span)));
}

/* Only printable texts are kept, so one that is found as it is needs no escaping. */
const char *profiles_text(struct profiles *profiles, const char *text)
{
	char *kept = g_hash_table_lookup(profiles->texts, text ?: "");

	if (kept)
		return kept;

	g_autofree char *printable = text_printable(text ?: "");

	kept = g_hash_table_lookup(profiles->texts, printable) ?:
		       arena_strdup(profiles->arena, printable);
	g_hash_table_add(profiles->texts, kept);
	return kept;
}

const struct location *profiles_location(struct profiles *profiles, struct location location)
{
	location.function = profiles_text(profiles, location.function);
	location.image = profiles_text(profiles, location.image);
	location.source = profiles_text(profiles, location.source);
	return profiles_location_of_kept_texts(profiles, location);
}

const struct location *profiles_location_of_kept_texts(struct profiles *profiles,
						       struct location location)
{
	struct location *kept = g_hash_table_lookup(profiles->known_locations, &location);

	if (kept)
		return kept;

	const struct location *namesake = g_hash_table_lookup(profiles->known_functions, &location);

	location.number = profiles->locations.count;
	location.function_number = namesake ? namesake->function_number : profiles->functions.count;
	kept = arena_copy(profiles->arena, &location, sizeof(location));
	g_hash_table_add(profiles->known_locations, kept);
	LIST_APPEND(profiles->arena, profiles->locations, kept);
	if (!namesake) {
		g_hash_table_add(profiles->known_functions, kept);
		LIST_APPEND(profiles->arena, profiles->functions, kept);
	}
	return kept;
}

const struct call_path *profiles_path(struct profiles *profiles, const GPtrArray *locations)
{
	struct call_path path = { { (const struct location **)locations->pdata, locations->len },
				  profiles->paths.count };
	struct call_path *kept = g_hash_table_lookup(profiles->known_paths, &path);

	if (kept)
		return kept;
	path.locations.items =
		arena_copy(profiles->arena, path.locations.items, bytes_of(path.locations));
	kept = arena_copy(profiles->arena, &path, sizeof(path));
	g_hash_table_add(profiles->known_paths, kept);
	LIST_APPEND(profiles->arena, profiles->paths, kept);
	return kept;
}

const struct owner *profiles_owner(struct profiles *profiles, struct owner owner)
{
	owner.name = profiles_text(profiles, owner.name);
	owner.number = profiles->owners.count;

	struct owner *kept = g_hash_table_lookup(profiles->known_owners, &owner);

	if (!kept) {
		kept = arena_copy(profiles->arena, &owner, sizeof(owner));
		g_hash_table_add(profiles->known_owners, kept);
		LIST_APPEND(profiles->arena, profiles->owners, kept);
	}
	return kept;
}

struct profile *profiles_find(struct profiles *profiles, const char *name)
{
	name = profiles_text(profiles, name);

	struct profile *profile = g_hash_table_lookup(profiles->by_name, name);

	if (profile)
		return profile;
	profile = ARENA_NEW(profiles->arena, struct profile);
	g_hash_table_insert(profiles->by_name, (char *)name, profile);
	*profile = (struct profile){ name, strcmp(name, SPANS_PROFILE) ? "count" : "microseconds",
				     .by_path = g_hash_table_new(NULL, NULL) };
	LIST_APPEND(profiles->arena, profiles->all, profile);
	return profile;
}

struct profile *profiles_make_view(struct profiles *profiles, const struct profile *profile)
{
	struct profile *view = ARENA_NEW(profiles->arena, struct profile);

	*view = (struct profile){ profile->name, profile->unit,
				  .by_path = g_hash_table_new(NULL, NULL),
				  .grouping = profile->grouping };
	LIST_APPEND(profiles->arena, profiles->views, view);
	return view;
}

void profiles_add_fact(struct profiles *profiles, const char *format, ...)
{
	va_list arguments;

	if (profiles->facts.count == MOST_FACTS)
		return;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	const char *fact = profiles_text(profiles, text);

	LIST_FOR_EACH(known, profiles->facts)
		if (known == fact)
			return;
	LIST_APPEND(profiles->arena, profiles->facts, fact);
}

static struct sample *sample_of(struct profiles *profiles, struct profile *profile,
				const struct call_path *path)
{
	struct sample *sample = g_hash_table_lookup(profile->by_path, path);

	if (!sample) {
		sample = ARENA_NEW(profiles->arena, struct sample);
		sample->path = path;
		profiles->sample_count++;
		g_hash_table_insert(profile->by_path, (void *)path, sample);
		LIST_APPEND(profiles->arena, profile->samples, sample);
	}
	return sample;
}

/* Most samples have one share, so a sample's first is not in the table. */
static struct share *share_of(struct profiles *profiles, struct sample *sample,
			      const struct weight *weight)
{
	const struct share wanted = { sample, weight->owner, weight->is_idle, .weight = 0 };
	struct share *const first = sample->shares;
	struct share *share = first && !shares_are_equal(first, &wanted) ?
				      g_hash_table_lookup(profiles->shares, &wanted) :
				      first;

	if (share)
		return share;
	share = arena_copy(profiles->arena, &wanted, sizeof(wanted));
	if (first) {
		share->next = first->next;
		first->next = share;
		g_hash_table_add(profiles->shares, share);
	} else {
		sample->shares = share;
	}
	return share;
}

void profile_add(struct profiles *profiles, struct profile *profile, const struct weight *weight)
{
	const int64_t amount = MIN(weight->amount, INT64_MAX - profile->total);

	if (amount < 1)
		return;

	struct sample *sample = sample_of(profiles, profile, weight->path);

	share_of(profiles, sample, weight)->weight += amount;
	sample->weight += amount;
	profile->total += amount;
	profile->idle_total += weight->is_idle ? amount : 0;
}

void profiles_add_span(struct profiles *profiles, struct span span)
{
	span.label = profiles_text(profiles, span.label);
	span.start = MAX(span.start, 0);
	span.end = MAX(span.end, span.start);
	g_array_append_val(profiles->span_array, span);
	profiles->spans.items = (struct span *)profiles->span_array->data;
	profiles->spans.count++;
	profile_add(profiles, profiles_find(profiles, SPANS_PROFILE),
		    &(struct weight){ span.path, span.owner, .amount = span_weight(&span) });
}
