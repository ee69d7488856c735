/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the rest of Spile is. The build folder is laid out like a prefix, so both work alike. */
#pragma once

/* Both return a path to be freed. */
char *install_program_path(const char *name);
char *install_data_path(const char *relative);
