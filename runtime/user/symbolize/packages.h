/* Tells the user which debug packages would name the frames that went unnamed. */
#pragma once

#include "lib/base/arena.h"

void note_missing_debuginfo(string_list paths);
