// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/ctypes/btf_types.h"

#include "lib/base/files.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <string.h>

struct btf_types {
	struct ctype_source source;
	struct arena *arena;
	struct btf *btf;
	/*
	 * If the base is a distilled one, its records are looked up in `kernel`. Else both are
	 * NULL.
	 */
	struct ctype_source *distilled, *kernel;
	GHashTable *by_id;
	/* A prototype's id for each function's name, or 0 if it has several. */
	GHashTable *prototypes;
	GHashTable *by_name; /* a cache, since libbpf's search by name reads every type */
	GHashTable *by_enumerator; /* the ids of the enums that have each name, once it is needed */
};

static struct btf_types *types_of(struct ctype_source *source)
{
	return (struct btf_types *)source;
}

static const char *name_at(const struct btf_types *types, uint32_t offset)
{
	return btf__name_by_offset(types->btf, offset) ?: "";
}

static const char *spell(const struct btf_types *types, uint32_t id)
{
	const struct btf_type *raw = btf__type_by_id(types->btf, id);

	if (!id || !raw)
		return "void";
	if (btf_is_ptr(raw) || btf_is_mod(raw) || btf_is_func_proto(raw))
		return arena_printf(types->arena, "%s%s", spell(types, raw->type),
				    btf_is_ptr(raw)	   ? "*" :
				    btf_is_const(raw)	   ? " const" :
				    btf_is_volatile(raw)   ? " volatile" :
				    btf_is_func_proto(raw) ? "()" :
							     "");
	if (btf_is_array(raw))
		return arena_printf(types->arena, "%s[]", spell(types, btf_array(raw)->type));
	return arena_printf(types->arena, "%s%s",
			    btf_is_union(raw)			  ? "union " :
			    btf_is_struct(raw) || btf_is_fwd(raw) ? "struct " :
			    btf_is_any_enum(raw)		  ? "enum " :
								    "",
			    raw->name_off ? name_at(types, raw->name_off) : "{...}");
}

static void describe(struct btf_types *types, const struct btf_type *raw, struct ctype *type)
{
	type->kind = CTYPE_OTHER;
	type->name = spell(types, (uint32_t)type->id);
	type->is_float = btf_is_float(raw);
	type->is_union = btf_is_union(raw);
	if (!type->id) {
		type->kind = CTYPE_VOID;
	} else if (btf_is_int(raw) && raw->size <= sizeof(int64_t)) {
		type->kind = CTYPE_INTEGER;
		type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
		type->is_character = g_str_has_suffix(type->name, "char");
	} else if (btf_is_any_enum(raw)) {
		type->kind = CTYPE_INTEGER;
		type->is_enum = true;
		type->is_signed = btf_kflag(raw);
	} else if (btf_is_ptr(raw)) {
		type->kind = CTYPE_POINTER;
	} else if (btf_is_array(raw)) {
		type->kind = CTYPE_ARRAY;
	} else if (btf_is_composite(raw)) {
		type->kind = CTYPE_RECORD;
	}
}

/* Passes through qualifiers, typedefs, and forward declarations that have a definition. */
static uint32_t strip_qualifiers(const struct btf_types *types, uint32_t id)
{
	const struct btf_type *raw = btf__type_by_id(types->btf, id);

	if (raw && btf_is_fwd(raw)) {
		const int32_t defined =
			btf__find_by_name_kind(types->btf, name_at(types, raw->name_off),
					       btf_kflag(raw) ? BTF_KIND_UNION : BTF_KIND_STRUCT);

		return defined > 0 ? (uint32_t)defined : id;
	}
	if (raw && (btf_is_mod(raw) || btf_is_typedef(raw)))
		return strip_qualifiers(types, raw->type);
	return raw ? id : 0;
}

static struct ctype *type_by_id(struct btf_types *types, uint32_t id)
{
	id = strip_qualifiers(types, id);

	struct ctype *type = g_hash_table_lookup(types->by_id, GUINT_TO_POINTER(id));

	if (!type && types->distilled && id && id < btf__type_cnt(types_of(types->distilled)->btf))
		type = types->kernel->find(types->kernel, spell(types, id));
	if (type)
		return type;

	const int64_t size = btf__resolve_size(types->btf, id);

	type = ARENA_NEW(types->arena, struct ctype);
	type->source = &types->source;
	type->id = id;
	type->size = (uint64_t)MAX(size, 0);
	describe(types, btf__type_by_id(types->btf, id), type);
	g_hash_table_insert(types->by_id, GUINT_TO_POINTER(id), type);
	return type;
}

/*
 * BTF's enums got a sign and 64-bit values in Linux 6.0, by commit 6089fb325cf7. Every kernel has
 * signed enums, so BTF without one was written without the means.
 */
