// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the module and the symbolizer behind the definer. Each answer is worked out from
 * its question, and each question is logged on stderr. */
#include "runtime/user/session/control.h"
#include "runtime/user/symbolize/symbolizer.h"

#include <inttypes.h>
#include <stdio.h>

/* An answer's text need last only until the next question. */
static char function[64];

/* The stack with id N has N frames, at offsets 1 to N of image 0. */
struct spile_frame *control_read_kept_stack(int control G_GNUC_UNUSED, int64_t id, uint32_t *count,
					    enum spile_stack_ending *ending)
{
	fprintf(stderr, "stack %" PRId64 "\n", id);
	*count = id < 0 ? 0 : (uint32_t)id;
	*ending = id < 0 ? SPILE_STACK_TABLE_FULL : SPILE_STACK_WHOLE;

	struct spile_frame *frames = g_new0(struct spile_frame, *count);

	for (uint32_t i = 0; i < *count; i++)
		frames[i] = (struct spile_frame){ .owner = SPILE_FRAME_IN_IMAGE, .offset = i + 1 };
	return frames;
}

bool control_read_kept_text(int control G_GNUC_UNUSED, struct spile_kept_text *text)
{
	fprintf(stderr, "text %u\n", text->number);
	snprintf(text->text, sizeof(text->text), "text_%u", text->number);
	return text->number;
}

bool control_read_kernel_symbol(int control G_GNUC_UNUSED, struct spile_kernel_symbol *symbol)
{
	fprintf(stderr, "kernel %" PRIx64 "\n", symbol->address);
	snprintf(symbol->text, sizeof(symbol->text), "kernel_%" PRIx64, symbol->address);
	return true;
}

void symbolizer_begin_stack(struct symbolizer *symbolizer G_GNUC_UNUSED)
{
}

struct symbolized_frame symbolize_kernel_frame(struct symbolizer *symbolizer G_GNUC_UNUSED,
					       struct spile_frame frame G_GNUC_UNUSED,
					       const char *symbol, bool wants_lines G_GNUC_UNUSED)
{
	g_strlcpy(function, symbol, sizeof(function));
	return (struct symbolized_frame){ .name = { .function = function, .image = "kernel" } };
}

struct symbolized_frame symbolize_image_frame(struct symbolizer *symbolizer G_GNUC_UNUSED,
					      struct spile_frame frame, bool wants_lines)
{
	static struct source_place line;

	fprintf(stderr, "image offset %u%s\n", frame.offset, wants_lines ? " with lines" : "");
	snprintf(function, sizeof(function), "function_%u", frame.offset);
	line = (struct source_place){ function, "app.c", frame.offset };
	return (struct symbolized_frame){ { .function = function, .image = "/bin/app" },
					  "abcd",
					  { &line, wants_lines } };
}

/* The code at an address is new at each question. */
struct symbolized_frame symbolize_jit_frame(struct symbolizer *symbolizer G_GNUC_UNUSED,
					    struct spile_frame frame G_GNUC_UNUSED)
{
	static uint32_t version;

	snprintf(function, sizeof(function), "compiled_%u", ++version);
	return (struct symbolized_frame){ .name = { .function = function, .image = "map" } };
}
