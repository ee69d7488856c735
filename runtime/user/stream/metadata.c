// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/stream/metadata.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"

#include <string.h>

static const char *value_of(const char *entry, const char *key)
{
	return g_str_has_prefix(entry, key) ? entry + strlen(key) : NULL;
}

static void add_string_argument(struct arena *arena, struct item_format *format)
{
	LIST_APPEND(arena, format->bytes_before_strings, format->bytes_after_strings);
	format->bytes_after_strings = 0;
}

static void add_arguments(struct arena *arena, struct item_format *format,
			  struct spile_conversion conversion)
{
	if (conversion.width == SPILE_FORMAT_FROM_ARGUMENT)
		format->bytes_after_strings += sizeof(int64_t);
	if (conversion.precision == SPILE_FORMAT_FROM_ARGUMENT)
		format->bytes_after_strings += sizeof(int64_t);
	if (spile_conversion_formats_bytes(conversion))
		add_string_argument(arena, format);
	else
		format->bytes_after_strings += sizeof(int64_t);
}

static bool add_format(struct arena *arena, struct metadata *metadata, const char *value)
{
	struct item_format format = { .channel = (enum spile_channel)value[0] };

	if (format.channel != SPILE_CHANNEL_OUTPUT && format.channel != SPILE_CHANNEL_WARNING &&
	    format.channel != SPILE_CHANNEL_COMMAND && format.channel != SPILE_CHANNEL_HISTOGRAM &&
	    format.channel != SPILE_CHANNEL_NEXT_FILE)
		return false;
	for (const char *rest = value + 1; *rest;) {
		struct spile_format_piece piece;

		rest = spile_format_next(rest, &piece);
		if (!rest)
			return false;
		LIST_APPEND(arena, format.pieces, piece);
		if (format.channel == SPILE_CHANNEL_OUTPUT && !piece.text)
			add_arguments(arena, &format, piece.conversion);
	}
	if (format.channel != SPILE_CHANNEL_OUTPUT)
		add_string_argument(arena, &format);
	LIST_APPEND(arena, metadata->formats, format);
	return true;
}

static bool add_global(struct arena *arena, struct metadata *metadata, const char *value)
{
	const struct script_global global = { (enum spile_global_kind)value[0], value + 1 };

	LIST_APPEND(arena, metadata->globals, global);
	return global.kind == SPILE_GLOBAL_NUMBER || global.kind == SPILE_GLOBAL_STRING ||
	       global.kind == SPILE_GLOBAL_UNUSED;
}

/* Messages quote these texts as they are, and a capture's metadata can hold anything. */
static void add_printable(struct arena *arena, string_list *list, const char *value)
{
	g_autofree char *printable = text_printable_lines(value);

	LIST_APPEND(arena, *list,
		    strcmp(printable, value) ? arena_strdup(arena, printable) : value);
}

static bool add_entry(struct arena *arena, struct metadata *metadata, const char *entry)
{
	const char *equals = strchr(entry, '=');
	const char *value = equals ? equals + 1 : "";

	if (value_of(entry, SPILE_KEY_FORMAT))
		return add_format(arena, metadata, value);
	if (value_of(entry, SPILE_KEY_GLOBAL))
		return add_global(arena, metadata, value);
	if (value_of(entry, SPILE_KEY_STRING_ROOM))
		return number_parse(value, &metadata->string_room);
	if (value_of(entry, SPILE_KEY_STACK_NEEDS))
		return number_parse(value, &metadata->stack_needs);
	if (value_of(entry, SPILE_KEY_RELEASE))
		metadata->release = value;
	else if (value_of(entry, SPILE_KEY_KERNEL_BUILD))
		metadata->kernel_build = value;
	else if (value_of(entry, SPILE_KEY_TITLE))
		metadata->title = value;
	else if (value_of(entry, SPILE_KEY_START))
		metadata->triggers[SPILE_START] = value;
	else if (value_of(entry, SPILE_KEY_STOP))
		metadata->triggers[SPILE_STOP] = value;
	else if (value_of(entry, SPILE_KEY_FILE))
		LIST_APPEND(arena, metadata->files, value);
	else if (value_of(entry, SPILE_KEY_PROBE))
		add_printable(arena, &metadata->probes, value);
	else if (value_of(entry, SPILE_KEY_SITE))
		add_printable(arena, &metadata->sites, value);
	else if (value_of(entry, SPILE_KEY_ORIGIN))
		add_printable(arena, &metadata->origins, value);
	else if (value_of(entry, SPILE_KEY_WAIT_PLACE))
		add_printable(arena, &metadata->wait_places, value);
	return true;
}

bool metadata_parse(struct arena *arena, GBytes *section, struct metadata *metadata, GError **error)
{
	const size_t size = g_bytes_get_size(section);
	const char *text = arena_strndup(arena, g_bytes_get_data(section, NULL) ?: "", size);
	const char *version = value_of(text, SPILE_KEY_VERSION);
	guint64 number;

	*metadata = (struct metadata){ .release = NULL };
	if (!version)
		return fail(error, "is damaged: its metadata has no version");
	if (!g_ascii_string_to_unsigned(version, 10, 1, SPILE_FORMAT_VERSION, &number, NULL))
		return fail(error,
			    "has format version %.16s, and this spile-run reads up to version %d: "
			    "upgrade Spile, or build the module again",
			    version, SPILE_FORMAT_VERSION);
	metadata->version = (uint32_t)number;
	for (const char *entry = text; entry < text + size; entry += strlen(entry) + 1)
		if (!add_entry(arena, metadata, entry))
			return fail(error, "is damaged: its metadata has an invalid entry");
	return metadata->release || fail(error, "is damaged: its metadata names no kernel");
}
