#include "translator/elab/casts.h"

#include "lib/debuginfo/ctype.h"
#include "translator/syntax/walk.h"

#include <string.h>

struct lowering {
	struct walker walker;
	struct compilation *compilation;
};

/* An object of `type` in kernel memory, at `base` plus `offset`. */
struct place {
	struct ctype *type;
	struct expr *base;
	int64_t offset;
	uint32_t first_bit, bit_count; /* of a bit field */
	bool surely_mapped;
};

static struct expr *address_of(struct arena *arena, const struct place *place, struct location at)
{
	return place->offset ? expr_binary(arena, at, OP_ADD, place->base,
					   expr_number(arena, at, place->offset)) :
			       place->base;
}

static struct expr *load_from(struct arena *arena, const struct place *place, struct location at)
{
	struct expr *load = expr_create(arena, EXPR_LOAD, at);
	const bool straddles = place->first_bit + place->bit_count > 8 * place->type->size;

	load->load.address = address_of(arena, place, at);
	load->load.size = (uint8_t)(straddles ? sizeof(uint64_t) : place->type->size);
	load->load.first_bit = (uint8_t)place->first_bit;
	load->load.bit_count = (uint8_t)(place->bit_count ?: 8U * load->load.size);
	load->load.is_signed = place->type->is_signed;
	load->load.cannot_fault = place->surely_mapped;
	return load;
}

static void follow_pointer(struct arena *arena, struct place *place, struct location at)
{
	*place = (struct place){ .type = ctype_target(place->type),
				 .base = load_from(arena, place, at) };
}

static bool step_to_member(struct compilation *compilation, struct place *place,
			   struct access_step step)
{
	struct suggestion suggestion = { .wanted = step.member };
	struct ctype_member member;

	if (place->type->kind == CTYPE_POINTER)
		follow_pointer(compilation->arena, place, step.at);
	if (place->type->kind != CTYPE_RECORD) {
		semantic_error(compilation, step.at, "'->%s' needs a struct or a union, not %s",
			       step.member, place->type->name);
		return false;
	}
	if (!ctype_find_member(place->type, step.member, &member)) {
		ctype_offer_member_names(place->type, &suggestion);
		semantic_error(compilation, step.at, "%s has no member '%s'", place->type->name,
			       step.member)
			->hint = suggestion_hint(&suggestion, compilation->arena);
		return false;
	}

	/* A bit field is loaded with the aligned unit that it starts in, unless it was packed
	 * across two. */
	uint64_t unit = member.bit_size ? 8 * member.type->size : 8;

	if (!unit || member.bit_offset % unit + member.bit_size > unit)
		unit = 8;
	place->type = member.type;
	place->offset += (int64_t)(member.bit_offset - member.bit_offset % unit) / 8;
	place->first_bit = (uint32_t)(member.bit_offset % unit);
	place->bit_count = member.bit_size;
	return true;
}

/* The cast's own result is a pointer, so a first index counts in the cast's type. */
static bool step_to_element(struct compilation *compilation, struct place *place,
			    struct access_step step, bool first)
{
	struct arena *arena = compilation->arena;

	if (!first && place->type->kind == CTYPE_POINTER) {
		follow_pointer(arena, place, step.at);
	} else if (place->type->kind == CTYPE_ARRAY) {
		place->type = ctype_target(place->type);
	} else if (!first) {
		semantic_error(compilation, step.at, "'[ ]' needs an array or a pointer, not %s",
			       place->type->name);
		return false;
	}

	struct expr *size = expr_number(arena, step.at, (int64_t)place->type->size);

	place->base = expr_binary(arena, step.at, OP_ADD, place->base,
				  expr_binary(arena, step.at, OP_MULTIPLY, step.index, size));
	place->surely_mapped = false;
	return true;
}

static struct ctype *find_cast_type(struct compilation *compilation, const struct expr *cast)
{
	const expr_list arguments = cast->builtin.arguments;
	const char *module = arguments.count > 2 ? arguments.items[2]->text : "kernel";
	struct suggestion suggestion = { .wanted = arguments.items[1]->text };

	/* Every type that the kernel's own code uses is in its BTF, whichever header declares it.
	 */
	if (strcmp(module, "kernel") != 0 && !g_str_has_prefix(module, "kernel<") &&
	    !g_str_has_prefix(module, "kernel:")) {
		not_built_yet(compilation, arguments.items[2]->at,
			      "@cast to the types of a module, a program or a header");
		return NULL;
	}

	struct ctype_source *types = compilation_kernel_types(compilation, cast->at);
	struct ctype *type = types ? types->find(types, suggestion.wanted) : NULL;

	if (types && !type) {
		if (g_str_has_prefix(suggestion.wanted, "struct "))
			suggestion.wanted += strlen("struct ");
		types->offer_names(types, &suggestion);
		semantic_error(compilation, arguments.items[1]->at, "the kernel has no type '%s'",
			       arguments.items[1]->text)
			->hint = suggestion_hint(&suggestion, compilation->arena);
	}
	return type;
}

