// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/summary.h"

#include "lib/base/text.h"
#include "runtime/user/stream/records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void take_facts(struct summary *summary, struct arena *arena, struct body_cursor body)
{
	for (size_t length; body_left(&body);
	     body_take_bytes(&body, MIN(length + 1, body_left(&body)))) {
		length = strnlen(body.at, body_left(&body));

		g_autofree char *entry = g_strndup(body.at, length);
		g_autofree char *printable = text_printable(entry);

		LIST_APPEND(arena, summary->facts, arena_strdup(arena, printable));
	}
}

const char *summary_fact(const struct summary *summary, const char *key)
{
	LIST_FOR_EACH(entry, summary->facts)
		if (g_str_has_prefix(entry, key))
			return entry + strlen(key);
	return NULL;
}

bool summary_take(struct summary *summary, struct arena *arena, const struct metadata *metadata,
		  const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct spile_probe_times times;
	struct spile_waits waits;
	struct spile_probe_losses losses;

	switch (record->kind) {
	case STREAM_TIMES:
		summary->has_times = true;
		while (body_take(&body, &times, sizeof(times))) {
			if (!times.hits ||
			    times.probe >= MIN(metadata->probes.count, metadata->origins.count))
				return false;
			LIST_APPEND(arena, summary->times, times);
		}
		return !body_left(&body);
	case STREAM_WAITS:
		if (!body_take(&body, &waits, sizeof(waits)) || !waits.hits ||
		    waits.place >= metadata->wait_places.count)
			return false;
		LIST_APPEND(arena, summary->waits, waits);
		return !body_left(&body);
	case STREAM_LOSSES:
		while (body_take(&body, &losses, sizeof(losses))) {
			if (losses.probe >= metadata->probes.count)
				return false;
			LIST_APPEND(arena, summary->losses, losses);
		}
		return !body_left(&body);
	case STREAM_END:
		return body_take(&body, &summary->end, sizeof(summary->end));
	case STREAM_RUN:
		take_facts(summary, arena, body);
		return true;
	case STREAM_DROPPED:
		return body_take(&body, &summary->dropped, sizeof(summary->dropped));
	case STREAM_CUT:
		summary->is_cut = true;
		summary->end.has_started = true;
		return true;
	default:
		return false;
	}
}

static void warn_of_totals(const struct spile_totals *totals)
{
	static const char *const causes[SPILE_SKIP_CAUSES] = {
		[SPILE_SKIPPED_NESTED] = "they came inside another handler",
		[SPILE_SKIPPED_LOCKED] =
			"another handler held a global too long; -DMAXTRYLOCK=N waits longer",
	};
	const uint64_t errors = totals->errors + totals->suppressed_errors;
	uint64_t skipped = 0;

	if (totals->lost_records)
		fprintf(stderr,
			"WARNING: lost the output of %" PRIu64 " probe hits, as it came faster "
			"than it could be written; -s enlarges the buffers\n",
			totals->lost_records);
	if (totals->cut_records)
		fprintf(stderr, "WARNING: cut the output of %" PRIu64 " probe hits at %d KB each\n",
			totals->cut_records, SPILE_RECORD_LARGEST / 1024);
	for (enum spile_skip_cause cause = 0; cause < SPILE_SKIP_CAUSES; cause++)
		skipped += totals->skipped[cause];
	if (errors || skipped)
		fprintf(stderr,
			"WARNING: Number of errors: %" PRIu64 ", skipped probes: %" PRIu64 "\n",
			errors, skipped);
	for (enum spile_skip_cause cause = 0; cause < SPILE_SKIP_CAUSES; cause++)
		if (totals->skipped[cause])
			fprintf(stderr, "WARNING: skipped %" PRIu64 " probe hits because %s\n",
				totals->skipped[cause], causes[cause]);
}

static const char *explain_failure(int failure, const char *probe)
{
	if (failure == ELIBBAD)
		return "the loaded module's build id is not that of the file that the script was built with";
	if (failure == ENOMEM && strstr(probe, ".return") && !g_str_has_prefix(probe, "process"))
		return "the return probes would take more memory than the machine can spare; probe "
		       "fewer functions, or lower .maxactive(N) or -DKRETACTIVE=N";
	if (failure == EINVAL && g_str_has_prefix(probe, "process"))
		return "another tracer may be probing the same instruction, with another semaphore";
	if (g_str_has_prefix(probe, "perf.") && (failure == ENOENT || failure == EOPNOTSUPP))
		return "this processor has no such counter";
	if (g_str_has_prefix(probe, "process.data") && failure == ESRCH)
		return "it watches the process of -c or -x, and there is none";
	if (failure == EUSERS)
		return "it is for more threads than Spile has room for";
	if ((g_str_has_prefix(probe, "kernel.data") || g_str_has_prefix(probe, "process.data")) &&
	    failure == ENOSPC)
		return "the processor has only four watchpoints";
	return g_strerror(failure);
}

static const char *explain_miss(enum spile_miss_cause cause, const char *probe)
{
	static const char *const causes[SPILE_MISS_CAUSES] = {
		[SPILE_MISSED_NESTED] = "hits that came inside another probe",
		[SPILE_MISSED_RETURN_SLOT] =
			"returns for want of slots; .maxactive(N) or -DKRETACTIVE=N gives it more",
		[SPILE_MISSED_TOO_DEEP] =
			"returns, since the kernel watches only 64 nested ones in a thread",
		[SPILE_MISSED_ENTRY] = "returns for which nothing was kept from the call's entry",
	};

	if (cause == SPILE_MISSED_RETURN_SITE && g_str_has_prefix(probe, "process"))
		return "returns, by tail calls to callers that cannot be probed, such as generated code";
	return causes[cause];
}

