// SPDX-License-Identifier: GPL-2.0-or-later
/* A flame graph as SVG. It holds no script: the HTML page is the one to explore. */
#include "runtime/user/report/flame_graph.h"

#include "runtime/user/report/formats.h"

#include <inttypes.h>

#define CHARACTER_WIDTH 7.3
#define NARROWEST_BOX 0.1

void write_xml_text(FILE *out, const char *text, gssize length)
{
	g_autofree char *markup = g_markup_escape_text(text, length);

	fputs(markup, out);
}

const char *flame_graph_label(const struct call_node *node)
{
	return node->location ? node->location->function : "Everything";
}

static uint32_t depth_drawn(const struct flame_graph *graph, const struct call_node *node)
{
	uint32_t depth = node->depth;

	CALL_NODE_FOR_EACH_CHILD(child, node) {
		const uint32_t below = graph->width(graph->data, &child) < graph->narrowest ?
					       0 :
					       depth_drawn(graph, &child);

		depth = MAX(depth, below);
	}
	return depth;
}

uint32_t flame_graph_height(const struct flame_graph *graph)
{
	return (depth_drawn(graph, graph->root) + 1) * FLAME_ROW_HEIGHT;
}

static void draw(FILE *out, const struct flame_graph *graph, const struct call_node *node, double x,
		 uint32_t y)
{
	const char *name = flame_graph_label(node);
	const double width = graph->width(graph->data, node);
	const glong room = MAX((glong)((width - 6) / CHARACTER_WIDTH), 0);
	const bool fits = g_utf8_strlen(name, -1) <= room;

	fputs("<g><title>", out);
	write_xml_text(out, name, -1);
	graph->describe(graph->data, node, out);
	fprintf(out,
		"</title><rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
		x, y, width, FLAME_ROW_HEIGHT - 1, graph->colour(graph->data, node));
	if (room > 2) {
		fprintf(out, "<text x=\"%.1f\" y=\"%u\">", x + 3, y + FLAME_ROW_HEIGHT - 5);
		write_xml_text(out, name,
			       fits ? -1 : g_utf8_offset_to_pointer(name, room - 1) - name);
		fputs(fits ? "</text>" : "…</text>", out);
	}
	fputs("</g>\n", out);
	CALL_NODE_FOR_EACH_CHILD(child, node) {
		const double child_width = graph->width(graph->data, &child);

		if (child_width >= graph->narrowest)
			draw(out, graph, &child, x,
			     graph->hangs ? y + FLAME_ROW_HEIGHT : y - FLAME_ROW_HEIGHT);
		x += child_width;
	}
}

void flame_graph_draw(FILE *out, const struct flame_graph *graph, uint32_t root_y)
{
	draw(out, graph, graph->root, FLAME_MARGIN, root_y);
}

void flame_picture_begin(FILE *out, uint32_t height, const char *heading)
{
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/><text x=\"%d\" y=\"22\" font-size=\"16\">",
		FLAME_PICTURE_WIDTH, height, FLAME_MARGIN);
	write_xml_text(out, heading, -1);
	fputs("</text>\n", out);
}

/* The hooks of a profile's own graph, whose data is the profile. */

static double width_by_weight(const void *data, const struct call_node *node)
{
	const struct profile *profile = data;

	return node->location ?
		       (double)node->total * (FLAME_GRAPH_WIDTH / (double)MAX(profile->total, 1)) :
		       FLAME_GRAPH_WIDTH;
}

static uint32_t colour_by_kind(const void *data G_GNUC_UNUSED, const struct call_node *node)
{
	static const uint32_t colours[LOCATION_KINDS] = {
		[LOCATION_PROGRAM] = 0xf0a04b, [LOCATION_KERNEL] = 0x7fb2e0,
		[LOCATION_PROCESS] = 0xb4bcc4, [LOCATION_NOTE] = 0xc0a4dc,
		[LOCATION_PYTHON] = 0x8cc87c,
	};
	const uint32_t shade = g_str_hash(flame_graph_label(node)) % 4 * 0x030a0a;

	return colours[node->location ? node->location->kind : LOCATION_PROCESS] + shade;
}

static void describe_weight(const void *data, const struct call_node *node, FILE *out)
{
	fprintf(out, " (%" PRId64 ", %.2f%%)", node->total,
		100 * width_by_weight(data, node) / FLAME_GRAPH_WIDTH);
}

bool write_flame_graph(FILE *out, const struct profiles *profiles, const struct profile *profile,
		       GError **error G_GNUC_UNUSED)
{
	g_auto(call_tree) tree = call_tree_of(profile);
	const struct flame_graph graph = { &tree.root,	   width_by_weight,
					   colour_by_kind, describe_weight,
					   profile,	   .narrowest = NARROWEST_BOX };
	const uint32_t bottom = FLAME_HEADING_HEIGHT + flame_graph_height(&graph);
	g_autofree char *heading =
		g_strdup_printf("%s: %" PRId64 " %s%s", profile->name, profile->total,
				profile->unit, profiles_title_note(profiles));

	fputs(XML_DECLARATION, out);
	flame_picture_begin(out, bottom + FLAME_MARGIN, heading);
	flame_graph_draw(out, &graph, bottom - FLAME_ROW_HEIGHT);
	fputs("</svg>\n", out);
	return true;
}