static bool is_current_task(const struct expr *pointer, const struct ctype *type)
{
	return pointer->kind == EXPR_CALL && pointer->call.function &&
	       pointer->call.function->runtime_traits & TRAIT_CURRENT_TASK &&
	       !strcmp(type->name, "struct task_struct");
}

/* `access` is NULL for a cast with nothing after it. Returns NULL after an error. */
static struct expr *lower(struct compilation *compilation, const struct expr *cast,
			  const struct expr *access)
{
	struct place place = { .type = find_cast_type(compilation, cast),
			       .base = cast->builtin.arguments.items[0] };
	struct location at = cast->at;

	if (!place.type)
		return NULL;
	if (!access || !access->access.steps.count)
		return expr_unary(compilation->arena, at, OP_PLUS, place.base);
	place.surely_mapped = is_current_task(place.base, place.type);
	for (uint32_t i = 0; i < access->access.steps.count; i++) {
		const struct access_step step = access->access.steps.items[i];

		/* Where the type is itself a pointer, the value given is that pointer. */
		if (!i && place.type->kind == CTYPE_POINTER)
			place.type = ctype_target(place.type);
		if (step.member ? !step_to_member(compilation, &place, step) :
				  !step_to_element(compilation, &place, step, !i))
			return NULL;
		at = step.at;
	}
	if (access->access.address_of && place.bit_count) {
		semantic_error(compilation, at, "a bit field has no address");
		return NULL;
	}
	if (access->access.address_of || place.type->kind == CTYPE_ARRAY)
		return expr_unary(compilation->arena, at, OP_PLUS,
				  address_of(compilation->arena, &place, at));
	if (place.type->kind == CTYPE_INTEGER || place.type->kind == CTYPE_POINTER)
		return load_from(compilation->arena, &place, at);
	semantic_error(compilation, at, "this is %s, which cannot be read as a number",
		       place.type->name)
		->hint = "name one of its members with '->', or take its address with '&'";
	return NULL;
}

static struct expr *lower_dereference(struct compilation *compilation, const struct expr *builtin)
{
	const int64_t size = builtin->builtin.arguments.items[0]->number;
	struct ctype type = { .size = (uint64_t)size };

	if (size != 1 && size != 2 && size != 4 && size != 8) {
		semantic_error(compilation, builtin->at, "%s reads 1, 2, 4 or 8 bytes",
			       builtins[builtin->builtin.which].name);
		return NULL;
	}

	struct expr *load = load_from(
		compilation->arena,
		&(struct place){ &type, .base = builtin->builtin.arguments.items[1] }, builtin->at);

	load->load.in_user_space = builtin->builtin.which == BUILTIN_UDEREF;
	return load;
}

static bool is_c_data(const struct expr *expr)
{
	return expr->kind == EXPR_ACCESS || expr->kind == EXPR_CONTEXT ||
	       (expr->kind == EXPR_BUILTIN && expr->builtin.which >= BUILTIN_CAST);
}

/* Returns NULL after an error. */
static struct expr *lower_c_data(struct compilation *compilation, const struct expr *expr)
{
	const struct expr *access = expr->kind == EXPR_ACCESS ? expr : NULL;
	const struct expr *base = access ? access->access.base : expr;

	if (access && access->access.dollars)
		not_built_yet(compilation, expr->at, "printing C data with a '$' suffix");
	else if (expr_is_builtin(base, BUILTIN_CAST))
		return lower(compilation, base, access);
	else if (expr_is_builtin(expr, BUILTIN_KDEREF) || expr_is_builtin(expr, BUILTIN_UDEREF))
		return lower_dereference(compilation, expr);
	else if (expr_is_builtin(expr, BUILTIN_PROBEWRITE))
		semantic_error(compilation, expr->at, "@probewrite belongs in an alias");
	else
		not_built_yet(compilation, base->at,
			      base->kind == EXPR_CONTEXT ? "$variables" :
			      base->kind == EXPR_BUILTIN ? builtins[base->builtin.which].name :
							   "'->' on anything but a @cast");
	return NULL;
}

static void lower_expr(struct walker *walker, struct expr **slot)
{
	struct compilation *compilation = ((struct lowering *)walker)->compilation;
	struct diagnostic **outer = compilation->diagnostics.deferred, *problem = NULL;
	const struct expr *expr = *slot;

	compilation->diagnostics.deferred = &problem;
	if (expr_target(expr) && is_c_data(expr_target(expr)))
		not_built_yet(compilation, expr->at, "writing to C data");
	else if (is_c_data(expr))
		*slot = lower_c_data(compilation, expr);
	compilation->diagnostics.deferred = outer;
	if (problem) {
		*slot = expr_create(compilation->arena, EXPR_UNRESOLVED, expr->at);
		(*slot)->problem = problem;
	}
	walk_expr_children(walker, *slot);
}

void lower_casts_in(struct compilation *compilation, struct expr **slot)
{
	struct lowering lowering = { { .on_expr = lower_expr }, compilation };

	walk_expr(&lowering.walker, slot);
}

void lower_casts(struct compilation *compilation, struct program *program)
{
	struct lowering lowering = { { .on_expr = lower_expr }, compilation };

	program_walk(program, &lowering.walker);
}
