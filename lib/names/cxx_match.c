// SPDX-License-Identifier: GPL-2.0-or-later
/* Names are compared from their last parts outwards, since a pattern leaves out the first ones. */
#include "lib/names/cxx_match.h"

#include <fnmatch.h>
#include <string.h>

enum {
	/* Leaving scopes out needs backtracking, which a hostile symbol could make endless. */
	MOST_STEPS = 100000
};

struct comparison {
	enum cxx_leniency leniency;
	uint32_t steps;
};

/* The first `count` parts of a name, which are those still to be compared. */
struct prefix {
	const struct cxx_part *parts;
	uint32_t count;
};

static bool types_match(struct comparison *comparison, struct cxx_types pattern,
			struct cxx_types types, bool may_be_shorter);

static struct prefix whole(const struct cxx_name *name)
{
	return (struct prefix){ name->parts.items, name->parts.count };
}

static struct prefix without_last(struct prefix name)
{
	return (struct prefix){ name.parts, name.count - 1 };
}

bool cxx_word_matches(const struct cxx_part *pattern, const struct cxx_part *part)
{
	return !strcmp(pattern->word, part->word) ||
	       (cxx_part_has_wildcards(pattern) && !fnmatch(pattern->word, part->word, 0));
}

static bool is_absent_or_equal(const char *pattern, const char *text)
{
	return !pattern || !g_strcmp0(pattern, text);
}

static bool part_matches(struct comparison *comparison, const struct cxx_part *pattern,
			 const struct cxx_part *part)
{
	const bool may_omit_qualifiers =
		!pattern->parameters.is_given || comparison->leniency >= CXX_OMITS_QUALIFIERS;
	const uint32_t qualifiers =
		may_omit_qualifiers ? part->qualifiers & pattern->qualifiers : part->qualifiers;
	/* The symbol of main, and of a lambda in it, does not give main's parameters. */
	const bool is_main = !part->parameters.is_given && !strcmp(part->word, "main");

	return cxx_word_matches(pattern, part) && qualifiers == pattern->qualifiers &&
	       is_absent_or_equal(pattern->number, part->number) &&
	       is_absent_or_equal(pattern->abi_tags, part->abi_tags) &&
	       types_match(comparison, pattern->arguments, part->arguments,
			   comparison->leniency >= CXX_SHORTENS_TYPES) &&
	       (is_main || types_match(comparison, pattern->parameters, part->parameters, false));
}

/* Libraries keep their versions in inline namespaces with names like these. */
static bool is_named_as_version(const char *word)
{
	static GRegex *version;

	if (!version)
		version = g_regex_new(
			"^(__(cxx|ndk)?\\d+|_?[vV]_?\\d[\\d_]*|lts_\\d+|\\w*abi_\\w*v\\d[\\d_]*)$",
			G_REGEX_RAW, 0, NULL);
	return strpbrk(word, "0123456789") && g_regex_match(version, word, 0, NULL);
}

static bool may_be_left_out(const struct cxx_part *scope, bool may_guess)
{
	return !scope->arguments.is_given && !scope->parameters.is_given &&
	       (scope->is_inline || may_guess || is_named_as_version(scope->word));
}

static bool scopes_match(struct comparison *comparison, struct prefix pattern, struct prefix name,
			 bool is_rooted);

static bool prefix_matches(struct comparison *comparison, struct prefix pattern, struct prefix name,
			   bool is_rooted)
{
	if (!pattern.count || !name.count || ++comparison->steps > MOST_STEPS)
		return false;

	const struct cxx_part *wanted = &pattern.parts[pattern.count - 1],
			      *part = &name.parts[name.count - 1];

	if (part_matches(comparison, wanted, part) &&
	    scopes_match(comparison, without_last(pattern), without_last(name), is_rooted))
		return true;
	/* A Rust method is known both as Type::method and as Trait::method. */
	if (!strcmp(part->word, RUST_IMPL))
		LIST_FOR_EACH(type, part->arguments)
			if (prefix_matches(comparison, pattern, whole(&type.name), is_rooted))
				return true;
	return false;
}

static bool scopes_match(struct comparison *comparison, struct prefix pattern, struct prefix name,
			 bool is_rooted)
{
	const bool may_guess = pattern.count && comparison->leniency >= CXX_OMITS_INNER_SCOPES;

	for (;; name = without_last(name)) {
		if (!pattern.count ? !name.count || !is_rooted :
				     prefix_matches(comparison, pattern, name, is_rooted))
			return true;
		if (!name.count || !may_be_left_out(&name.parts[name.count - 1], may_guess))
			return false;
	}
}

static bool is_wildcard(const struct cxx_type *type)
{
	return !type->name.parts.count && !strcmp(type->declarator, "*");
}

static bool type_matches(struct comparison *comparison, const struct cxx_type *pattern,
			 const struct cxx_type *type)
{
	const bool is_rooted = pattern->name.is_rooted || comparison->leniency < CXX_SHORTENS_TYPES;

	if (pattern->qualifiers != type->qualifiers ||
	    strcmp(pattern->declarator, type->declarator) != 0 ||
	    !types_match(comparison, pattern->parameters, type->parameters, false))
		return false;
	return pattern->name.parts.count ? prefix_matches(comparison, whole(&pattern->name),
							  whole(&type->name), is_rooted) :
					   !type->name.parts.count;
}

/* A * stands for one item, or for all the rest if it is the last. */
static bool types_match(struct comparison *comparison, struct cxx_types pattern,
			struct cxx_types types, bool may_be_shorter)
{
	if (!pattern.is_given || !types.is_given)
		return !pattern.is_given;
	for (uint32_t i = 0; i < pattern.count; i++) {
		const bool takes_any = is_wildcard(&pattern.items[i]);

		if (takes_any && i + 1 == pattern.count)
			return true;
		if (i == types.count ||
		    (!takes_any && !type_matches(comparison, &pattern.items[i], &types.items[i])))
			return false;
	}
	return may_be_shorter || pattern.count == types.count;
}

bool cxx_name_matches(const struct cxx_name *pattern, const struct cxx_name *function,
		      enum cxx_leniency leniency)
{
	const bool is_rooted = pattern->is_rooted ||
			       (pattern->parts.count > 1 && leniency < CXX_OMITS_OUTER_SCOPES);

	return !g_strcmp0(pattern->role, function->role) &&
	       prefix_matches(&(struct comparison){ .leniency = leniency }, whole(pattern),
			      whole(function), is_rooted);
}
