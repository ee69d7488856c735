/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The drawing of flame graphs as SVG, which a profile's graph and a comparison's share. */
#pragma once

#include "runtime/user/report/call_tree.h"

#include <stdio.h>

/* In pixels. */
enum {
	FLAME_PICTURE_WIDTH = 1200,
	FLAME_MARGIN = 10,
	FLAME_GRAPH_WIDTH = FLAME_PICTURE_WIDTH - 2 * FLAME_MARGIN,
	FLAME_HEADING_HEIGHT = 34,
	FLAME_ROW_HEIGHT = 17,
};

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

/* A call tree, and what its boxes look like. Each hook is given `data`. */
struct flame_graph {
	const struct call_node *root;
	double (*width)(const void *data, const struct call_node *node); /* in pixels */
	uint32_t (*colour)(const void *data, const struct call_node *node); /* as 0xRRGGBB */
	/* Writes what follows the function's name in a tooltip, as markup. */
	void (*describe)(const void *data, const struct call_node *node, FILE *out);
	const void *data;
	double narrowest; /* in pixels: a narrower box is left out */
	bool hangs; /* the root is at the top */
};

/* The name in a node's box. */
const char *flame_graph_label(const struct call_node *node);
uint32_t flame_graph_height(const struct flame_graph *graph);
void flame_graph_draw(FILE *out, const struct flame_graph *graph, uint32_t root_y);

/* Opens the svg element, and writes the heading. The caller closes the element. */
void flame_picture_begin(FILE *out, uint32_t height, const char *heading);

/* Writes text for XML or HTML. A length of -1 is up to the NUL. */
void write_xml_text(FILE *out, const char *text, gssize length);
