/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What makes each runtime name the code that it compiles. */
#pragma once

/* Returns advice for the runtime whose executable has that name. One runtime has one address. */
const char *jit_flag_advice(const char *program);
