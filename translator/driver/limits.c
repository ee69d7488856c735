// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/driver/limits.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"
#include "runtime/common/histogram.h"

#include <inttypes.h>
#include <string.h>

/* More statements than a handler can ever run, with room to add to it without overflow. */
#define ENDLESS (INT64_MAX / 2)

enum {
	MOST_LOCK_TRIES = 1000000
};

static const struct {
	const char *name;
	int64_t default_value, least, most;
} definitions[LIMIT_COUNT] = {
	[LIMIT_STRING_LENGTH] = { "MAXSTRINGLEN", 512, 2, 65536 },
	[LIMIT_ACTIONS] = { "MAXACTION", 1000, 1, ENDLESS / 10 },
	[LIMIT_SLEEPABLE_ACTIONS] = { "MAXACTION_INTERRUPTIBLE", 10000000, 1, ENDLESS },
	[LIMIT_NESTING] = { "MAXNESTING", 0, 1, INT32_MAX },
	[LIMIT_ENTRIES] = { "MAXMAPENTRIES", 2048, 1, INT32_MAX },
	[LIMIT_GROWTH_KILOBYTES] = { "STP_MAXMEMORY", 0, 1, INT64_MAX / 1024 },
	[LIMIT_ERRORS] = { "MAXERRORS", 0, 0, INT64_MAX },
	[LIMIT_SKIPPED] = { "MAXSKIPPED", 100, 0, INT64_MAX },
	[LIMIT_LOCK_TRIES] = { "MAXTRYLOCK", 1000, 0, MOST_LOCK_TRIES },
	[LIMIT_LOCK_DELAY] = { "TRYLOCKDELAY", 10, 1, 1000 },
	[LIMIT_OVERLOAD_THRESHOLD] = { "STP_OVERLOAD_THRESHOLD", 500000000, 0, INT64_MAX },
	[LIMIT_OVERLOAD_INTERVAL] = { "STP_OVERLOAD_INTERVAL", 1000000000, 1, INT64_MAX },
	[LIMIT_NO_OVERLOAD] = { "STP_NO_OVERLOAD", 0, 0, INT64_MAX },
	[LIMIT_RETURN_SLOTS] = { "KRETACTIVE", 1024, 1, 1 << 20 },
	[LIMIT_PROCFS_SIZE] = { "STP_PROCFS_BUFSIZE", 0, 1, 64 << 20 },
	[LIMIT_FRAMES] = { "MAXBACKTRACE", 256, 1, 2048 },
	[LIMIT_STACK_KILOBYTES] = { "STP_STACK_MEMORY", 32768, 1, 1 << 20 },
	[LIMIT_BAR_WIDTH] = { "HIST_WIDTH", 50, 1, SPILE_WIDEST_BAR },
	[LIMIT_HISTOGRAM_MARGIN] = { "HIST_ELISION", 2, -SPILE_MOST_BUCKETS, SPILE_MOST_BUCKETS },
};

void limits_init(struct limits *limits)
{
	*limits = (struct limits){ 0 };
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		limits->values[limit] = definitions[limit].default_value;
}

static bool set_limit(struct limits *limits, enum limit limit, const char *value, GError **error)
{
	g_autofree char *option = g_strconcat("-D", definitions[limit].name, NULL);
	g_autofree char *number = g_strdup(value);

	/* SystemTap passes the value to the C compiler, so it may have C's suffixes. */
	for (size_t end = strlen(number); end > 1 && strchr("uUlL", number[end - 1]); end--)
		number[end - 1] = '\0';
	if (!number_parse_option(option, number, definitions[limit].least, definitions[limit].most,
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
			return set_limit(limits, limit,
					 definition[length] ? definition + length + 1 : "1", error);
		suggestion_offer(&suggestion, definitions[limit].name);
	}
	if (!strcmp(name, "STAP_CALLEE_MATCHALL") || !strcmp(name, "STP_EXECTRACE"))
		notice("warning: -D%s is not built yet in Spile, and has no effect", name);
	/* SystemTap takes any macro, and scripts' "#!" lines name many that mean nothing here. */
	if (suggestion.count && suggestion.distance <= 2)
		notice("warning: -D%s has no effect; did you mean -D%s?", name,
		       suggestion.nearest[0]);
	return true;
}

void limits_lift_for_time(struct limits *limits)
{
	limits->values[LIMIT_ACTIONS] = limits->values[LIMIT_SLEEPABLE_ACTIONS] = ENDLESS;
	limits->values[LIMIT_LOCK_TRIES] = MOST_LOCK_TRIES;
	limits->given[LIMIT_NO_OVERLOAD] = true;
}

void limits_append_defaults(const struct limits *limits, GString *out)
{
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (g_str_has_prefix(definitions[limit].name, "MAX"))
			g_string_append_printf(out,
					       "#ifndef %1$s\n#define %1$s %2$" PRId64 "\n#endif\n",
					       definitions[limit].name, limits->values[limit]);
}
