// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/arena.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	BLOCK_SIZE = 64 << 10,
	/* Page faults and TLB misses are much of the time of a large script, so an arena that has
	 * grown this far goes on in blocks that the kernel can back with huge pages. */
	LARGE_ARENA = 32 << 20,
	LARGE_BLOCK_SIZE = 16 << 20,
};

struct arena {
	GPtrArray *blocks;
	char *free_space;
	size_t free_size;
	size_t size, limit;
	void (*refuse)(void); /* NULL if there is no limit */
};

struct arena *arena_create(void)
{
	struct arena *arena = g_new0(struct arena, 1);

	arena->blocks = g_ptr_array_new_with_free_func(g_free);
	return arena;
}

void arena_destroy(struct arena *arena)
{
	g_ptr_array_unref(arena->blocks);
	g_free(arena);
}

void arena_set_limit(struct arena *arena, size_t limit, void (*refuse)(void))
{
	arena->limit = limit;
	arena->refuse = refuse;
}

size_t arena_size(const struct arena *arena)
{
	return arena->size;
}

static void *add_block(struct arena *arena, size_t size)
{
	if (arena->refuse && arena->size + size > arena->limit)
		arena->refuse();

	char *block = g_malloc0(size);

	if (size >= LARGE_BLOCK_SIZE) {
		const size_t page = (size_t)sysconf(_SC_PAGESIZE);

		madvise(block + -(uintptr_t)block % page, size - page, MADV_HUGEPAGE);
	}
	arena->size += size;
	g_ptr_array_add(arena->blocks, block);
	return block;
}

void *arena_alloc(struct arena *arena, size_t size)
{
#ifdef __has_feature
#if __has_feature(address_sanitizer)
	/* AddressSanitizer sees only the ends of whole blocks, so each allocation gets its own. */
	return add_block(arena, MAX(size, 1));
#endif
#endif
	size = (MAX(size, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > BLOCK_SIZE / 4)
		return add_block(arena, size);
	if (size > arena->free_size) {
		arena->free_size = arena->size < LARGE_ARENA ? BLOCK_SIZE : LARGE_BLOCK_SIZE;
		arena->free_space = add_block(arena, arena->free_size);
	}
	arena->free_space += size;
	arena->free_size -= size;
	return arena->free_space - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	return memcpy(arena_alloc(arena, size), data, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return arena_strdup(arena, text);
}

char *arena_take_string(struct arena *arena, GString *text)
{
	char *copy = arena_strndup(arena, text->str, text->len);

	g_string_free(text, TRUE);
	return copy;
}

static void *copy_with_room_for(struct arena *arena, const void *items, uint32_t count,
				size_t item_size, uint32_t wanted)
{
	size_t capacity = 1;

	while (capacity < wanted)
		capacity *= 2;

	void *copy = arena_alloc(arena, capacity * item_size);

	return count ? memcpy(copy, items, count * item_size) : copy;
}

void *list_make_room(struct arena *arena, void *items, uint32_t count, size_t item_size)
{
	if (count & (count - 1))
		return items;
	return copy_with_room_for(arena, items, count, item_size, count + 1);
}

void *list_copy_items(struct arena *arena, const void *items, uint32_t count, size_t item_size)
{
	return count ? copy_with_room_for(arena, items, count, item_size, count) : NULL;
}
