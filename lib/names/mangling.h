/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols of C++ and Rust, as text. */
#pragma once

#include <stdbool.h>

bool is_mangled(const char *symbol);

/*
 * These return a text to be freed. They return NULL for a symbol that is not mangled, and for NULL.
 * A compiler's suffix, such as ".cold", makes no difference.
 */

/* The name with its namespaces and classes, as in "ns::Box<int>::get". */
char *demangle(const char *symbol);
/* The name with its parameters too, as in "ns::Box<int>::get(char const*) const". */
char *demangle_signature(const char *symbol);
/* All that c++filt prints, which includes a template's result type and Rust's hashes. */
char *demangle_verbosely(const char *symbol);

/* Whether the symbol is a constructor's or a destructor's, of which each has several variants. */
bool symbol_has_variants(const char *symbol);
/* Whether it is the variant of a destructor that also frees the object. */
bool symbol_is_deleting_destructor(const char *symbol);
