// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/status.h"

#include "lib/base/files.h"

#include <string.h>

enum {
	EFFECTIVE_ID_COLUMN = 1,
	FILE_SYSTEM_ID_COLUMN = 3,
	LONGEST_ANCESTRY = 1000,
};

/* Returns what follows the key, or "". */
static const char *value_of(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) + strspn(line + strlen(key), " \t") : "";
}

/* Returns how many numbers follow the key on its line, up to `room`. */
static uint32_t read_numbers(const char *text, const char *key, uint32_t *numbers, uint32_t room)
{
	const char *at = value_of(text, key);
	uint32_t count = 0;

	for (char *end; count < room && g_ascii_isdigit(at[strspn(at, " \t")]); at = end)
		numbers[count++] = (uint32_t)g_ascii_strtoull(at, &end, 10);
	return count;
}

bool process_status_read(int32_t pid, struct process_status *status)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
	g_autofree char *text = file_read_trimmed(path);
	uint32_t uids[FILE_SYSTEM_ID_COLUMN + 1], gids[G_N_ELEMENTS(uids)], ids[SPILE_MOST_GROUPS];

	if (!text || read_numbers(text, "\nUid:", uids, G_N_ELEMENTS(uids)) < G_N_ELEMENTS(uids) ||
	    read_numbers(text, "\nGid:", gids, G_N_ELEMENTS(gids)) < G_N_ELEMENTS(gids))
		return false;

	const uint32_t depth = read_numbers(text, "\nNSpid:", ids, G_N_ELEMENTS(ids));

	*status = (struct process_status){
		.parent = (int32_t)g_ascii_strtoll(value_of(text, "\nPPid:"), NULL, 10),
		.id_in_namespace = depth ? (int32_t)ids[depth - 1] : pid,
		.effective_uid = uids[EFFECTIVE_ID_COLUMN],
		.effective_gid = gids[EFFECTIVE_ID_COLUMN],
		.credentials = { uids[FILE_SYSTEM_ID_COLUMN], uids[FILE_SYSTEM_ID_COLUMN],
				 .gid = gids[FILE_SYSTEM_ID_COLUMN] },
		.caught_signals = g_ascii_strtoull(value_of(text, "\nSigCgt:"), NULL, 16),
		.is_stopped = g_ascii_toupper(*value_of(text, "\nState:")) == 'T',
	};
	status->credentials.group_count =
		read_numbers(text, "\nGroups:", status->credentials.groups, SPILE_MOST_GROUPS);
	return true;
}

bool process_descends_from(int32_t pid, int32_t ancestor)
{
	struct process_status status;

	for (uint32_t steps = 0; steps < LONGEST_ANCESTRY && process_status_read(pid, &status);
	     steps++, pid = status.parent)
		if (pid == ancestor)
			return true;
	return false;
}
