// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The end of a file that has embedded C: the macros that depend on the command line, the headers,
 * the scripts' top-level C, and the fragments that embedded.c has written.
 *
 * The section compiles in two ways. Under SPILE_BASIC_C it is as in Spile's first release, with
 * fewer names and with every block in its place. runtime/kernel/guru/extended.h gives the reason.
 */
#include "runtime/common/format.h"
#include "translator/elab/embedded.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/printer.h"

#include <inttypes.h>
#include <string.h>

void append_embedded_code(GString *out, const struct expr *code)
{
	g_string_append_printf(out, "\n#line %u ", code->at.line);
	print_string_literal(out, code->at.source->name);
	g_string_append_printf(
		out, "\n%*s%s\n",
		(int)(code->at.source->text + code->at.offset - location_line_start(code->at)) + 2,
		"", code->embedded.text);
}

bool module_has_embedded(const struct module_writer *module)
{
	bool found = module->embedded_count > 0;

	LIST_FOR_EACH(file, module->program->files)
		found |= file->embedded.count > 0;
	return found;
}

/* Defines a macro, unless -D has. */
static void append_default(GString *out, const char *name, int64_t value)
{
	g_string_append_printf(out, "#ifndef %1$s\n#define %1$s %2$" PRId64 "\n#endif\n", name,
			       value);
}

static void append_basic_macros(struct module_writer *module, GString *out)
{
	const GPtrArray *definitions = module->compilation->options->definitions;

	for (guint i = 0; i < definitions->len; i++) {
		g_auto(GStrv) parts = g_strsplit(definitions->pdata[i], "=", 2);

		g_string_append_printf(out, "#define %s %s\n", parts[0], parts[1] ?: "1");
	}
	g_string_append_printf(out, "#undef MAXSTRINGLEN\n#define MAXSTRINGLEN %u\n",
			       module->string_room + 1);
	append_default(out, "MAXNESTING", module->most_nesting);
	limits_append_defaults(&module->compilation->options->limits, out);
	g_string_append_printf(out, "#define SPILE_OUTPUT_FORMAT %u\n",
			       add_format(module, SPILE_CHANNEL_OUTPUT, "%s"));
	g_string_append_printf(out, "#define SPILE_WARNING_FORMAT %u\n",
			       add_format(module, SPILE_CHANNEL_WARNING, "%s"));
}

/* Returns a version such as "5.6" as STAP_VERSION() packs it. */
static int64_t packed_version(const char *version)
{
	char *rest;
	const int64_t major = g_ascii_strtoll(version, &rest, 10);

	return major * 256 + (*rest == '.' ? g_ascii_strtoll(rest + 1, NULL, 10) : 0);
}

static void append_extended_macros(const struct module_writer *module, GString *out)
{
	const struct options *options = module->compilation->options;
	const int64_t *limits = options->limits.values;

	append_default(out, "STAP_COMPAT_VERSION", packed_version(options->language_version));
	append_default(out, "STP_SKIP_BADVARS", options->skip_bad_variables);
	append_default(out, "STP_PROBE_COUNT", module->program->sites.count);
	append_default(out, "STP_BUFFER_SIZE", SPILE_FORMAT_WIDEST);
	append_default(out, "STP_PROCFS_BUFSIZE", module->string_room + 1);
	append_default(out, "STP_OVERLOAD_THRESHOLD", limits[LIMIT_OVERLOAD_THRESHOLD]);
	append_default(out, "STP_OVERLOAD_INTERVAL", limits[LIMIT_OVERLOAD_INTERVAL]);
	append_default(out, "TRYLOCKDELAY", limits[LIMIT_LOCK_DELAY]);
	append_default(out, "HIST_WIDTH", limits[LIMIT_BAR_WIDTH]);
	append_default(out, "HIST_ELISION", limits[LIMIT_HISTOGRAM_MARGIN]);
	/* Spile has neither of these limits, so the values are SystemTap's. */
	append_default(out, "MINSTACKSPACE", 1024);
	append_default(out, "INTERRUPTIBLE", 1);
	if (!options->limits.given[LIMIT_NO_OVERLOAD])
		append_default(out, "STP_OVERLOAD", 1);
	if (options->times_probes)
		append_default(out, "STP_TIMING", 1);
}

/* Appends each top-level block of C either in its place, or to `suffix` if it asks for the end. */
static void append_blocks(const struct script_file *file, GString *out, GString *suffix)
{
	LIST_FOR_EACH(code, file->embedded) {
		if (embedded_is_marked(code, "pragma:suffix")) {
			append_embedded_code(suffix, code);
			g_string_append(out, "#ifdef SPILE_BASIC_C");
			append_embedded_code(out, code);
			g_string_append(out, "#endif\n");
		} else {
			append_embedded_code(out, code);
		}
	}
}

void emit_embedded_section(struct module_writer *module, GString *out)
{
	g_autoptr(GString) suffix = g_string_new(NULL);

	need_scratch(module, SPILE_FORMAT_WIDEST);
	g_string_append_printf(out, "%s\n", module->accessors->str);
	append_basic_macros(module, out);
	g_string_append(out, "#include \"runtime/kernel/guru/guru.h\"\n#ifndef SPILE_BASIC_C\n");
	append_extended_macros(module, out);
	g_string_append(out, "#include \"runtime/kernel/guru/extended.h\"\n#endif\n");
	/* A library's C comes before that of the script, which may use it. */
	for (int pass = 0; pass < 2; pass++)
		LIST_FOR_EACH(file, module->program->files)
			if ((file->source->origin == SOURCE_USER) == pass)
				append_blocks(file, out, suffix);
	g_string_append_printf(out, "%s#ifndef SPILE_BASIC_C\n%s#endif\n", module->embedded->str,
			       suffix->str);
}
