/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that is freed all at once, and growable lists that live in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);

/* `refuse` is called in place of an allocation that would pass the limit, and does not return. */
void arena_set_limit(struct arena *arena, size_t limit, void (*refuse)(void));
/* The bytes that the arena has taken from the system. */
size_t arena_size(const struct arena *arena);

/* Returns zeroed memory that is aligned for any type. It never fails. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves the text into the arena and frees `text`. */
char *arena_take_string(struct arena *arena, GString *text);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/* A list's capacity is its count rounded up to a power of two, so a zeroed list is empty. */
#define LIST(type)              \
	struct {                \
		type *items;    \
		uint32_t count; \
	}

/* These two are for the macros below. */
void *list_make_room(struct arena *arena, void *items, uint32_t count, size_t item_size)
	__attribute__((returns_nonnull));
void *list_copy_items(struct arena *arena, const void *items, uint32_t count, size_t item_size);

#define LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

#define LIST_APPEND(arena, list, item)                                                           \
	do {                                                                                     \
		__typeof__(*(list).items) appended_ = (item);                                    \
		(list).items =                                                                   \
			list_make_room(arena, (list).items, (list).count, LIST_ITEM_SIZE(list)); \
		(list).items[(list).count++] = appended_;                                        \
	} while (0)

/* Gives a list that was copied by assignment its own storage. */
#define LIST_UNSHARE(arena, list) \
	((list).items = list_copy_items(arena, (list).items, (list).count, LIST_ITEM_SIZE(list)))

/* Visits the items that the list had when the loop began. */
#define LIST_FOR_EACH(item, list)                                               \
	for (__typeof__(*(list).items) item,                                    \
	     *item##_at = (list).items,                                         \
	     *item##_end = (list).count ? item##_at + (list).count : item##_at; \
	     item##_at != item##_end && ((item) = *item##_at, 1); item##_at++)

typedef LIST(const char *) string_list;
