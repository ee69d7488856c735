/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Warns of the words on spile's command line that have no effect. None is an error, even under -W,
 * since a command line that a release took must go on working.
 */
#pragma once

#include "translator/driver/compilation.h"

/* Of the options that the chosen action or the last pass has no use for. */
void warn_of_unused_options(const struct options *options);
/* After the last pass that runs here: of what only the script could have had a use for. */
void warn_of_unread_words(const struct compilation *compilation);