static void warn_of_probes(const struct summary *summary, const struct metadata *metadata)
{
	enum {
		MOST_NAMED = 20
	};
	uint32_t count = 0;

	LIST_FOR_EACH(losses, summary->losses) {
		const char *probe = metadata->probes.items[losses.probe];

		if (losses.failure == SPILE_SEMAPHORE_NOT_RAISED)
			fprintf(stderr,
				"WARNING: probe %s may have missed hits, since its semaphore could "
				"not be raised in every process\n",
				probe);
		else if (losses.failure == SPILE_REPEAT_NOT_WATCHED)
			fprintf(stderr,
				"WARNING: probe %s may have counted the turns of a loop as calls, "
				"since the loop's jump could not be probed\n",
				probe);
		else if (losses.failure == SPILE_NEVER_DEFINED)
			fprintf(stderr,
				"WARNING: probe %s never fired: no mapped file had such symbols\n",
				probe);
		else if (losses.failure && count++ < MOST_NAMED)
			fprintf(stderr, "WARNING: probe %s could not be armed: %s\n", probe,
				explain_failure(losses.failure, probe));
		for (enum spile_miss_cause cause = 0; cause < SPILE_MISS_CAUSES; cause++)
			if (losses.misses[cause])
				fprintf(stderr, "WARNING: probe %s missed %" PRIu64 " %s\n", probe,
					losses.misses[cause], explain_miss(cause, probe));
	}
	if (count > MOST_NAMED)
		fprintf(stderr, "WARNING: %u more probes could not be armed\n", count - MOST_NAMED);
}

void summary_warn(const struct summary *summary, const struct metadata *metadata)
{
	warn_of_probes(summary, metadata);
	if (summary->end.unkept_stacks)
		fprintf(stderr,
			"WARNING: there was no room to keep a stack %" PRIu64
			" times: raise -DSTP_STACK_MEMORY=KILOBYTES\n",
			summary->end.unkept_stacks);
	if (summary->end.cpu_losses.cpus)
		fprintf(stderr,
			"WARNING: skipped %" PRIu64 " probe hits on %" PRIu64 " of the CPUs, which "
			"came online when there was no memory for their buffers; -s shrinks those\n",
			summary->end.cpu_losses.hits, summary->end.cpu_losses.cpus);
	warn_of_totals(&summary->end.totals);
}

/* `origin` is as SPILE_KEY_ORIGIN has it. The layout of the line is SystemTap's. */
static void write_times(GString *out, const char *name, const char *origin,
			const struct spile_probe_times *times)
{
	const int place_length = (int)strcspn(origin, "\n");
	const long double sum = times->sum, squares = times->sum_of_squares;
	const long double variance =
		times->hits > 1 ? (squares - sum * sum / times->hits) / (times->hits - 1) : 0;

	g_string_append_printf(out,
			       "%s, (%.*s), hits: %" PRIu64 ", cycles: %" PRIu64 "min/%" PRIu64
			       "avg/%" PRIu64 "max, variance: %.0Lf, from: %s, index: %" PRIu64
			       "\n",
			       name, place_length, origin, times->hits, times->least,
			       times->sum / times->hits, times->most, MAX(variance, 0),
			       origin + place_length + !!origin[place_length], times->probe);
}

/* A skipped hit is lost, and so is worse than any number that only waited. */
static int compare_waits(const void *left, const void *right)
{
	const struct spile_waits *a = left, *b = right;

	if (a->skipped != b->skipped)
		return a->skipped > b->skipped ? -1 : 1;
	return (a->hits < b->hits) - (a->hits > b->hits);
}

/* `place` is as SPILE_KEY_WAIT_PLACE has it. */
static void write_waits(GString *out, const char *place, const struct spile_waits *waits)
{
	g_auto(GStrv) lines = g_strsplit(place, "\n", -1);

	g_string_append_printf(out, "%s, hits that waited: %" PRIu64 ", skipped: %" PRIu64 "\n",
			       lines[0] ?: "", waits->hits, waits->skipped);
	for (size_t i = 1; lines[0] && lines[i]; i++)
		g_string_append_printf(out, "    %s\n", lines[i]);
}

static void write_wait_report(GString *out, const struct summary *summary,
			      const struct metadata *metadata)
{
	g_autoptr(GArray) worst_first = g_array_new(FALSE, FALSE, sizeof(struct spile_waits));

	g_array_append_vals(worst_first, summary->waits.items, summary->waits.count);
	g_array_sort(worst_first, compare_waits);
	g_string_append(out, "----- wait report:\n");
	for (guint i = 0; i < worst_first->len; i++) {
		const struct spile_waits *waits =
			&g_array_index(worst_first, struct spile_waits, i);

		write_waits(out, metadata->wait_places.items[waits->place], waits);
	}
}

bool summary_print_times(const struct summary *summary, const struct metadata *metadata,
			 struct sink *sink, GError **error)
{
	g_autoptr(GString) report = g_string_new("----- probe hit report: \n");

	if (!summary->has_times)
		return true;
	LIST_FOR_EACH(times, summary->times)
		write_times(report, metadata->probes.items[times.probe],
			    metadata->origins.items[times.probe], &times);
	if (summary->waits.count)
		write_wait_report(report, summary, metadata);
	sink_write(sink, report->str, report->len);
	return sink_flush(sink, error);
}