static bool has_signed_enums(const struct btf_types *types)
{
	if (types->kernel)
		return has_signed_enums(types_of(types->kernel));
	for (uint32_t id = 1; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *raw = btf__type_by_id(types->btf, id);

		if (btf_is_enum(raw) && btf_kflag(raw))
			return true;
	}
	return false;
}

static const char *enumerator_name(const struct btf_types *types, const struct btf_type *raw,
				   uint32_t index)
{
	return name_at(types, btf_is_enum64(raw) ? btf_enum64(raw)[index].name_off :
						   btf_enum(raw)[index].name_off);
}

static void add_enumerators(struct btf_types *types, const struct btf_type *raw, struct ctype *type)
{
	const bool is_cut = btf_is_enum(raw) && raw->size > sizeof(int32_t),
		   knows_sign = type->is_signed || has_signed_enums(types);

	for (uint32_t i = 0; i < btf_vlen(raw); i++) {
		struct ctype_enumerator enumerator = { .name = enumerator_name(types, raw, i) };

		if (btf_is_enum64(raw)) {
			enumerator.value = (int64_t)btf_enum64_value(&btf_enum64(raw)[i]);
		} else {
			const int32_t value = btf_enum(raw)[i].val;

			enumerator.value = type->is_signed ? value : (int64_t)(uint32_t)value;
			enumerator.is_doubtful = is_cut || (value < 0 && !knows_sign);
		}
		LIST_APPEND(types->arena, type->enumerators, enumerator);
	}
}

static void complete(struct ctype *type)
{
	struct btf_types *types = types_of(type->source);
	const struct btf_type *raw = btf__type_by_id(types->btf, (uint32_t)type->id);

	if (type->is_enum)
		add_enumerators(types, raw, type);
	if (type->kind == CTYPE_POINTER)
		type->target = type_by_id(types, raw->type);
	if (type->kind == CTYPE_ARRAY)
		type->target = type_by_id(types, btf_array(raw)->type);
	for (uint32_t i = 0; type->kind == CTYPE_RECORD && i < btf_vlen(raw); i++) {
		const struct ctype_member member = {
			.name = name_at(types, btf_members(raw)[i].name_off),
			.type = type_by_id(types, btf_members(raw)[i].type),
			.bit_offset = btf_member_bit_offset(raw, i),
			.bit_size = btf_member_bitfield_size(raw, i),
		};

		LIST_APPEND(types->arena, type->members, member);
	}
}

static int32_t find_id(const struct btf *btf, const char *name)
{
	static const struct {
		const char *prefix;
		uint32_t kind;
	} kinds[] = {
		{ "struct ", BTF_KIND_STRUCT }, { "union ", BTF_KIND_UNION },
		{ "", BTF_KIND_TYPEDEF },	{ "", BTF_KIND_INT },
		{ "enum ", BTF_KIND_ENUM },	{ "enum ", BTF_KIND_ENUM64 },
	};
	int32_t id = -1;

	for (size_t i = 0; id < 0 && i < G_N_ELEMENTS(kinds); i++) {
		const size_t skip =
			g_str_has_prefix(name, kinds[i].prefix) ? strlen(kinds[i].prefix) : 0;

		id = btf__find_by_name_kind(btf, name + skip, kinds[i].kind);
	}
	return id;
}

static struct ctype *find(struct ctype_source *source, const char *name)
{
	struct btf_types *types = types_of(source);
	struct ctype *type = g_hash_table_lookup(types->by_name, name);

	if (type || !*name)
		return type;

	const int32_t id = find_id(types->btf, ctype_compiler_spelling(name));

	if (id < 0)
		return types->kernel ? types->kernel->find(types->kernel, name) : NULL;
	type = type_by_id(types, (uint32_t)id);
	g_hash_table_insert(types->by_name, arena_strdup(types->arena, name), type);
	return type;
}

static void offer_names(struct ctype_source *source, struct suggestion *suggestion)
{
	const struct btf_types *types = types_of(source);

	for (uint32_t id = 1; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *raw = btf__type_by_id(types->btf, id);

		if (btf_is_composite(raw) || btf_is_typedef(raw))
			suggestion_offer(suggestion, name_at(types, raw->name_off));
	}
}

static void destroy(struct ctype_source *source)
{
	struct btf_types *types = types_of(source);

	g_hash_table_unref(types->by_id);
	g_hash_table_unref(types->by_name);
	g_hash_table_unref(types->prototypes);
	g_hash_table_unref(types->by_enumerator);
	btf__free(types->btf);
	if (types->distilled)
		destroy(types->distilled);
}

