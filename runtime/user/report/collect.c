// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/collect.h"

#include "runtime/user/report/live_table.h"
#include "runtime/user/report/top.h"

#include <inttypes.h>
#include <string.h>

struct gathering {
	struct profiles *profiles;
	GPtrArray *locations;
};

static void add_label(struct gathering *gathering, const char *text, enum location_kind kind)
{
	g_ptr_array_add(gathering->locations,
			(void *)profiles_location(gathering->profiles,
						  (struct location){ text, .kind = kind }));
}

static void add_python_frame(struct gathering *gathering, const struct spile_frame_name *name)
{
	const size_t room =
		strlen(name->function) + strlen(name->source) + sizeof(" (:4294967295)");
	g_autofree char *text = g_malloc0(room + 1);
	const struct location location = { text, name->source, name->source, name->line,
					   .kind = LOCATION_PYTHON };

	spile_write_frame(&(struct spile_writer){ text, text + room, false }, SPILE_STYLE_DATA,
			  name);
	g_ptr_array_add(gathering->locations,
			(void *)profiles_location(gathering->profiles, location));
}

/* Frames with no symbol go by their file alone, so that they merge. */
static void add_frame(const struct spile_frame_name *name, bool in_kernel, void *data)
{
	struct gathering *gathering = data;

	if (name->is_python) {
		add_python_frame(gathering, name);
		return;
	}

	const char *file = name->image ? strrchr(name->image, '/') : NULL;
	g_autofree char *unnamed =
		name->function ? NULL : g_strdup_printf("[%s]", file ? file + 1 : "unknown");
	const struct location location = { name->function ?: unnamed, name->image, name->source,
					   name->line,
					   .kind = in_kernel ? LOCATION_KERNEL : LOCATION_PROGRAM };

	g_ptr_array_add(gathering->locations,
			(void *)profiles_location(gathering->profiles, location));
}

/* The second stack goes on from the note, innermost first, as a waker's does in a flame graph. */
static const struct call_path *name_path(struct profiles *profiles,
					 const struct profile_event *event,
					 struct symbolizer *symbolizer)
{
	g_autoptr(GPtrArray) locations = g_ptr_array_new();
	g_autofree char *note = g_strdup_printf("[%s]", event->texts[2]);
	struct gathering gathering = { profiles, locations };

	add_label(&gathering, *event->texts[1] ? event->texts[1] : "[no name]", LOCATION_PROCESS);
	if (symbolizer_visit(symbolizer, event->item.stacks[0], true, add_frame, &gathering) !=
	    SPILE_STACK_WHOLE) {
		add_label(&gathering, "[cut short]", LOCATION_NOTE);
		g_ptr_array_insert(locations, 1,
				   g_ptr_array_steal_index(locations, locations->len - 1));
	}
	if (*event->texts[2])
		add_label(&gathering, note, LOCATION_NOTE);
	symbolizer_visit(symbolizer, event->item.stacks[1], false, add_frame, &gathering);
	return profiles_path(profiles, locations);
}

static const struct call_path *path_of(struct profiles *profiles, const struct profile_event *event,
				       struct symbolizer *symbolizer)
{
	g_autofree char *key = g_strdup_printf(
		"%" PRId64 " %" PRId64 " %zu %s%s", event->item.stacks[0], event->item.stacks[1],
		strlen(event->texts[1]), event->texts[1], event->texts[2]);
	const struct call_path *path = g_hash_table_lookup(profiles->paths_by_ids, key);

	if (!path) {
		path = name_path(profiles, event, symbolizer);
		g_hash_table_insert(profiles->paths_by_ids, arena_strdup(profiles->arena, key),
				    (void *)path);
	}
	return path;
}

static void show_table(GString *out, struct profiles *profiles, struct profile *profile,
		       const struct profile_event *event, const struct sink *sink)
{
	const int64_t *numbers = event->item.numbers;
	const bool is_last = event->item.event == SPILE_PROFILE_TABLE;
	struct terminal_size screen;
	const bool is_live = sink_is_standard_output(sink) && terminal_measure(&screen);

	if (event->item.event == SPILE_PROFILE_TABLE_VIEW) {
		profile->view.order = (uint32_t)numbers[0];
		profile->view.merges_lines = !numbers[1];
	} else if (is_live || is_last) {
		(is_last ? live_table_finish : live_table_advance)(profiles, profile,
								   event->texts[1], numbers[0]);
	}
	if (profile->view.heading && (is_live || is_last))
		write_live_table(out, profiles, profile, is_last ? numbers[1] : INT64_MAX,
				 is_live ? &screen : NULL);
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
	else if (item->event == SPILE_PROFILE_TOP_STACKS)
		write_top_stacks(text, profile, item->numbers[0]);
	else
		show_table(text, profiles, profile, event, sink);
	sink_write(sink, text->str, text->len);
}
