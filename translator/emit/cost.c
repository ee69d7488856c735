// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Estimates the memory that the C compiler will need, so that a script that cannot be built is
 * refused at once, and not minutes later by the out-of-memory killer. This is the cost of building
 * a script. work.c estimates the cost of running it.
 *
 * The compiler holds the whole file in its intermediate form, and optimizes one function at a time.
 * So the estimate is a sum of four parts:
 *
 * - The text of all the functions, and that of the data, each at a rate for a byte.
 * - The text of the largest function again, at a much higher rate. outline.c keeps that one small.
 * - A fixed amount for each thing that the compiler inlines, since its text does not show its size.
 * - The translator's own arena, since the translator waits while the compiler runs.
 *
 * The sum only grows, and is checked at each addition. Once it passes the limit, the error is
 * reported and `is_too_large` is set. The emitters then stop early, and their output is not used.
 *
 * The rates were measured with gcc 12 on scripts that repeat one construct, and are near the top of
 * what those took. `make check-limits` builds such scripts just under the limit, so run it after a
 * change to the rates or to the shape of the generated C.
 */
#include "lib/cli/memory_limit.h"
#include "translator/emit/emitter.h"

#include <inttypes.h>
#include <string.h>

/* In bytes of memory. */
enum {
	COST_PER_CODE_BYTE = 80,
	COST_PER_BYTE_OF_LARGEST_FUNCTION = 400,
	COST_PER_DATA_BYTE = 12,
	/* A designator in an initializer, such as ".name = ", is read but makes no object. */
	COST_PER_DESIGNATOR_BYTE = 4,
	COST_PER_FUNCTION = 4 << 10,
	/* A script's function is analysed by itself, and again where it is inlined. */
	COST_PER_INLINED_FUNCTION = 24 << 10,
	COST_PER_CALL = 6 << 10,
	/* Each array has its own inlined copy of the hash table's code. */
	COST_PER_ARRAY = 200 << 10,
	/* A scalar aggregate has the inlined code of <<<, and often a report at the end. */
	COST_PER_AGGREGATE = 32 << 10,
	/* The rest of 1 GB is for the compiler's and the translator's own code and libraries. */
	LARGEST_COST_MB = 900,
};

/* Adds to the estimate, and refuses the script when that first passes the limit. */
static void add_cost(struct module_writer *module, uint64_t bytes)
{
	struct compilation *compilation = module->compilation;
	const uint64_t most = memory_limit_scale(LARGEST_COST_MB);

	module->cost += bytes;
	if (compilation->is_too_large || module->cost + arena_size(module->arena) <= most << 20)
		return;
	compilation->is_too_large = true;
	semantic_error(compilation, (struct location){ 0 },
		       "a script may take %" PRIu64 " MB to compile, and this one would take more",
		       most)
		->hint =
		"use fewer statements, functions or arrays, or a narrower wildcard; " MEMORY_LIMIT_HINT;
}

void cost_add_declarations(struct module_writer *module)
{
	LIST_FOR_EACH(global, module->program->globals)
		if (global->key_count && (global->reads || global->writes))
			add_cost(module, COST_PER_ARRAY);
		else if (global->type == TYPE_AGGREGATE)
			add_cost(module, COST_PER_AGGREGATE);
	LIST_FOR_EACH(function, module->program->functions)
		if (function->routine.body)
			add_cost(module, COST_PER_INLINED_FUNCTION);
}

void cost_add_call(struct module_writer *module)
{
	add_cost(module, COST_PER_CALL);
}

void cost_add_function(struct module_writer *module, size_t size)
{
	const size_t growth = size - MIN(size, module->largest_function);

	module->largest_function += growth;
	module->code_size += size;
	add_cost(module, COST_PER_FUNCTION + size * COST_PER_CODE_BYTE +
				 growth * COST_PER_BYTE_OF_LARGEST_FUNCTION);
}

static size_t designator_bytes(const char *text)
{
	size_t bytes = 0;

	while ((text = strchr(text, '.'))) {
		const size_t length = strspn(++text, G_CSET_a_2_z "_");

		if (length && !strncmp(text + length, " = ", strlen(" = ")))
			bytes += strlen(".") + length + strlen(" = ");
	}
	return bytes;
}

void cost_add_data(struct module_writer *module, const GString *file)
{
	const size_t size = file->len - module->code_size;
	const size_t in_file = designator_bytes(file->str), designators = MIN(size, in_file);

	add_cost(module, (size - designators) * COST_PER_DATA_BYTE +
				 designators * COST_PER_DESIGNATOR_BYTE);
}
