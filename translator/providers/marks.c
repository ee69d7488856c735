// SPDX-License-Identifier: GPL-2.0-or-later
/* The sites of .mark points, which are the USDT marks of programs and libraries. */
#include "translator/providers/marks.h"

#include "lib/base/failure.h"
#include "lib/elf/semaphores.h"
#include "lib/elf/uprobes.h"

#include <fnmatch.h>
#include <string.h>

static bool is_named_by(const struct probe_point *point, const struct mark *mark)
{
	const char *name = point_text(point, "mark"), *provider = point_text(point, "provider");
	/* dtrace's own spelling has a dash for each pair of underscores. */
	g_autoptr(GString) dashed = g_string_new(mark->name);

	g_string_replace(dashed, "__", "-", 0);
	return (!fnmatch(name, mark->name, 0) || !fnmatch(name, dashed->str, 0)) &&
	       (!provider || !fnmatch(provider, mark->provider, 0));
}

/* Whether a program defines its library's semaphore too. The library's code then reads that one. */
static bool is_interposed(struct probed_file library, const struct mark *mark)
{
	const struct symbol *own = binary_symbol_before(library.binary, mark->semaphore);
	struct binary *program = library.watch.program;

	if (!own || own->address != mark->semaphore || !own->is_global || !program ||
	    !binary_open(program, NULL))
		return false;

	const struct symbol *other = binary_find_symbol(program, own->name);

	return other && other->is_global;
}

static const char *why_not_raised(struct probed_file file, const struct mark *mark)
{
	if (!mark->semaphore)
		return NULL;
	if (is_interposed(file, mark))
		return "the program's variable of the same name takes its place; make it hidden";
	return plan_semaphore(file.binary, marks_of(file.binary), mark).problem;
}

static void warn_of_miscounts(struct site_request *request, struct probed_file file,
			      const struct mark *mark)
{
	struct binary *binary = file.binary;
	const mark_list all = marks_of(binary);
	const char *problem = why_not_raised(file, mark);

	if (problem)
		semantic_warning(request->compilation, request->point->at,
				 "the mark '%s' in %s may never fire, since its semaphore cannot "
				 "be raised: %s",
				 mark->name, binary->path, problem);
	LIST_FOR_EACH(other, all) {
		if (other.address != mark->address ||
		    (!strcmp(other.name, mark->name) && !strcmp(other.provider, mark->provider)))
			continue;
		semantic_warning(
			request->compilation, request->point->at,
			"the mark '%s:%s' in %s also fires for '%s:%s', since the linker "
			"folded their code into one; link without --icf to tell them apart",
			mark->provider, mark->name, binary->path, other.provider, other.name);
		break;
	}
}

void find_marks(struct site_request *request, struct probed_file file, GError **error)
{
	const mark_list marks = marks_of(file.binary);
	struct suggestion suggestion = { .wanted = point_text(file.point, "mark") };
	const uint32_t before = request->sites.count;
	const char *discarded = NULL;

	for (const struct mark *mark = marks.items; mark < marks.items + marks.count; mark++) {
		suggestion_offer(&suggestion, mark->name);
		if (!is_named_by(file.point, mark))
			continue;
		/* A note outlives code that the linker discards, and may then point anywhere. */
		if (!code_is_mark(file.binary, mark->address)) {
			discarded = mark->name;
			continue;
		}
		code_add_site(request,
			      point_with(request->arena,
					 point_with(request->arena, file.point, "mark", mark->name),
					 "provider", mark->provider),
			      (struct code_site){ { file.binary, mark->address, .function = "" },
						  .watch = file.watch,
						  .mark = mark });
		if (!request->compilation->options->listed_point)
			warn_of_miscounts(request, file, mark);
	}

	const char *hint = suggestion_hint(&suggestion, request->arena);

	if (request->sites.count == before && discarded)
		fail(error, "the mark '%s' in %s is in code that the linker discarded", discarded,
		     file.binary->path);
	else if (request->sites.count == before)
		fail(error, "%s has no such mark%s%s", file.binary->path, hint ? "; " : "",
		     hint ?: "");
}

const struct spile_semaphore_details *make_semaphore_details(struct binary *binary,
							     const struct mark *mark)
{
	if (!mark->semaphore)
		return NULL;

	const struct semaphore_plan plan = plan_semaphore(binary, marks_of(binary), mark);
	struct section code;

	if (plan.problem || !binary_section_at(binary, mark->address, &code))
		return NULL;

	const struct spile_semaphore_details details = {
		.address = mark->semaphore,
		.data_address = plan.data_address,
		.data_offset = plan.data_offset,
		.is_left_to_kernel = plan.is_left_to_kernel,
		.mark_byte = code.bytes[mark->address - code.address],
	};

	return arena_copy(binary->arena, &details, sizeof(details));
}
