// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints spile-run's note on missing debuginfo for the files that are named. */
#include "runtime/user/symbolize/packages.h"

int main(int argc, char **argv)
{
	struct arena *arena = arena_create();
	unnamed_list files = { 0 };

	g_set_prgname("package-hints");
	for (int i = 1; i < argc; i++)
		LIST_APPEND(arena, files, ((struct unnamed_file){ argv[i], true }));
	note_missing_debuginfo(files);
	arena_destroy(arena);
	return 0;
}
