// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/text.h"

#include "runtime/common/writer.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

size_t text_inert_size(const char *text, size_t room)
{
	const gunichar character = g_utf8_get_char_validated(text, (gssize)room);

	return g_unichar_validate(character) && spile_character_is_inert(character) ?
		       (size_t)(g_utf8_next_char(text) - text) :
		       0;
}

static char *escape_all_but(const char *text, const char *kept_controls)
{
	const char *const end = text + strlen(text);
	GString *out = g_string_sized_new((size_t)(end - text));

	while (text < end) {
		const size_t size = text_inert_size(text, (size_t)(end - text)) ?:
					    strchr(kept_controls, *text) != NULL;

		if (size) {
			g_string_append_len(out, text, (gssize)size);
			text += size;
		} else {
			char escape[SPILE_LONGEST_ESCAPE];
			struct spile_writer writer = { escape, escape + sizeof(escape), false };

			spile_write_escaped(&writer, (uint8_t)*text++);
			g_string_append_len(out, escape, writer.at - escape);
		}
	}
	return g_string_free(out, FALSE);
}

char *text_printable(const char *text)
{
	return escape_all_but(text, "");
}

char *text_printable_lines(const char *text)
{
	return escape_all_but(text, "\n\t");
}

char *text_as_process_name(const char *name)
{
	enum {
		LONGEST_PROCESS_NAME = 15
	};
	g_autofree char *kept = g_strndup(name, LONGEST_PROCESS_NAME);

	return kept ? text_printable(kept) : NULL;
}

unsigned int text_hash(const void *text)
{
	return (unsigned int)XXH3_64bits(text, strlen(text));
}
