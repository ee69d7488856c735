// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/containers/texts.h"

enum {
	/* Each doubling of the number of slots has 2 to this power of size classes. */
	CLASS_BITS = 2,
};

struct free_slot {
	struct free_slot *next;
};

/* The slots follow. While none has been returned, those in use are the first `used`. */
struct text_slab {
	struct text_slab *next, **link; /* in its class's `with_room`; `link` points to this slab */
	struct free_slot *returned;
	uint32_t used, slot_count;
};

/* The words that a string of this length takes, with its NUL. */
static uint32_t words_for(uint32_t length)
{
	return (sizeof(struct spile_string) + length) / sizeof(spile_word) + 1;
}

/* How many low bits of a count of slots its size class ignores. */
static uint32_t ignored_bits(uint32_t slot_count)
{
	return spile_highest_bit(slot_count >> CLASS_BITS);
}

static struct text_slab **class_of(struct texts *texts, uint32_t slot_count)
{
	const uint32_t ignored = ignored_bits(slot_count);

	return &texts->with_room[(ignored << CLASS_BITS) + (slot_count >> ignored)];
}

static void link_slab(struct text_slab **head, struct text_slab *slab)
{
	slab->next = *head;
	slab->link = head;
	if (slab->next)
		slab->next->link = &slab->next;
	*head = slab;
}

static void unlink_slab(const struct text_slab *slab)
{
	*slab->link = slab->next;
	if (slab->next)
		slab->next->link = slab->link;
}

void spile_texts_init(struct texts *texts, uint32_t string_room)
{
	texts->slabs.item_size =
		sizeof(struct text_slab) + words_for(string_room) * sizeof(spile_word);
}

bool spile_texts_take(struct texts *texts, struct spile_key_text *key, uint32_t length)
{
	const uint32_t words =
		(texts->slabs.item_size - sizeof(struct text_slab)) / sizeof(spile_word);
	const uint32_t fitting = words / words_for(length);
	const uint32_t slot_count = fitting >> ignored_bits(fitting) << ignored_bits(fitting);
	struct text_slab **class = class_of(texts, slot_count), *slab = *class;

	if (!slab) {
		slab = pool_take(&texts->slabs);
		if (!slab)
			return false;
		*slab = (struct text_slab){ .slot_count = slot_count };
		link_slab(class, slab);
	}
	key->slab = slab;
	if (slab->returned) {
		key->string = (struct spile_string *)slab->returned;
		slab->returned = slab->returned->next;
	} else {
		key->string = (struct spile_string *)((spile_word *)(slab + 1) +
						      slab->used * (words / slot_count));
	}
	if (++slab->used == slot_count)
		unlink_slab(slab);
	return true;
}

void spile_texts_give(struct texts *texts, const struct spile_key_text *key)
{
	struct text_slab *slab = key->slab;
	struct free_slot *slot = (struct free_slot *)key->string;

	slot->next = slab->returned;
	slab->returned = slot;
	if (slab->used == slab->slot_count)
		link_slab(class_of(texts, slab->slot_count), slab);
	if (!--slab->used) {
		unlink_slab(slab);
		pool_give(&texts->slabs, slab);
	}
}

void spile_texts_reset(struct texts *texts)
{
	if (!pool_taken(&texts->slabs))
		return;
	__builtin_memset(texts->with_room, 0, sizeof(texts->with_room));
	spile_pool_reset(&texts->slabs);
}
