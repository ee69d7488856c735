// SPDX-License-Identifier: GPL-2.0-or-later
/* A flame graph as SVG. It holds no script: the HTML page is the one to explore. */
#include "runtime/user/report/call_tree.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>

enum {
	WIDTH = 1200,
	MARGIN = 10,
	HEADING_HEIGHT = 34,
	ROW_HEIGHT = 17,
};

#define CHARACTER_WIDTH 7.3
#define NARROWEST_BOX 0.1

struct drawing {
	FILE *out;
	const struct profile *profile;
	double scale;
	uint32_t depth;
};

static void write_xml_text(FILE *out, const char *text, gssize length)
{
	g_autofree char *markup = g_markup_escape_text(text, length);

	fputs(markup, out);
}

static uint32_t depth_drawn(const struct drawing *drawing, const struct call_node *node)
{
	uint32_t depth = node->depth;

	CALL_NODE_FOR_EACH_CHILD(child, node) {
		const uint32_t below = (double)child.total * drawing->scale < NARROWEST_BOX ?
					       0 :
					       depth_drawn(drawing, &child);

		depth = MAX(depth, below);
	}
	return depth;
}

static void draw(const struct drawing *drawing, const struct call_node *node, double x)
{
	static const uint32_t colours[LOCATION_KINDS] = {
		[LOCATION_PROGRAM] = 0xf0a04b, [LOCATION_KERNEL] = 0x7fb2e0,
		[LOCATION_PROCESS] = 0xb4bcc4, [LOCATION_NOTE] = 0xc0a4dc,
		[LOCATION_PYTHON] = 0x8cc87c,
	};
	const char *name = node->location ? node->location->function : "Everything";
	const double width =
		node->location ? (double)node->total * drawing->scale : WIDTH - 2 * MARGIN;
	const uint32_t y = HEADING_HEIGHT + (drawing->depth - node->depth) * ROW_HEIGHT,
		       shade = g_str_hash(name) % 4 * 0x030a0a;
	const glong room = MAX((glong)((width - 6) / CHARACTER_WIDTH), 0);
	const bool fits = g_utf8_strlen(name, -1) <= room;
	FILE *out = drawing->out;

	fputs("<g><title>", out);
	write_xml_text(out, name, -1);
	fprintf(out,
		" (%" PRId64
		", %.2f%%)</title><rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
		node->total, 100 * width / (WIDTH - 2 * MARGIN), x, y, width, ROW_HEIGHT - 1,
		colours[node->location ? node->location->kind : LOCATION_PROCESS] + shade);
	if (room > 2) {
		fprintf(out, "<text x=\"%.1f\" y=\"%u\">", x + 3, y + ROW_HEIGHT - 5);
		write_xml_text(out, name,
			       fits ? -1 : g_utf8_offset_to_pointer(name, room - 1) - name);
		fputs(fits ? "</text>" : "…</text>", out);
	}
	fputs("</g>\n", out);
	CALL_NODE_FOR_EACH_CHILD(child, node) {
		if ((double)child.total * drawing->scale >= NARROWEST_BOX)
			draw(drawing, &child, x);
		x += (double)child.total * drawing->scale;
	}
}

bool write_flame_graph(FILE *out, const struct profiles *profiles, const struct profile *profile,
		       GError **error G_GNUC_UNUSED)
{
	g_auto(call_tree) tree = call_tree_of(profile);
	const struct call_node *root = &tree.root;
	struct drawing drawing = { out, profile,
				   .scale = (WIDTH - 2 * MARGIN) / (double)MAX(profile->total, 1) };
	g_autofree char *heading =
		g_strdup_printf("%s: %" PRId64 " %s%s", profile->name, profile->total,
				profile->unit, profiles->is_partial ? PARTIAL_NOTE : "");

	drawing.depth = depth_drawn(&drawing, root);
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/><text x=\"%d\" y=\"22\" font-size=\"16\">",
		WIDTH, HEADING_HEIGHT + (drawing.depth + 1) * ROW_HEIGHT + MARGIN, MARGIN);
	write_xml_text(out, heading, -1);
	fputs("</text>\n", out);
	draw(&drawing, root, MARGIN);
	fputs("</svg>\n", out);
	return true;
}
