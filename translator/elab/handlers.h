/* Turns a probe into handlers: its body, inside its aliases' code, after its provider's variables.
 */
#pragma once

#include "translator/elab/points.h"

void add_handlers(struct scope *scope, const struct form_table *forms, const struct probe *probe);
