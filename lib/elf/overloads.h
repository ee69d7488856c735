/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that stacks and reports give to C++ functions. Parameters make a name long, so it has
 * them only if the binary has another function of that name. The binary must be open.
 */
#pragma once

#include "lib/elf/binary.h"

/* The name of a symbol's function. A symbol that is not mangled is its own name. */
const char *distinct_name_of_symbol(struct binary *binary, const char *symbol);
/*
 * The name of any function, given without and with its parameters. Of overloads that were always
 * inlined, the first that is asked for has no parameters, since no other is known yet.
 */
const char *distinct_name(struct binary *binary, const char *name, const char *signature);
