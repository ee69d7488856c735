// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/report_size.h"

#include <string.h>

/* Each add function returns true once the limit is passed. The loops stop there, so measuring takes
 * far less time than writing. */
struct tally {
	uint64_t size, most;
};

static bool add_number(struct tally *tally, uint64_t size)
{
	tally->size += size;
	return tally->size > tally->most;
}

static bool add_text(struct tally *tally, const char *text)
{
	return add_number(tally, strlen(text) + 1);
}

static bool add_names(struct tally *tally, const struct call_path *path)
{
	LIST_FOR_EACH(location, path->locations)
		if (add_text(tally, location->function))
			return true;
	return false;
}

static bool add_stacks(struct tally *tally, const struct profiles *profiles)
{
	LIST_FOR_EACH(profile, profiles->all)
		LIST_FOR_EACH(sample, profile->samples)
			if (add_names(tally, sample->path))
				return true;
	return false;
}

static bool add_spans(struct tally *tally, const struct profiles *profiles)
{
	LIST_FOR_EACH(span, profiles->spans)
		if (add_text(tally, span.label) || add_names(tally, span.path))
			return true;
	return false;
}

/* Each of pprof's samples has its path, and a value for every profile. */
static bool add_numbers(struct tally *tally, const struct profiles *profiles)
{
	LIST_FOR_EACH(profile, profiles->all)
		LIST_FOR_EACH(sample, profile->samples)
			for (const struct share *share = sample->shares; share; share = share->next)
				add_number(tally,
					   sample->path->locations.count + profiles->all.count);
	LIST_FOR_EACH(span, profiles->spans)
		add_number(tally, span.path->locations.count + profiles->all.count);
	return tally->size > tally->most;
}

bool report_exceeds(enum report_format format, const struct profiles *profiles, uint64_t most)
{
	struct tally tally = { 0, most };

	LIST_FOR_EACH(profile, profiles->all)
		if (add_text(&tally, profile->unit))
			return true;
	if (format == REPORT_PPROF)
		return add_numbers(&tally, profiles);
	if (format == REPORT_HTML)
		return false; /* a page has each text and each path once */
	return add_stacks(&tally, profiles) ||
	       (format == REPORT_TRACE_EVENTS && add_spans(&tally, profiles));
}
