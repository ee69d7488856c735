// SPDX-License-Identifier: GPL-2.0-or-later
/* One line for each stack: "process;outer;...;leaf weight". */
#include "runtime/user/report/call_tree.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <string.h>

static void write_name(FILE *out, const char *name)
{
	for (const char *end; (end = strchr(name, ';')); name = end + 1)
		fprintf(out, "%.*s:", (int)(end - name), name);
	fputs(name, out);
}

void write_folded_path(FILE *out, const struct call_path *path)
{
	for (uint32_t i = 0; i < path->locations.count; i++) {
		fputs(i ? ";" : "", out);
		write_name(out, path->locations.items[i]->function);
	}
}

static void write_node(FILE *out, const struct call_node *node)
{
	if (node->self) {
		write_folded_path(out, (*node->first)->path);
		fprintf(out, " %" PRId64 "\n", node->self);
	}
	CALL_NODE_FOR_EACH_CHILD(child, node)
		write_node(out, &child);
}

/* The format has no comments, so a partial report is marked by a stack that weighs nothing. */
bool write_folded(FILE *out, const struct profiles *profiles, const struct profile *profile,
		  GError **error G_GNUC_UNUSED)
{
	g_auto(call_tree) tree = call_tree_of(profile);

	if (profiles->is_partial)
		fprintf(out, "[%s] 0\n", profiles_partial_text(profiles));
	write_node(out, &tree.root);
	return true;
}
