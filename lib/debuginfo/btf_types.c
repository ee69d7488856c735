#include "lib/debuginfo/btf_types.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <string.h>

struct btf_types {
	struct ctype_source source;
	struct arena *arena;
	struct btf *btf;
	GHashTable *by_id;
	GHashTable *by_name; /* a search by name reads every type */
};

static struct btf_types *types_of(struct ctype_source *source)
{
	return (struct btf_types *)source;
}

static const char *name_at(const struct btf_types *types, uint32_t offset)
{
	return btf__name_by_offset(types->btf, offset) ?: "";
}

static void describe(struct btf_types *types, const struct btf_type *raw, struct ctype *type)
{
	const char *name = name_at(types, raw->name_off);

	type->kind = CTYPE_OTHER;
	type->name = *name ? name : "(anonymous)";
	if (!type->id) {
		type->kind = CTYPE_VOID;
		type->name = "void";
	} else if (btf_is_int(raw) && raw->size <= sizeof(int64_t)) {
		type->kind = CTYPE_INTEGER;
		type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
	} else if (btf_is_any_enum(raw)) {
		type->kind = CTYPE_INTEGER;
		type->is_signed = btf_kflag(raw);
		type->name = arena_printf(types->arena, "enum %s", type->name);
	} else if (btf_is_ptr(raw)) {
		type->kind = CTYPE_POINTER;
		type->name = "a pointer";
	} else if (btf_is_array(raw)) {
		type->kind = CTYPE_ARRAY;
		type->name = "an array";
	} else if (btf_is_composite(raw)) {
		type->kind = CTYPE_RECORD;
		type->name = arena_printf(types->arena, "%s %s",
					  btf_is_union(raw) ? "union" : "struct", type->name);
	} else if (btf_is_func_proto(raw)) {
		type->name = "a function";
	}
}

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

static void complete(struct ctype *type)
{
	struct btf_types *types = types_of(type->source);
	const struct btf_type *raw = btf__type_by_id(types->btf, (uint32_t)type->id);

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

/* BTF has the compiler's spelling of the integer types. */
static const char *compiler_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "long", "long int" },
		{ "unsigned long", "long unsigned int" },
		{ "long long", "long long int" },
		{ "unsigned long long", "long long unsigned int" },
		{ "short", "short int" },
		{ "unsigned short", "short unsigned int" },
		{ "unsigned", "unsigned int" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	return name;
}

static int32_t find_id(const struct btf *btf, const char *name)
{
	static const struct {
		const char *prefix;
		uint32_t kind;
	} kinds[] = {
		{ "struct ", BTF_KIND_STRUCT }, { "union ", BTF_KIND_UNION },
		{ "", BTF_KIND_TYPEDEF },	{ "", BTF_KIND_INT },
		{ "enum ", BTF_KIND_ENUM },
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

	const int32_t id = find_id(types->btf, compiler_spelling(name));

	if (id < 0)
		return NULL;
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
	btf__free(types->btf);
}

struct ctype_source *btf_types_create(struct arena *arena, GBytes *raw)
{
	libbpf_set_print(NULL);

	struct btf *btf = btf__new(g_bytes_get_data(raw, NULL), (uint32_t)g_bytes_get_size(raw));

	if (!btf)
		return NULL;
	/* Left to itself, libbpf searches all the types for `long` to learn this. */
	btf__set_pointer_size(btf, sizeof(uint64_t));

	struct btf_types *types = ARENA_NEW(arena, struct btf_types);

	*types = (struct btf_types){
		.source = { find, offer_names, complete, destroy },
		.arena = arena,
		.btf = btf,
		.by_id = g_hash_table_new(NULL, NULL),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
	};
	return &types->source;
}
