#include "translator/listing.h"

#include "lib/base/failure.h"
#include "translator/elab/points.h"

#include <string.h>

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct found_site *)a)->listed_name,
		      ((const struct found_site *)b)->listed_name);
}

bool list_points(struct name_resolver *resolver, const struct script_file *script, GString *out,
		 GError **error)
{
	if (script->probes.count != 1)
		return fail(error, "-l needs a probe point, such as 'syscall.*'");

	const found_site_list found =
		expand_points(resolver->scope, &resolver->forms, script->probes.items[0]->points);

	if (!found.count)
		return false;
	qsort(found.items, found.count, sizeof(*found.items), compare_names);
	for (uint32_t i = 0; i < found.count; i++)
		if (!i || compare_names(&found.items[i - 1], &found.items[i]))
			g_string_append_printf(out, "%s\n", found.items[i].listed_name);
	return true;
}
