/* Functions, statements, marks and PLT stubs in programs and libraries. */
#include "lib/base/failure.h"
#include "translator/providers/programs.h"

#include <fnmatch.h>
#include <inttypes.h>

static void add_forms(struct form_table *table)
{
	static const char *const heads[] = { "process",
					     "process(S)",
					     "process(N)",
					     "process.library(S)",
					     "process(S).library(S)",
					     "process(N).library(S)",
					     NULL };

	code_add_forms(table, heads);
	form_table_add_all(table, heads,
			   (const char *const[]){ "mark(S)", "provider(S).mark(S)", "plt",
						  "plt.return", "plt(S)", "plt(S).return", NULL });
}

/* A return probe changes the return address on the stack, which some runtimes read. */
static bool check_returns(struct site_request *request, struct binary *binary, GError **error)
{
	struct section section;

	if (binary_section_named(binary, ".note.go.buildid", &section) ||
	    binary_section_named(binary, ".gopclntab", &section))
		return fail(
			error,
			"%s is a Go program, which a return probe would crash when it moves or walks a stack",
			binary->path);
	if (!request->compilation->options->listed_point &&
	    (binary_mentions(binary, "__gxx_personality_v0") ||
	     binary_mentions(binary, "__cxa_throw")))
		semantic_warning(
			request->compilation, request->point->at,
			"%s has C++ code, and an exception thrown through a function with a return probe ends the program",
			binary->path);
	return true;
}

/* One in a segment that the file does not hold, or that is not code, cannot be armed. */
static bool is_in_code(struct binary *binary, uint64_t address)
{
	struct section section;

	return binary_section_at(binary, address, &section) && section.is_code && section.bytes;
}

static void find_marks(struct site_request *request, struct probed_file file, GError **error)
{
	const bool wants_stubs = point_has(file.point, "plt");
	const char *component = wants_stubs ? "plt" : "mark",
		   *provider = point_text(file.point, "provider");
	const mark_list marks = wants_stubs ? plt_stubs_of(file.binary) : marks_of(file.binary);
	struct suggestion suggestion = { .wanted = point_text(file.point, component) ?: "*" };
	const uint32_t before = request->sites.count;

	for (const struct mark *mark = marks.items; mark < marks.items + marks.count; mark++) {
		/* dtrace's own spelling has a dash for each pair of underscores. */
		g_autoptr(GString) dashed = g_string_new(mark->name);

		g_string_replace(dashed, "__", "-", 0);
		suggestion_offer(&suggestion, mark->name);
		if ((fnmatch(suggestion.wanted, mark->name, 0) &&
		     fnmatch(suggestion.wanted, dashed->str, 0)) ||
		    (provider && fnmatch(provider, mark->provider, 0)) ||
		    !is_in_code(file.binary, mark->address))
			continue;
		code_add_site(
			request,
			point_with(request->arena,
				   point_with(request->arena, file.point, component, mark->name),
				   "provider", mark->provider),
			(struct code_site){ { file.binary, mark->address,
					      .function = wants_stubs ? mark->name : "" },
					    .watch = file.watch,
					    .mark = mark });
	}

	const char *hint = suggestion_hint(&suggestion, request->arena);

	if (request->sites.count == before)
		fail(error, "%s has no such %s%s%s", file.binary->path,
		     wants_stubs ? "entry in its PLT" : "mark", hint ? "; " : "", hint ?: "");
}

static void find_in(struct site_request *request, struct probed_file file, GError **error)
{
	if (!binary_open(file.binary, error) ||
	    (point_has(file.point, "return") && !check_returns(request, file.binary, error)))
		return;
	if (point_has(file.point, "mark") || point_has(file.point, "plt")) {
		find_marks(request, file, error);
		return;
	}

	const place_list places = code_find_places(request, file.binary, error);

	LIST_FOR_EACH(place, places)
		/* Nothing calls a program's entry, so what is on the stack there is no return
		 * address. */
		if (is_in_code(file.binary, place.address) &&
		    !(point_has(file.point, "return") &&
		      place.address == binary_entry_point(file.binary)))
			code_add_site(request, file.point,
				      (struct code_site){ place, .watch = file.watch });
}

static void find_sites(struct site_request *request, GError **error)
{
	const probed_file_list files = find_probed_files(request, error);

	LIST_FOR_EACH(file, files)
		find_in(request, file, files.count == 1 ? error : NULL);
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct code_site *data = site->data;
	const struct mark *mark = data->mark;

	code_fill_scope(data, scope);
	if (!mark)
		return;
	LIST_APPEND(compilation->arena, scope->texts, ((struct site_text){ "$$name", mark->name }));
	if (!mark->provider)
		return;
	LIST_APPEND(compilation->arena, scope->texts,
		    ((struct site_text){ "$$provider", mark->provider }));
	scope->variables =
		(struct code_variables){ .all = mark_arguments(data->place.binary, mark) };
	scope->shows_dollars = true;
}

static uint64_t file_offset_of(struct binary *binary, uint64_t address)
{
	struct section section;

	return address && binary_section_at(binary, address, &section) && section.bytes ?
		       section.file_offset + address - section.address :
		       0;
}

static const char *c_details(struct compilation *compilation,
			     const struct program *program G_GNUC_UNUSED,
			     const struct probe_site *site)
{
	const struct code_site *data = site->data;
	struct binary *binary = data->place.binary;
	const char *watch = c_watch(compilation, data->watch);

	return arena_printf(compilation->arena,
			    "(const struct spile_uprobe_details){ %s, %u, %d, %#" PRIx64
			    ", %#" PRIx64 ", %#" PRIx64 ", %" PRId64 " }",
			    watch, address_book_add_file(&compilation->addresses, binary),
			    data->on_return, file_offset_of(binary, data->place.address),
			    file_offset_of(binary, data->mark ? data->mark->semaphore : 0),
			    data->place.address, code_caller_distance(data));
}

const struct provider uprobe_provider = {
	.runtime_symbol = "spile_uprobe_provider",
	.context = CONTEXT_TASK,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.c_details = c_details,
};
