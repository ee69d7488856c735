/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the typed details that a provider hands over as C. */
#pragma once

#include "translator/providers/details.h"

/* Appends a designated initializer. Members that are zero are left out. */
void emit_details(struct details details, GString *out);
/* Appends the address of a constant compound literal that holds the details. */
void emit_details_pointer(struct details details, GString *out);
