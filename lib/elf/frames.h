/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Former names, until runtime/user/symbolize/ uses the headers below. */
#pragma once

#include "lib/dwarf/source.h"
#include "lib/elf/functions.h"
#include "lib/kernel/release.h"
#include "lib/unwind/unwind_table.h"

#define binary_describe unwind_table_build
