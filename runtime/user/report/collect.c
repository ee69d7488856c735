// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/collect.h"

#include "runtime/user/report/blame.h"
#include "runtime/user/report/grouping.h"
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

/* A function with no symbol goes by its start. Where that is not known, frames go by their file
 * alone, so that they merge. */
static char *label_without_symbol(const struct spile_frame_name *name)
{
	g_autofree char *file = g_path_get_basename(name->image ?: "unknown");

	return name->start ? g_strdup_printf("%s+0x%" PRIx64, file, name->start) :
			     g_strdup_printf("[%s]", file);
}

static void add_name(struct gathering *gathering, const struct spile_frame_name *name,
		     bool in_kernel)
{
	if (name->is_python) {
		add_python_frame(gathering, name);
		return;
	}

	g_autofree char *unnamed = name->function ? NULL : label_without_symbol(name);
	const struct location location = { name->function ?: unnamed, name->image, name->source,
					   name->line,
					   .kind = in_kernel ? LOCATION_KERNEL : LOCATION_PROGRAM };

	g_ptr_array_add(gathering->locations,
			(void *)profiles_location(gathering->profiles, location));
}

static void add_stack(struct gathering *gathering, const struct named_stack *stack,
		      bool is_outermost_first)
{
	const uint32_t count = stack->frames.count;

	for (uint32_t i = 0; i < count; i++) {
		const struct named_frame *frame =
			stack->frames.items[is_outermost_first ? count - 1 - i : i];

		for (uint32_t j = 0; j < frame->count; j++)
			add_name(gathering,
				 &frame->names[is_outermost_first ? frame->count - 1 - j : j],
				 spile_frame_kind(frame->key.frame) == SPILE_FRAME_IN_KERNEL);
	}
}

/*
 * A path is the process, the first stack from its outermost frame, the note, and the second stack
 * from its innermost, as a waker's is in a flame graph. Gives NULL if a stack is not defined.
 */
static const struct call_path *name_path(struct profiles *profiles,
					 const struct definitions *definitions,
					 const struct profile_item *item)
{
	const struct named_stack *first = definitions_stack(definitions, item->header.stacks[0]),
				 *second = definitions_stack(definitions, item->header.stacks[1]);
	const char *process = item->texts[1], *note = item->texts[2];
	g_autoptr(GPtrArray) locations = g_ptr_array_new();
	g_autofree char *note_label = g_strdup_printf("[%s]", note);
	struct gathering gathering = { profiles, locations };

	if (!first || !second)
		return NULL;
	add_label(&gathering, *process ? process : "[no name]", LOCATION_PROCESS);
	add_stack(&gathering, first, true);
	if (first->ending != SPILE_STACK_WHOLE) {
		/* The mark goes where the missing outer frames would be. */
		add_label(&gathering, "[cut short]", LOCATION_NOTE);
		g_ptr_array_insert(locations, 1,
				   g_ptr_array_steal_index(locations, locations->len - 1));
	}
	if (*note)
		add_label(&gathering, note_label, LOCATION_NOTE);
	add_stack(&gathering, second, false);
	return profiles_path(profiles, locations);
}

/* As name_path(), but remembers each path by what it was made from. */
const struct call_path *profiles_path_of(struct profiles *profiles,
					 const struct definitions *definitions,
					 const struct profile_item *item)
{
	g_autofree char *key = g_strdup_printf(
		"%" PRId64 " %" PRId64 " %zu %s%s", item->header.stacks[0], item->header.stacks[1],
		strlen(item->texts[1]), item->texts[1], item->texts[2]);
	const struct call_path *path = g_hash_table_lookup(profiles->paths_by_ids, key);

	if (path)
		return path;
	path = name_path(profiles, definitions, item);
	if (path)
		g_hash_table_insert(profiles->paths_by_ids, arena_strdup(profiles->arena, key),
				    (void *)path);
	return path;
}

/* A terminal shows the table at every update. Any other output gets only the last table. */
static void show_table(GString *out, bool is_standard_output, struct profiles *profiles,
		       struct profile *profile, const struct profile_item *item)
{
	const int64_t *numbers = item->header.numbers;
	const bool is_last = item->header.event == SPILE_PROFILE_TABLE;
	struct terminal_size screen;
	const bool is_live =
		is_standard_output && !profiles->is_replayed && terminal_measure(&screen);

