// SPDX-License-Identifier: GPL-2.0-or-later
/* The grammar's actions for probe points. */
#include "translator/syntax/build.h"

enum {
	MOST_POINTS_FROM_BRACES = 100000
};

static struct location span(struct location from, struct location to)
{
	if (from.source == to.source && from.offset <= to.offset)
		from.length = to.offset + to.length - from.offset;
	return from;
}

struct token build_glued(struct parser *parser, struct token left, const struct token *right)
{
	if (!right->glued)
		parse_error(parser->compilation, right->at, "expected '.', ',' or '{' before '%s'",
			    right->text);
	left.text = arena_printf(parser->compilation->arena, "%s%s", left.text, right->text);
	left.at = span(left.at, right->at);
	return left;
}

point_list build_point(struct parser *parser, const struct token *name, struct expr *argument,
		       const struct token *closing)
{
	struct arena *arena = parser->compilation->arena;
	struct probe_point *point = ARENA_NEW(arena, struct probe_point);
	point_list points = { 0 };

	point->at = closing ? span(name->at, closing->at) : name->at;
	LIST_APPEND(arena, point->components, ((struct point_component){ name->text, argument }));
	LIST_APPEND(arena, points, point);
	return points;
}

point_list build_point_product(struct parser *parser, point_list heads, point_list tails)
{
	struct arena *arena = parser->compilation->arena;
	point_list points = { 0 };

	if ((uint64_t)heads.count * tails.count > MOST_POINTS_FROM_BRACES) {
		parse_error(parser->compilation, heads.items[0]->at,
			    "braces may make %d probe points, and these make more",
			    MOST_POINTS_FROM_BRACES);
		return tails;
	}
	LIST_FOR_EACH(head, heads) {
		if (head->optional || head->condition)
			parse_error(parser->compilation, head->at,
				    "'?', '!' and 'if' belong after a probe point's last part");
		LIST_FOR_EACH(tail, tails) {
			struct probe_point *point = arena_copy(arena, tail, sizeof(*point));

			point->at = span(head->at, tail->at);
			point->components = head->components;
			LIST_UNSHARE(arena, point->components);
			LIST_FOR_EACH(component, tail->components)
				LIST_APPEND(arena, point->components, component);
			LIST_APPEND(arena, points, point);
		}
	}
	return points;
}

point_list build_point_marks(point_list points, const struct token *mark)
{
	LIST_FOR_EACH(point, points) {
		point->optional = true;
		point->sufficient |= mark->kind == '!';
	}
	return points;
}

point_list build_point_condition(struct parser *parser, point_list points, struct expr *condition)
{
	LIST_FOR_EACH(point, points) {
		if (point->condition)
			parse_error(parser->compilation, condition->at,
				    "a probe point can have only one condition");
		point->condition = condition;
	}
	return points;
}
