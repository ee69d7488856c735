/* -l. */
#pragma once

#include "translator/elab/names.h"

/* Lists, sorted, what the points of the script's probes match. */
bool list_points(struct name_resolver *resolver, const struct script_file *script, GString *out,
		 GError **error);
