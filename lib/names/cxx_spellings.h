/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one spelling that cxx_name.c gives to each built-in type, constant and standard typedef. */
#pragma once

#include "lib/base/arena.h"

/* The keywords of a built-in type, which may come in any order. */
struct cxx_builtin {
	const char *base; /* such as "char" or "double"; NULL stands for int */
	uint32_t long_count;
	bool is_short, is_signed, is_unsigned;
	bool has_keywords;
};

/* Adds a word to the type. Returns false, and adds nothing, if it is no such keyword. */
bool cxx_builtin_add(struct cxx_builtin *builtin, const char *word);
const char *cxx_builtin_spell(struct arena *arena, const struct cxx_builtin *builtin);

/*
 * If a constant such as 3ul, 'a' or (char)97 is at `*text`, moves past it and returns it in
 * decimal. Otherwise returns NULL.
 */
const char *cxx_take_constant(struct arena *arena, const char **text);

/* What a typedef of the standard library, such as size_t or string, stands for, or NULL. */
const char *cxx_standard_typedef(const char *word);
