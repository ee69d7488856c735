#include "translator/elab/unread_globals.h"

#include "translator/elab/handlers.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/walk.h"

/* Code that is placed at a global's declaration sees what the user's own code sees there. */
struct mover {
	struct walker walker;
	struct location to;
};

static void move_expr(struct walker *walker, struct expr **slot)
{
	(*slot)->at = ((struct mover *)walker)->to;
	walk_expr_children(walker, *slot);
}

static struct stmt *display_for(struct compilation *compilation, const struct variable *global)
{
	g_autofree char *text = g_strdup_printf("printf(\"%1$s=%2$s\\n\", %1$s)", global->name,
						global->type == TYPE_STRING ? "\\\"%s\\\"" : "%d");
	struct stmt *display = parse_generated(compilation, text);
	struct mover mover = { { .on_expr = move_expr }, global->at };

	walk_stmt(&mover.walker, &display);
	return display;
}

bool show_unread_globals(struct name_resolver *resolver)
{
	struct compilation *compilation = resolver->scope->compilation;
	struct probe_point end = { .at = { 0 } };
	struct probe probe = { .body = stmt_sequence(compilation->arena, NULL, NULL) };

	LIST_FOR_EACH(global, resolver->scope->program->globals)
		if (location_is_from(global->at, SOURCE_USER) && global->writes && !global->reads)
			LIST_APPEND(compilation->arena, probe.body->block,
				    display_for(compilation, global));
	if (!probe.body->block.count)
		return false;
	LIST_APPEND(compilation->arena, end.components, ((struct point_component){ "end", NULL }));
	LIST_APPEND(compilation->arena, probe.points, &end);
	add_handlers(resolver->scope, &resolver->forms, &probe);
	resolve_names(resolver);
	return true;
}
