// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A differential flame graph. A box's width can be that of only one run, so code that has gone has
 * no box in the graph of the run after. Both runs are therefore drawn, to one scale and with the
 * same colours. The one before stands on its root and the one after hangs below, so that the wide
 * boxes of both are close together.
 */
#include "runtime/user/diff/changes.h"
#include "runtime/user/diff/formats.h"
#include "runtime/user/report/flame_graph.h"

#include <inttypes.h>

#define COLOUR_OF_LESS 0x5b9bf0U
#define COLOUR_OF_SAME 0xe6e6e6U
#define COLOUR_OF_MORE 0xf4604fU

/* In pixels. */
enum {
	LEGEND_HEIGHT = 24,
	SWATCH_WIDTH = 110,
	CAPTION_HEIGHT = 22,
	/* Lone samples differ by chance, and would make tall spikes of the strongest colours. */
	NARROWEST_BOX = 3,
};

/* The data of one run's graph. */
struct drawing {
	const struct diff_section *section;
	const call_tree *tree;
	const struct diff_weights *sums; /* at each index, of the sorted samples before it */
	enum diff_side side;
	double pixels_per_weight; /* as recorded */
};

static struct diff_weights weights_of(const struct drawing *drawing, const struct call_node *node)
{
	const struct diff_weights *first = &drawing->sums[node->first - drawing->tree->sorted],
				  *end = &drawing->sums[node->end - drawing->tree->sorted];

	return (struct diff_weights){ { end->of[DIFF_BEFORE] - first->of[DIFF_BEFORE],
					end->of[DIFF_AFTER] - first->of[DIFF_AFTER] } };
}

static double width_in_run(const void *data, const struct call_node *node)
{
	const struct drawing *drawing = data;

	return (double)weights_of(drawing, node).of[drawing->side] * drawing->pixels_per_weight;
}

/* The strength is the change over the larger weight, so twice and a half are equally strong. */
static uint32_t colour_of(double before, double after)
{
	const uint32_t full = after > before ? COLOUR_OF_MORE : COLOUR_OF_LESS;
	const double strength = after == before ? 0 : ABS(after - before) / MAX(before, after);
	uint32_t colour = 0;

	for (uint32_t shift = 0; shift < 24; shift += 8)
		colour |= (uint32_t)((COLOUR_OF_SAME >> shift & 0xff) * (1 - strength) +
				     (full >> shift & 0xff) * strength + 0.5)
			  << shift;
	return colour;
}

static uint32_t colour_by_change(const void *data, const struct call_node *node)
{
	const struct drawing *drawing = data;
	const struct diff_weights weights = weights_of(drawing, node);

	return colour_of((double)weights.of[DIFF_BEFORE] * drawing->section->scale,
			 (double)weights.of[DIFF_AFTER]);
}

static void describe_change(const void *data, const struct call_node *node, FILE *out)
{
	const struct drawing *drawing = data;
	const struct diff_weights weights =
		diff_scaled(drawing->section, weights_of(drawing, node));

	fprintf(out, " (before %" PRId64 ", after %" PRId64 ": %+" PRId64 ", %s)",
		weights.of[DIFF_BEFORE], weights.of[DIFF_AFTER], diff_change(weights),
		diff_percent(weights).text);
}

static void draw_legend(FILE *out)
{
	static const struct {
		const char *label;
		double before, after;
	} swatches[] = {
		{ "gone", 1, 0 },	   { "half as much", 2, 1 }, { "the same", 1, 1 },
		{ "twice as much", 1, 2 }, { "new", 0, 1 },
	};
	uint32_t x = FLAME_MARGIN;

	for (size_t i = 0; i < G_N_ELEMENTS(swatches); i++, x += SWATCH_WIDTH)
		fprintf(out,
			"<rect x=\"%u\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/><text x=\"%u\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
			x, FLAME_HEADING_HEIGHT, SWATCH_WIDTH - 1, FLAME_ROW_HEIGHT - 1,
			colour_of(swatches[i].before, swatches[i].after), x + SWATCH_WIDTH / 2,
			FLAME_HEADING_HEIGHT + FLAME_ROW_HEIGHT - 5, swatches[i].label);
}

static void draw_caption(FILE *out, const struct diff *diff, enum diff_side side, uint32_t bottom)
{
	g_autofree char *caption = diff_run_heading(diff, side);

	fprintf(out, "<text x=\"%d\" y=\"%u\" font-size=\"14\" font-weight=\"bold\">", FLAME_MARGIN,
		bottom - 7);
	fputs(side == DIFF_BEFORE ? "↑ " : "↓ ", out);
	write_xml_text(out, caption, -1);
	fputs("</text>\n", out);
}

static struct diff_weights *running_sums(const call_tree *tree)
{
	const size_t count = (size_t)(tree->root.end - tree->root.first);
	struct diff_weights *sums = g_new0(struct diff_weights, count + 1);

	for (size_t i = 0; i < count; i++) {
		sums[i + 1] = sums[i];
		diff_weights_add(&sums[i + 1], diff_weights_of(tree->sorted[i]));
	}
	return sums;
}

void diff_write_graph(FILE *out, const struct diff *diff, const struct diff_section *section)
{
	g_auto(call_tree) tree = call_tree_of(section->profile);
	g_autofree struct diff_weights *sums = running_sums(&tree);
	g_autofree char *heading = diff_heading(section);
	const struct diff_weights total = diff_scaled(section, section->total);
	const double pixels =
		FLAME_GRAPH_WIDTH / (double)(MAX(total.of[DIFF_BEFORE], total.of[DIFF_AFTER]) ?: 1);
	struct drawing drawings[DIFF_SIDES];
	struct flame_graph graphs[DIFF_SIDES];

	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		drawings[side] =
			(struct drawing){ section, &tree, sums, side,
					  pixels * (side == DIFF_BEFORE ? section->scale : 1) };
		graphs[side] = (struct flame_graph){
			&tree.root,	 width_in_run,	colour_by_change,	    describe_change,
			&drawings[side], NARROWEST_BOX, .hangs = side == DIFF_AFTER
		};
	}

	const uint32_t captions_top = FLAME_HEADING_HEIGHT + LEGEND_HEIGHT +
				      flame_graph_height(&graphs[DIFF_BEFORE]),
		       captions_end = captions_top + DIFF_SIDES * CAPTION_HEIGHT;

	flame_picture_begin(out,
			    captions_end + flame_graph_height(&graphs[DIFF_AFTER]) + FLAME_MARGIN,
			    heading);
	draw_legend(out);
	flame_graph_draw(out, &graphs[DIFF_BEFORE], captions_top - FLAME_ROW_HEIGHT);
	draw_caption(out, diff, DIFF_BEFORE, captions_top + CAPTION_HEIGHT);
	draw_caption(out, diff, DIFF_AFTER, captions_end);
	flame_graph_draw(out, &graphs[DIFF_AFTER], captions_end);
	fputs("</svg>\n", out);
}
