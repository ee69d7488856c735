// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/numbers.h"

#include "lib/base/failure.h"

#include <errno.h>
#include <inttypes.h>

bool number_parse(const char *text, int64_t *value)
{
	const bool negative = text[0] == '-';
	const char *digits = text + (negative || text[0] == '+');
	char *end;

	if (!g_ascii_isdigit(digits[0]))
		return false;
	errno = 0;

	const uint64_t magnitude = g_ascii_strtoull(digits, &end, 0);

	*value = (int64_t)(negative ? -magnitude : magnitude);
	return !errno && !*end && (!negative || *value <= 0);
}

bool number_parse_option(const char *what, const char *text, int64_t least, int64_t most,
			 int64_t *value, GError **error)
{
	if (number_parse(text, value) && *value >= least && *value <= most)
		return true;
	return fail(error, "%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
		    what, least, most, text);
}

bool duration_parse(const char *text, int64_t *nanoseconds)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = { { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 },   { "s", 1e9 },
		      { "", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 } };
	const size_t digits = strspn(text, G_CSET_DIGITS ".");
	char *end;
	const double amount = g_ascii_strtod(text, &end);

	for (size_t i = 0; digits && end == text + digits && i < G_N_ELEMENTS(units); i++) {
		if (strcmp(end, units[i].name) != 0 || amount * units[i].nanoseconds > 1e18)
			continue;
		*nanoseconds = (int64_t)(amount * units[i].nanoseconds + 0.5);
		return true;
	}
	return false;
}
