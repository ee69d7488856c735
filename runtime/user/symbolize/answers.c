// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/answers.h"

#include "lib/base/failure.h"
#include "lib/elf/extents.h"
#include "lib/elf/functions.h"
#include "lib/elf/overloads.h"
#include "runtime/user/sandbox/channel.h"

#include <errno.h>
#include <string.h>

int helper_channel;

void answer_with_text(uint32_t kind, const char *text)
{
	channel_send(helper_channel, kind, text, strnlen(text, LONGEST_NAME), NO_DESCRIPTORS);
}

void answer_with_value(enum answer_kind kind, GVariant *floating)
{
	g_autoptr(GVariant) value = g_variant_ref_sink(floating);

	channel_send(helper_channel, kind, g_variant_get_data(value), g_variant_get_size(value),
		     NO_DESCRIPTORS);
}

char *shortened_name(const char *name)
{
	return g_strndup(name ?: "", strnlen(name ?: "", LONGEST_NAME));
}

static int open_debug_file(const char *path)
{
	const int descriptor = confinement_open(path, 0);

	if (descriptor < 0 && errno == ENXIO) {
		g_autofree char *text = g_strdup_printf("%s: it is not a regular file", path);

		answer_with_text(NOTICE_OF_DEBUG_FILE, text);
	}
	return descriptor;
}

static int ask_for_debug_file(const char *build_id, const char *path)
{
	struct descriptors given;

	answer_with_value(WANTS_DEBUG_FILE, g_variant_new("(^ay^ay)", build_id, path ?: ""));
	return channel_receive(helper_channel, NULL, 0, &given) ? given.each[0] : -1;
}

const struct debug_file_access confined_access = { open_debug_file, confinement_path_of,
						   ask_for_debug_file };

struct binary *open_binary(const char *path, int descriptor, GError **error)
{
	struct binary_set *set = binary_set_create(arena_create());
	struct binary *binary = binary_set_add_open(set, path, descriptor, &confined_access);

	return binary_open(binary, error) ? binary : NULL;
}

/* libelf passes over a section that it has no memory to unpack, as if it were not there. */
bool check_unpacked(struct binary *binary, GError **error)
{
	errno = 0;
	return binary_has_dwarf(binary) || errno != ENOMEM ||
	       fail(error, "its debuginfo is too large to unpack");
}

GVariant *unnamed_answer(uint64_t offset)
{
	return g_variant_new("(^ayttttb)", "", offset, UINT64_C(0), UINT64_C(0), UINT64_C(0),
			     false);
}

GVariant *function_answer(struct binary *binary, uint64_t address, uint32_t lag)
{
	const struct symbol *function = binary_function_at(binary, address - lag);
	g_autofree char *name =
		shortened_name(function ? distinct_name_of_symbol(binary, function->name) : NULL);

	return g_variant_new("(^ayttttb)", name, address - (function ? function->address : 0),
			     function ? function->size : 0,
			     function ? 0 : binary_fde_start(binary, address - lag), address,
			     !function && !binary_has_dwarf(binary));
}

/* Of very many inlined calls, the outermost are kept. */
GVariant *sources_answer(source_list sources)
{
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE(SOURCES_TYPE));
	for (uint32_t i = sources.count - MIN(sources.count, MOST_SOURCES); i < sources.count;
	     i++) {
		g_autofree char *function = shortened_name(sources.items[i].function);
		g_autofree char *file = shortened_name(sources.items[i].file);

		g_variant_builder_add(&builder, "(^ay^ayu)", function, file, sources.items[i].line);
	}
	return g_variant_builder_end(&builder);
}
