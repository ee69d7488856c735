// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames named inside a handler, for a script that wants a name as a string. */
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/unwind/images.h"
#include "runtime/kernel/unwind/stack.h"

static u32 work_to_name(struct spile_frame frame)
{
	return spile_frame_kind(frame) == SPILE_FRAME_IN_KERNEL ? WORK_TO_NAME_A_KERNEL_FRAME :
								  WORK_TO_NAME_A_FRAME;
}

static struct spile_frame_name name_frame(struct stack *stack, struct spile_frame frame)
{
	const u32 kind = spile_frame_kind(frame);
	struct spile_frame_name name = { frame.address };

	if (kind == SPILE_FRAME_IN_PYTHON)
		return (struct spile_frame_name){ .function = spile_kept_text(frame.texts.name),
						  .source = spile_kept_text(frame.texts.file),
						  .line = frame.offset,
						  .is_python = true };
	if (kind == SPILE_FRAME_IN_KERNEL) {
		sprint_symbol(stack->symbol, frame.address - spile_frame_lag(frame));
		spile_split_kernel_symbol(stack->symbol, &name);
		name.offset += spile_frame_lag(frame);
	}
	if (kind != SPILE_FRAME_IN_PROCESS)
		spile_image_name_frame(frame, &name);
	return name;
}

void spile_frames_as_text(struct spile_context *c, struct spile_string *result, int64_t filled,
			  int64_t style)
{
	struct stack *stack = stack_of(c);
	struct spile_writer writer = string_open(c, result, 0);

	for (u32 i = 0;
	     i < stack->count && !writer.cut && spile_work(c, work_to_name(stack->frames[i]));
	     i++) {
		const struct spile_frame_name name = name_frame(stack, stack->frames[i]);

		spile_write_frame(&writer, style, &name);
	}
	if (style < SPILE_STYLE_DATA)
		spile_write_stack_ending(&writer, stack->ending);
	string_close(result, &writer);
}

/* Raises an error that names the script's function, if the stack's one frame is in no file. */
static struct image_place require_place(struct spile_context *c, const char *function)
{
	const struct spile_frame frame = stack_of(c)->frames[0];
	struct image_place place = { .build_id = "" };

	if (!spile_image_place_frame(frame, &place))
		spile_fail(c, "%s 0x%llx unknown", function, frame.address);
	return place;
}

int64_t spile_frame_link_address(struct spile_context *c, int64_t filled)
{
	return require_place(c, "umodaddr").link_address;
}

void spile_frame_build_id(struct spile_context *c, struct spile_string *result, int64_t filled)
{
	spile_string_set_text(c, result, require_place(c, "umodbuildid").build_id);
}
