// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/module_image.h"

#include "lib/base/failure.h"
#include "lib/elf/elf_image.h"

#include <stdint.h>
#include <string.h>

/* Returns the value of "name=" within the image. `room` counts it and the NULs after it. */
static const char *find_recorded_name(GBytes *image, size_t *room)
{
	static const char key[] = "name=";
	g_autoptr(GBytes) section = elf_image_section(image, ".modinfo");
	size_t size = 0;
	const char *entry = section ? g_bytes_get_data(section, &size) : NULL;

	if (!size || entry[size - 1])
		return NULL;
	for (const char *end = entry + size; entry < end; entry += strlen(entry) + 1) {
		if (!g_str_has_prefix(entry, key))
			continue;

		const char *name = entry + strlen(key);

		for (*room = strlen(name); name + *room < end && !name[*room];)
			++*room;
		return name;
	}
	return NULL;
}

char *module_image_name(GBytes *image)
{
	size_t room;

	return g_strdup(find_recorded_name(image, &room));
}

bool module_image_is_signed(GBytes *image)
{
	static const char mark[] = "~Module signature appended~\n";
	size_t size;
	const char *data = g_bytes_get_data(image, &size);

	return size > strlen(mark) && !memcmp(data + size - strlen(mark), mark, strlen(mark));
}

GBytes *module_image_rename(GBytes *image, const char *name, GError **error)
{
	g_autoptr(GBytes) this_module = elf_image_section(image, ".gnu.linkonce.this_module");
	size_t size, room = 0;
	const char *data = g_bytes_get_data(image, &size);
	const char *recorded = find_recorded_name(image, &room);
	const char *field = NULL;

	if (recorded && this_module)
		field = memmem(g_bytes_get_data(this_module, NULL), g_bytes_get_size(this_module),
			       recorded, strlen(recorded) + 1);
	if (!field || (size_t)(data + size - field) <= MODULE_NAME_LONGEST ||
	    strlen(name) > MODULE_NAME_LONGEST || strlen(name) >= room) {
		fail(error, "cannot rename the module to '%s'", name);
		return NULL;
	}

	char *copy = g_memdup2(data, size);

	strncpy(copy + (recorded - data), name, room);
	strncpy(copy + (field - data), name, MODULE_NAME_LONGEST + 1);
	return g_bytes_new_take(copy, size);
}
