#include "runtime/user/report/collect.h"

#include "runtime/user/report/top.h"

#include <string.h>

struct gathering {
	struct profiles *profiles;
	GPtrArray *places;
};

static void add_label(struct gathering *gathering, const char *text, enum frame_sort sort)
{
	g_ptr_array_add(
		gathering->places,
		(void *)profiles_place(gathering->profiles, (struct place){ text, .sort = sort }));
}

/* Frames with no symbol go by their file alone, so that they merge. */
static void add_frame(const struct spile_frame_name *name, bool in_kernel, void *data)
{
	struct gathering *gathering = data;
	const char *file = name->image ? strrchr(name->image, '/') : NULL;
	g_autofree char *unnamed =
		name->function ? NULL : g_strdup_printf("[%s]", file ? file + 1 : "unknown");
	const struct place place = { name->function ?: unnamed, name->image, name->source,
				     name->line,
				     .sort = in_kernel ? FRAME_OF_KERNEL : FRAME_OF_PROGRAM };

	g_ptr_array_add(gathering->places, (void *)profiles_place(gathering->profiles, place));
}

/* The second stack goes on from the note, innermost first, as a waker's does in a flame graph. */
static const struct call_path *path_of(struct profiles *profiles, const struct profile_event *event,
				       struct symbolizer *symbolizer)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new();
	g_autofree char *note = g_strdup_printf("[%s]", event->texts[2]);
	struct gathering gathering = { profiles, places };

	add_label(&gathering, *event->texts[1] ? event->texts[1] : "[no name]", FRAME_OF_PROCESS);
	if (event->stacks[0].ending != SPILE_STACK_WHOLE)
		add_label(&gathering, "[cut short]", FRAME_OF_NOTE);
	symbolizer_visit(symbolizer, event->frames[0], event->stacks[0].count, true, add_frame,
			 &gathering);
	if (*event->texts[2])
		add_label(&gathering, note, FRAME_OF_NOTE);
	symbolizer_visit(symbolizer, event->frames[1], event->stacks[1].count, false, add_frame,
			 &gathering);
	return profiles_path(profiles, places);
}

void profiles_collect(struct profiles *profiles, const struct profile_event *event,
		      struct symbolizer *symbolizer, struct sink *sink)
{
	const struct spile_profile_item *item = &event->item;
	g_autoptr(GString) text = g_string_new(NULL);

	if (item->event == SPILE_PROFILE_SPAN) {
		profiles_add_span(profiles, (struct span){ event->texts[0],
							   path_of(profiles, event, symbolizer),
							   item->numbers[0], item->numbers[1],
							   item->process, item->thread });
		return;
	}

	struct profile *profile = profiles_find(profiles, event->texts[0]);

	if (item->event == SPILE_PROFILE_UNIT)
		profile->unit = profiles_text(profiles, event->texts[1]);
	else if (item->event == SPILE_PROFILE_WEIGHT)
		profile_add(profiles, profile, path_of(profiles, event, symbolizer),
			    item->numbers[0]);
	else if (item->event == SPILE_PROFILE_TOP_FUNCTIONS)
		write_top_functions(text, profiles, profile, item->numbers[0]);
	else
		write_top_stacks(text, profile, item->numbers[0]);
	sink_write(sink, text->str, text->len);
}