	if (profiles->is_replayed && item->header.event != SPILE_PROFILE_TABLE_VIEW) {
		profile->view.unshown_heading =
			is_last ? NULL : profiles_text(profiles, item->texts[1]);
		profile->view.elapsed += CLAMP(numbers[0], 0, INT64_MAX - profile->view.elapsed);
	}
	if (item->header.event == SPILE_PROFILE_TABLE_VIEW) {
		profile->view.order = (uint32_t)numbers[0];
		profile->view.merges_lines = !numbers[1];
	} else if (is_live || is_last) {
		(is_last ? live_table_finish : live_table_advance)(profiles, profile,
								   item->texts[1], numbers[0]);
	}
	if (profile->view.heading && (is_live || is_last))
		write_live_table(out, profiles, profile, is_last ? numbers[1] : INT64_MAX,
				 is_live ? &screen : NULL);
}

void profiles_finish_tables(struct profiles *profiles, GString *out)
{
	LIST_FOR_EACH(profile, profiles->all) {
		if (!profile->view.unshown_heading)
			continue;
		live_table_finish(profiles, profile, profile->view.unshown_heading,
				  profile->view.elapsed);
		write_live_table(out, profiles, profile, INT64_MAX, NULL);
	}
}

/* A span that names no owner is of the thread that sent it. A weight may have been sent by any. */
static const struct owner *owner_of(struct profiles *profiles, const struct profile_item *item)
{
	const struct spile_profile_item *header = &item->header;

	return profiles_owner(profiles, item->thread_name || header->event != SPILE_PROFILE_WEIGHT ?
						(struct owner){ header->process, header->thread,
								.name = item->thread_name } :
						(struct owner){ 0 });
}

static bool collect_weight(struct profiles *profiles, const struct definitions *definitions,
			   const struct profile_item *item)
{
	const struct spile_profile_item *header = &item->header;
	const struct call_path *path = profiles_path_of(profiles, definitions, item);

	if (path && header->event == SPILE_PROFILE_WEIGHT)
		profile_add(profiles, profiles_find(profiles, item->texts[0]),
			    &(struct weight){ path, owner_of(profiles, item), header->numbers[0],
					      header->numbers[1] && !path_takes_lock(path) });
	else if (path)
		profiles_add_span(
			profiles,
			(struct span){ item->texts[0], path, owner_of(profiles, item),
				       header->numbers[0], header->numbers[1],
				       header->event == SPILE_PROFILE_SPAN    ? SPAN_WHOLE :
				       header->event == SPILE_PROFILE_OUTLINE ? SPAN_OUTLINE :
										SPAN_PART });
	return path;
}

bool profiles_collect(struct profiles *profiles, const struct definitions *definitions,
		      const struct profile_item *item, GString *out, bool is_standard_output)
{
	const enum spile_profile_event event = item->header.event;
	const int64_t first = item->header.numbers[0];

	if (event == SPILE_PROFILE_WEIGHT || event == SPILE_PROFILE_SPAN ||
	    event == SPILE_PROFILE_OUTLINE || event == SPILE_PROFILE_SPAN_PART)
		return collect_weight(profiles, definitions, item);
	if (event == SPILE_PROFILE_GROUPING && (uint64_t)first >= SPILE_GROUPINGS)
		return false;

	struct profile *profile = profiles_find(profiles, item->texts[0]);

	if (event == SPILE_PROFILE_UNIT)
		profile->unit = profiles_text(profiles, item->texts[1]);
	else if (event == SPILE_PROFILE_GROUPING)
		profile->grouping = (enum spile_grouping)first;
	else if (event == SPILE_PROFILE_TOP_FUNCTIONS)
		write_top_functions(out, profiles, profile_grouped(profiles, profile), first);
	else if (event == SPILE_PROFILE_TOP_STACKS)
		write_top_stacks(out, profile_grouped(profiles, profile), first);
	else
		show_table(out, is_standard_output, profiles, profile, item);
	return true;
}
