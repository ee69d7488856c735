/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the rest of Spile is. The build folder is laid out like a prefix, so both work alike. */
#pragma once

/* The path of one of Spile's programs, and of a file in its data folder. Both are to be freed. */
char *install_program_path(const char *name);
char *install_data_path(const char *relative);