static void index_functions(struct btf_types *types)
{
	const struct btf *base = btf__base_btf(types->btf);

	for (uint32_t id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *raw = btf__type_by_id(types->btf, id);
		char *name = (char *)name_at(types, raw->name_off);
		void *known;

		if (btf_is_func(raw))
			g_hash_table_insert(types->prototypes, name,
					    g_hash_table_lookup_extended(types->prototypes, name,
									 NULL, &known) &&
							    known != GUINT_TO_POINTER(raw->type) ?
						    NULL :
						    GUINT_TO_POINTER(raw->type));
	}
}

bool btf_read_function(struct ctype_source *source, const char *name, c_variable_list *parameters,
		       struct c_variable *result)
{
	struct btf_types *types = types_of(source);

	if (!g_hash_table_size(types->prototypes))
		index_functions(types);

	const struct btf_type *prototype = btf__type_by_id(
		types->btf, GPOINTER_TO_UINT(g_hash_table_lookup(types->prototypes, name)));

	if (!prototype || !btf_is_func_proto(prototype))
		return false;
	result->type = type_by_id(types, prototype->type);
	result->type_name = spell(types, prototype->type);
	for (uint32_t i = 0; i < btf_vlen(prototype) && btf_params(prototype)[i].type; i++) {
		const struct btf_param *raw = &btf_params(prototype)[i];

		LIST_APPEND(types->arena, *parameters,
			    ((struct c_variable){ name_at(types, raw->name_off),
						  type_by_id(types, raw->type),
						  spell(types, raw->type), .is_parameter = true }));
	}
	return true;
}

typedef LIST(uint32_t) id_list;

static void index_enumerators(struct btf_types *types)
{
	const struct btf *base = btf__base_btf(types->btf);
	const uint32_t first_own = base ? btf__type_cnt(base) : 1;

	for (uint32_t id = 1; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *raw = btf__type_by_id(types->btf, id);

		for (uint32_t i = 0; btf_is_any_enum(raw) && i < btf_vlen(raw); i++) {
			char *name = (char *)enumerator_name(types, raw, i);
			id_list *ids = g_hash_table_lookup(types->by_enumerator, name);

			if (!ids || (id >= first_own && ids->items[0] < first_own)) {
				ids = ARENA_NEW(types->arena, id_list);
				g_hash_table_insert(types->by_enumerator, name, ids);
			}
			LIST_APPEND(types->arena, *ids, id);
		}
	}
}

ctype_list btf_enumerations_with(struct ctype_source *source, const char *name,
				 struct suggestion *suggestion)
{
	struct btf_types *types = types_of(source);
	ctype_list found = { 0 };
	GHashTableIter each;
	void *other;

	if (!g_hash_table_size(types->by_enumerator))
		index_enumerators(types);

	const id_list *ids = g_hash_table_lookup(types->by_enumerator, name);

	if (ids) {
		LIST_FOR_EACH(id, *ids)
			LIST_APPEND(types->arena, found, type_by_id(types, id));
		return found;
	}
	g_hash_table_iter_init(&each, types->by_enumerator);
	while (suggestion && g_hash_table_iter_next(&each, &other, NULL))
		suggestion_offer(suggestion, other);
	return types->kernel ? btf_enumerations_with(types->kernel, name, suggestion) : found;
}

/* Before libbpf 1.4, split BTF can be parsed only from a file. */
static struct btf *parse_split(GBytes *raw, struct ctype_source *base)
{
	auto_close int descriptor = memory_file_create(raw, NULL);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);

	return btf__parse_raw_split(path, types_of(base)->btf);
}

struct ctype_source *btf_types_create(struct arena *arena, GBytes *raw, struct ctype_source *base)
{
	libbpf_set_print(NULL);

	struct btf *btf =
		base ? parse_split(raw, base) :
		       btf__new(g_bytes_get_data(raw, NULL), (uint32_t)g_bytes_get_size(raw));

	if (!btf)
		return NULL;
	/* Unless it is told the size of a pointer, libbpf searches all the types for `long`. */
	btf__set_pointer_size(btf, sizeof(uint64_t));

	struct btf_types *types = ARENA_NEW(arena, struct btf_types);

	*types = (struct btf_types){
		.source = { find, offer_names, complete, destroy },
		.arena = arena,
		.btf = btf,
		.by_id = g_hash_table_new(NULL, NULL),
		.prototypes = g_hash_table_new(g_str_hash, g_str_equal),
		.by_enumerator = g_hash_table_new(g_str_hash, g_str_equal),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
	};
	return &types->source;
}

struct ctype_source *btf_types_create_distilled(struct arena *arena, GBytes *raw, GBytes *raw_base,
						struct ctype_source *kernel)
{
	struct ctype_source *distilled = btf_types_create(arena, raw_base, NULL);
	struct ctype_source *source = distilled ? btf_types_create(arena, raw, distilled) : NULL;

	if (source) {
		types_of(source)->distilled = distilled;
		types_of(source)->kernel = kernel;
	} else if (distilled) {
		destroy(distilled);
	}
	return source;
}
