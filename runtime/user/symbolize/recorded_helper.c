// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The recorded path is only a hint: a file is used only if it has the recorded build id. If the
 * program is there, its debug files are found as in a live run. If not, its debug file is read in
 * its place. That has the same addresses of link time, but other offsets.
 */
#include "runtime/user/symbolize/recorded_helper.h"

#include "runtime/user/sandbox/channel.h"
#include "runtime/user/symbolize/answers.h"

#include <string.h>

static struct binary *open_build(const char *path, int descriptor, const char *build_id)
{
	struct binary *binary = descriptor >= 0 ? open_binary(path, descriptor, NULL) : NULL;
	struct section code;

	if (!binary || strcmp(binary_build_id(binary), build_id) != 0)
		return NULL;
	/* A debug file may also have been put where the program was. */
	binary->is_debug_file = binary_section_named(binary, ".text", &code) && !code.bytes;
	return binary;
}

static struct binary *find_program(const struct file_job *job)
{
	struct binary *program =
		job->path[0] == '/' ?
			open_build(job->path, confinement_open(job->path, 0), job->build_id) :
			NULL;

	if (program)
		return program;

	struct binary *absent = binary_set_add_open(binary_set_create(arena_create()), job->path,
						    -1, &confined_access);
	const int descriptor = debug_search_by_build_id(absent, job->build_id);
	/* The debug file's link to a file of dwz's starts from its own folder. */
	g_autofree char *path = descriptor >= 0 ? confinement_path_of(descriptor) : NULL;

	return open_build(path ?: job->path, descriptor, job->build_id);
}

/* The kernel is placed anew at each boot, and a module's sections one by one. So an address is
 * found through its function's name, which the file must have only once. */
static bool kernel_address_of(struct binary *binary, const char *function, uint64_t offset,
			      uint64_t *address)
{
	const symbol_list symbols = binary_symbols(binary);
	uint32_t count = 0;

	LIST_FOR_EACH(symbol, symbols) {
		if (symbol.name[0] == function[0] && !strcmp(symbol.name, function)) {
			*address = symbol.address + offset;
			count++;
		}
	}
	return count == 1;
}

static bool program_address_of(struct binary *binary, const struct frame_request *request,
			       uint64_t *address)
{
	*address = request->link_address;
	return *address ||
	       (!binary->is_debug_file && binary_address_of(binary, request->position, address));
}

static void answer_requests(struct binary *binary, bool is_kernel)
{
	char function[KERNEL_SYMBOL_ROOM];
	struct frame_request request;

	while ((!is_kernel || channel_receive(helper_channel, function, sizeof(function), NULL)) &&
	       channel_receive(helper_channel, &request, sizeof(request), NULL)) {
		uint64_t address = 0;
		const bool is_known = is_kernel ? kernel_address_of(binary, function,
								    request.position, &address) :
						  program_address_of(binary, &request, &address);

		answer_with_value(ANSWER_FUNCTION,
				  is_known && !is_kernel ?
					  function_answer(binary, address, request.lag) :
					  unnamed_answer(0));
		if (request.wants_sources)
			answer_with_value(
				ANSWER_SOURCES,
				sources_answer(
					is_known ? binary_source_at(binary, address - request.lag) :
						   (source_list){ 0 }));
	}
}

/* This may only follow binary_has_dwarf(), which looks for the debug file. */
static bool has_all_symbols(struct binary *binary)
{
	struct section table;

	return !binary->debug_file_is_missing || binary_section_named(binary, ".symtab", &table);
}

bool recorded_helper_serve(const struct file_job *job, int file, GError **error)
{
	const bool is_kernel = job->task == TASK_NAME_RECORDED_KERNEL_FRAMES;

	if (!confinement_enter(&job->confinement, helper_channel, -1, &file, error))
		return false;

	struct binary *binary =
		is_kernel ? open_build(job->path, file, job->build_id) : find_program(job);

	if (binary && !check_unpacked(binary, error))
		return false;
	answer_with_value(ANSWER_HOLDINGS,
			  g_variant_new(HOLDINGS_TYPE, binary && !binary->is_debug_file,
					binary && has_all_symbols(binary),
					binary && binary_has_dwarf(binary)));
	if (binary && binary->alt_problem)
		answer_with_text(NOTICE_OF_LOST_DEBUGINFO, binary->alt_problem);
	if (binary)
		answer_requests(binary, is_kernel);
	return true;
}
