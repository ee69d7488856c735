/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of Go's functions, such as net/http.(*Server).Serve and main.Map[go.shape.int].
 *
 * A name is an import path, perhaps a receiver, and the function's own name. The receiver's * and
 * the brackets of type arguments look like wildcards, and are not.
 */
#pragma once

#include <stdbool.h>

/*
 * Whether the pattern means the function. It may leave out type arguments and the suffix ".abi0".
 * With `is_lenient` it may also leave out the start of the import path, and be wrong about whether
 * the receiver is a pointer.
 */
bool go_name_matches(const char *pattern, const char *name, bool is_lenient);
/* Whether a pattern has wildcards, other than what Go's own names hold. */
bool go_name_has_wildcards(const char *pattern);

/*
 * What a function's name has in common with those of the wrappers that call it, to be freed. It
 * has no type arguments, no ABI suffix and no mark of a pointer receiver.
 */
char *go_name_stem(const char *name);
