/* SPDX-License-Identifier: GPL-2.0-or-later */
/* printf and its family, which are part of the language rather than of the tapset. */
#pragma once

#include "translator/syntax/tree.h"

/* The last entry has no name. */
extern const struct print_style print_styles[];

/* Returns NULL if `name` is not a printing function. */
const struct print_style *print_style_find(const char *name);
