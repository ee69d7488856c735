#include "translator/limits.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"

#include <string.h>

static const struct {
	const char *name;
	int64_t usual, least, most;
} definitions[LIMIT_COUNT] = {
	[LIMIT_STRING_LENGTH] = { "MAXSTRINGLEN", 512, 2, 65536 },
	[LIMIT_ACTIONS] = { "MAXACTION", 1000, 1, INT64_MAX / 10 },
	[LIMIT_SLEEPABLE_ACTIONS] = { "MAXACTION_INTERRUPTIBLE", 10000, 1, INT64_MAX },
	[LIMIT_NESTING] = { "MAXNESTING", 0, 1, INT32_MAX },
	[LIMIT_ERRORS] = { "MAXERRORS", 0, 0, INT64_MAX },
	[LIMIT_SKIPPED] = { "MAXSKIPPED", 100, 0, INT64_MAX },
	[LIMIT_LOCK_TRIES] = { "MAXTRYLOCK", 1000, 0, 1000000 },
	[LIMIT_LOCK_DELAY] = { "TRYLOCKDELAY", 10, 1, 1000 },
};

void limits_init(struct limits *limits)
{
	*limits = (struct limits){ 0 };
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		limits->values[limit] = definitions[limit].usual;
}

static bool set_limit(struct limits *limits, enum limit limit, const char *value, GError **error)
{
	g_autofree char *option = g_strconcat("-D", definitions[limit].name, NULL);

	if (!number_parse_option(option, value, definitions[limit].least, definitions[limit].most,
				 &limits->values[limit], error))
		return false;
	limits->given[limit] = true;
	if (limit == LIMIT_ACTIONS && !limits->given[LIMIT_SLEEPABLE_ACTIONS])
		limits->values[LIMIT_SLEEPABLE_ACTIONS] = 10 * limits->values[LIMIT_ACTIONS];
	return true;
}

bool limits_define(struct limits *limits, const char *definition, GError **error)
{
	static const char name_characters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
	const size_t length = strspn(definition, name_characters);
	g_autofree char *name = g_strndup(definition, length);
	struct suggestion suggestion = { .wanted = name };

	if (!length || (definition[length] && definition[length] != '='))
		return fail(error, "-D needs NAME=VALUE, not '%s'", definition);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		if (!strcmp(name, definitions[limit].name))
			return set_limit(limits, limit, definition + length + !!definition[length],
					 error);
		suggestion_offer(&suggestion, definitions[limit].name);
	}
	/* SystemTap takes any macro, and scripts' "#!" lines name many that mean nothing here. */
	if (suggestion.count && suggestion.distance <= 2)
		notice("warning: -D%s has no effect; did you mean -D%s?", name,
		       suggestion.nearest[0]);
	return true;
}
