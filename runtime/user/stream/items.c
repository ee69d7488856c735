// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/stream/items.h"

bool item_take_stack(struct body_cursor *body, struct stack_item *item)
{
	if (!body_take(body, &item->header, sizeof(item->header)))
		return false;
	item->frames = body_take_bytes(body, item->header.count * sizeof(struct spile_frame));
	return item->frames && item->header.style <= SPILE_STYLE_FOLDED &&
	       item->header.ending < SPILE_STACK_ENDINGS;
}

bool item_take_profile(struct body_cursor *body, struct profile_item *item)
{
	if (!body_take(body, &item->header, sizeof(item->header)))
		return false;
	for (uint32_t i = 0; i < SPILE_PROFILE_TEXTS; i++) {
		item->texts[i] = body_take_bytes(body, item->header.text_sizes[i]);
		if (!item->texts[i] || !memchr(item->texts[i], '\0', item->header.text_sizes[i]))
			return false;
	}

	const size_t process_size = strlen(item->texts[1]) + 1;
	const size_t thread_size = item->header.text_sizes[1] - process_size;

	item->thread_name = thread_size ? item->texts[1] + process_size : NULL;
	return item->header.event < SPILE_PROFILE_EVENTS &&
	       (!thread_size || memchr(item->thread_name, '\0', thread_size));
}

bool item_take_words(struct body_cursor *body, struct words_item *item)
{
	if (!body_take(body, &item->header, sizeof(item->header)))
		return false;
	item->words = body_take_bytes(body, item->header.size);
	return item->words;
}

bool item_skip_printed(struct body_cursor *body, uint32_t format, const struct metadata *metadata)
{
	if (format == SPILE_STACK_FORMAT)
		return item_take_stack(body, &(struct stack_item){ 0 });
	if (format == SPILE_WORDS_FORMAT)
		return item_take_words(body, &(struct words_item){ 0 });
	if (format >= metadata->formats.count)
		return false;
	item_skip_arguments(body, &metadata->formats.items[format]);
	return !body->overran;
}
