/* The locks on globals. Taking them is in script.h. */
#pragma once

#include "runtime/kernel/script.h"

void spile_release_locks(struct spile_context *c);
