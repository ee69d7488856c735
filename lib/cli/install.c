// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/install.h"

#include <glib.h>
#include <stdbool.h>

static char *program_folder(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);

	return self ? g_path_get_dirname(self) : g_strdup(SPILE_BINDIR);
}

char *install_program_path(const char *name)
{
	g_autofree char *folder = program_folder();

	return g_build_filename(folder, name, NULL);
}

char *install_data_path(const char *relative)
{
	g_autofree char *folder = program_folder();
	g_autofree char *beside = g_canonicalize_filename("../share/spile", folder);
	const bool relocated = g_file_test(beside, G_FILE_TEST_IS_DIR);

	return g_build_filename(relocated ? beside : SPILE_DATADIR, relative, NULL);
}
