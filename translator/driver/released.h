/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that Spile's first release had, which tapset/released-names.txt lists.
 *
 * A script that was written for a release must mean the same in each later one, though Spile may
 * by then have given a meaning to one of the script's own names. So wherever a name of a script,
 * or of a library given with -I, meets one of Spile's, the passes ask whether Spile's is in the
 * list. If it is, the two combine as they do in SystemTap. If it is not, Spile's gives way:
 *
 *   macro     The script may define it, and the script's code then uses the script's.
 *   function  The script's replaces the one with as many parameters, and `next` does not reach it.
 *   global    The script's global hides it, and so does a local that the script assigns.
 *   probe     A point that reaches one of the script's aliases reaches no newer name beside it.
 *   variable  If the script assigns a variable that an old probe point did not set then, the
 *             script's variable and the point's are two.
 *
 * Spile's own code goes on seeing Spile's definition. The file is read only when two names meet.
 */
#pragma once

#include "translator/driver/compilation.h"

bool macro_is_released(struct compilation *compilation, const char *name);
bool function_is_released(struct compilation *compilation, const struct function *function);
bool global_is_released(struct compilation *compilation, const char *name);
/* `name` is an alias's name or a provider's form. Its arguments do not count. */
bool point_is_released(struct compilation *compilation, const struct probe_point *name);
/* Returns the variables that the point set in the release, or NULL if the release lacked it. */
const string_list *released_variables(struct compilation *compilation,
				      const struct probe_point *name);
