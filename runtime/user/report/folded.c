/* One line for each stack: "process;outer;...;leaf weight". */
#include "runtime/user/report/formats.h"

#include <inttypes.h>

static void write_node(GString *out, GString *line, const struct call_node *node)
{
	const size_t outer_length = line->len;
	int64_t self = node->total;

	if (node->place) {
		g_string_append(line, node->depth > 1 ? ";" : "");
		for (const char *at = node->place->function; *at; at++)
			g_string_append_c(line, *at == ';' ? ':' : *at);
	}
	LIST_FOR_EACH(child, node->children)
		self -= child->total;
	if (self)
		g_string_append_printf(out, "%s %" PRId64 "\n", line->str, self);
	LIST_FOR_EACH(child, node->children)
		write_node(out, line, child);
	g_string_truncate(line, outer_length);
}

bool write_folded(GString *out, const struct profiles *profiles G_GNUC_UNUSED,
		  const struct profile *profile, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GString) line = g_string_new(NULL);
	struct arena *arena = arena_create();

	write_node(out, line, profile_tree(arena, profile));
	arena_destroy(arena);
	return true;
}
