// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/container_names.h"

static bool strip_prefix(struct spile_text_part *text, const char *prefix)
{
	uint32_t length = 0;

	for (; prefix[length]; length++)
		if (length == text->length || text->start[length] != prefix[length])
			return false;
	text->start += length;
	text->length -= length;
	return true;
}

static bool strip_suffix(struct spile_text_part *text, const char *suffix)
{
	for (uint32_t kept = text->length; kept--;) {
		struct spile_text_part end = { text->start + kept, text->length - kept };

		if (strip_prefix(&end, suffix) && !end.length) {
			text->length = kept;
			return true;
		}
	}
	return false;
}

static bool is_hex_digit(char byte)
{
	return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f');
}

/*
 * Docker, Podman, containerd and CRI-O write "ID", "RUNTIME-ID.scope" or "SLICE:RUNTIME:ID". Podman
 * and CRI-O also have "RUNTIME-conmon-ID.scope", for a monitor that is outside the container.
 */
static struct spile_text_part find_long_id(struct spile_text_part name)
{
	const struct spile_text_part none = { NULL, 0 };
	uint32_t digits = 0;

	strip_suffix(&name, ".scope");
	while (digits < name.length && is_hex_digit(name.start[name.length - digits - 1]))
		digits++;
	name.length -= digits;
	if (digits != SPILE_CONTAINER_ID_DIGITS || strip_suffix(&name, "-conmon-") ||
	    (name.length && name.start[name.length - 1] != '-' &&
	     name.start[name.length - 1] != ':'))
		return none;
	return (struct spile_text_part){ name.start + name.length, digits };
}

/* The containers of LXC and systemd-nspawn have only names, which serve as their ids. */
struct spile_text_part spile_container_named_by(const char *name, uint32_t length)
{
	const struct spile_text_part whole = { name, length };
	struct spile_text_part rest = whole;

	if (strip_prefix(&rest, "lxc.payload.") ||
	    (strip_prefix(&rest, "systemd-nspawn@") && strip_suffix(&rest, ".service")))
		return rest;
	return find_long_id(whole);
}
