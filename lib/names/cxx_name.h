/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of C++ and Rust functions, as trees.
 *
 * One function has many spellings. The demangler writes `ns::Box<long>::get(char const*) const`,
 * gcc's DWARF has `Box<long int>`, gdb adds a result type, and a person leaves half of it out. So
 * names are never compared as text. What a script asks for and what a binary offers go through the
 * one parser here, which makes the same tree of all spellings, and cxx_match.h compares the trees.
 *
 * The parser knows no declarations and never fails. Text that it does not understand makes a tree
 * that matches only the same text.
 */
#pragma once

#include "lib/base/arena.h"

/* The words of the parts that have no identifier. */
#define CXX_ANONYMOUS "{anonymous}" /* a namespace with no name */
#define CXX_LAMBDA "{lambda}" /* the class of a lambda */
#define CXX_CONVERSION "operator T" /* the one argument is the type that it converts to */
#define RUST_CLOSURE "{closure}"
#define RUST_IMPL "{impl}" /* as <Type as Trait>. The arguments are the type and the trait */

enum cxx_qualifier {
	CXX_CONST = 1 << 0,
	CXX_VOLATILE = 1 << 1,
	CXX_LVALUE = 1 << 2, /* a member function's & */
	CXX_RVALUE = 1 << 3, /* and its && */
};

/* Template arguments or parameters. An empty list that is given differs from none. */
struct cxx_types {
	struct cxx_type *items;
	uint32_t count;
	bool is_given;
};

/* What stands between two "::". */
struct cxx_part {
	const char *word; /* such as "Box", "~Box" or "operator*" */
	const char *number; /* which lambda or closure of its function it is, or NULL */
	const char *abi_tags; /* such as "[abi:cxx11]", or NULL */
	struct cxx_types arguments, parameters;
	uint32_t qualifiers; /* those after the parameters, as enum cxx_qualifier */
	bool is_operator; /* so the word's * and [ are not wildcards */
	bool is_inline; /* it is a namespace that a program can leave out */
};

struct cxx_name {
	LIST(struct cxx_part) parts; /* from the outermost scope in. A function has at least one */
	const char *role; /* such as "virtual thunk to ", or NULL for the function itself */
	bool is_rooted; /* it starts with "::" */
	bool has_hash; /* a Rust symbol's hash follows, which is not among the parts */
};

/* A type, or a value that is a template's argument. */
struct cxx_type {
	struct cxx_name name; /* a built-in type or a number is one word */
	uint32_t qualifiers; /* those of the named type */
	/* What is derived from that type, such as "*const&". Each list of parameters is "()". */
	const char *declarator;
	struct cxx_types parameters; /* those of all the lists in the declarator */
};

/* Parses a function's name, with or without its result type and its parameters. */
struct cxx_name cxx_name_parse(struct arena *arena, const char *text);

/* The part that names the function itself. */
const struct cxx_part *cxx_name_last(const struct cxx_name *name);
bool cxx_part_has_wildcards(const struct cxx_part *part);
bool cxx_name_has_wildcards(const struct cxx_name *name);
