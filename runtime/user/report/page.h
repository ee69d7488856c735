/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The page of --report FILE.html: one file that needs no network.
 *
 *   page.c           chooses what a run's page has, and puts that into page/page.html
 *   page_profiles.c  makes tables of the profiles, the spans and the call paths
 *   page_threads.c   makes tables of the threads and their states
 *   page_tables.c    packs the tables
 *   page/            has the page's script, whose model is in page/main.js
 *
 * Times in the tables are nanoseconds from the start of the recording, or else of the first span.
 */
#pragma once

#include "runtime/user/report/page_tables.h"
#include "runtime/user/timeline/weights.h"

/* A profile's weights come from its source if it has one, and then they have times. */
struct page_profile {
	const char *name;
	const struct profile *profile; /* NULL for one that only the page has */
	const struct weight_source *source;
	bool charges_callers; /* as in blame.h, for every stack. A blocked one always does */
	double scale; /* in a comparison, of the weights before */
};

/* In a comparison the owners are the two runs, and an owner's process is its enum diff_side. */
struct page_comparison {
	bool sorts_by_total;
	string_list files; /* of each function, by its number */
};

struct page {
	const struct profiles *profiles;
	LIST(struct page_profile) shown;
	const struct page_comparison *comparison; /* or NULL */

	/* page_write() sets these. */
	const struct timeline *timeline; /* NULL unless one has started */
	struct page_tables *tables;
};

bool page_write(FILE *out, struct page *page, GError **error);

/* page_profiles.c */

bool page_has_times(const struct page *page, const struct page_profile *shown);
bool page_add_weights(const struct page *page, const struct page_profile *shown, GError **error);
void page_add_spans(const struct page *page);
/* This comes last, since a timeline's paths are made as they are needed. */
void page_add_paths(const struct page *page);

/* page_threads.c */

/* The page's owners are those of the timeline, and then those of the profiles. */
int64_t page_owner_number(const struct page *page, const struct owner *owner);
void page_add_threads(const struct page *page);
