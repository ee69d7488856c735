/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pass 3: turns the elaborated program into one file of C. emitter.h describes that C. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

struct generated {
	GString *code;
	bool has_embedded; /* it has embedded C, and so needs the kernel's headers */
};

/* The caller frees the code, and must not use it if an error has been reported. */
struct generated emit_module(struct compilation *compilation, const struct program *program);
