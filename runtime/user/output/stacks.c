// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/stacks.h"

enum {
	/* The most that a frame's text takes, apart from its names. */
	LONGEST_FRAME = 200,
};

struct printing {
	struct sink *sink;
	enum spile_frame_style style;
	bool has_begun; /* a name has been printed, so a folded stack's next needs a separator */
};

static void print_name(struct printing *printing, const struct spile_frame_name *name)
{
	struct spile_writer *writer = sink_make_room(
		printing->sink, LONGEST_FRAME + strlen(name->function ?: "") +
					strlen(name->image ?: "") + 2 * strlen(name->source ?: ""));

	if (printing->style == SPILE_STYLE_FOLDED && printing->has_begun)
		spile_write_char(writer, ';');
	printing->has_begun = true;
	spile_write_frame(writer, printing->style, name);
}

/* A folded stack starts from the outermost frame, and every other style from the innermost. */
bool print_stack(struct sink *sink, const struct definitions *definitions,
		 const struct stack_item *item)
{
	const struct spile_stack_item header = item->header;
	const bool is_folded = header.style == SPILE_STYLE_FOLDED;
	struct printing printing = { sink, header.style, false };

	if (is_folded && header.ending != SPILE_STACK_WHOLE)
		print_name(&printing, &(struct spile_frame_name){ .function = "[cut short]" });
	for (uint32_t i = 0; i < header.count; i++) {
		const struct spile_frame frame =
			stack_item_frame(item, is_folded ? header.count - 1 - i : i);
		const struct named_frame *named =
			definitions_frame(definitions, stream_printed_key(frame, header.style));

		if (!named)
			return false;
		for (uint32_t j = 0; j < named->count; j++) {
			struct spile_frame_name name =
				named->names[is_folded ? named->count - 1 - j : j];

			name.address = frame.address;
			print_name(&printing, &name);
		}
	}
	if (!is_folded)
		spile_write_stack_ending(sink_make_room(sink, LONGEST_FRAME), header.ending);
	return true;
}
