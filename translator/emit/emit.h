/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pass 3: the program as C that needs no kernel header. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

struct generated {
	GString *code;
	bool has_embedded; /* and so needs the headers after all */
};

struct generated emit_module(struct compilation *compilation, const struct program *program);
