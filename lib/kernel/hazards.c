// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Knows the kernel code that must not be probed, so that a wildcard can leave it out and a probe by
 * name is refused before any module is built. Most of it is the kernel's own kprobe blacklist.
 */
#include "lib/kernel/kernel.h"

#include <fnmatch.h>
#include <string.h>

struct range {
	uint64_t start, end;
	const char *reason;
};

struct unsafe_code {
	LIST(struct range) ranges;
	LIST(uint64_t) blacklist; /* the starts of the functions marked NOKPROBE_SYMBOL */
};

static const char forbidden[] = "the kernel forbids probes there";
static const char discarded[] = "it is freed once it has run at start-up";

static void add_between(struct binary *kernel, const char *start, const char *end,
			const char *reason)
{
	const struct symbol *first = binary_find_symbol(kernel, start),
			    *last = binary_find_symbol(kernel, end);

	if (first && last)
		LIST_APPEND(kernel->arena, kernel->unsafe->ranges,
			    ((struct range){ first->address, last->address, reason }));
}

static void add_section(struct binary *module, const char *name, const char *reason)
{
	struct section section;

	if (binary_section_named(module, name, &section))
		LIST_APPEND(module->arena, module->unsafe->ranges,
			    ((struct range){ section.address, section.address + section.size,
					     reason }));
}

/* Reads an array of function pointers from between two addresses. */
static void add_blacklist(struct binary *binary, uint64_t start, uint64_t end)
{
	for (uint64_t at = start; at < end; at += sizeof(uint64_t))
		LIST_APPEND(binary->arena, binary->unsafe->blacklist,
			    binary_read_pointer(binary, at));
}

static void list_kernel_hazards(struct binary *kernel)
{
	static const char *const parts[] = { "kprobes",	 "noinstr", "entry",
					     "irqentry", "cpuidle", "static_call" };
	const struct symbol *start = binary_find_symbol(kernel, "__start_kprobe_blacklist");
	const struct symbol *end = binary_find_symbol(kernel, "__stop_kprobe_blacklist");
	const struct symbol *text_end = binary_find_symbol(kernel, "_etext");

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		add_between(kernel, arena_printf(kernel->arena, "__%s_text_start", parts[i]),
			    arena_printf(kernel->arena, "__%s_text_end", parts[i]), forbidden);
	for (const struct symbol_range *range = kernel->arch->kernel.forbidden_ranges; range->start;
	     range++)
		add_between(kernel, range->start, range->end, forbidden);
	if (text_end)
		LIST_APPEND(kernel->arena, kernel->unsafe->ranges,
			    ((struct range){ text_end->address, UINT64_MAX, discarded }));
	if (start && end)
		add_blacklist(kernel, start->address, end->address);
}

static void list_module_hazards(struct binary *module)
{
	struct section blacklist;

	add_section(module, ".init.text", discarded);
	add_section(module, ".kprobes.text", forbidden);
	add_section(module, ".noinstr.text", forbidden);
	add_section(module, ".static_call.text", forbidden);
	for (const char *const *name = module->arch->kernel.forbidden_module_sections; *name;
	     name++)
		add_section(module, *name, forbidden);
	if (binary_section_named(module, "_kprobe_blacklist", &blacklist))
		add_blacklist(module, blacklist.address, blacklist.address + blacklist.size);
}

static bool matches_any(const char *const *patterns, const char *name)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

/*
 * The kernel would allow probes on these functions, but probes are themselves armed or run through
 * them.
 */
static bool is_probe_machinery(const struct arch *arch, const char *function, bool on_return)
{
	static const char *const patterns[] = { "*kprobe*",  "*kretprobe*", "*rethook*",
						"*ftrace_*", "__SCT__*",    "__switch_to*",
						"*_nmi",     "*_nmi_*",	    "nmi_*",
						"early_*",   "objpool_*",   NULL };
	static const char *const return_patterns[] = { "ret_from_*", "call_on_*", NULL };

	return matches_any(patterns, function) ||
	       matches_any(arch->kernel.probe_machinery, function) ||
	       (on_return && matches_any(return_patterns, function));
}

const char *kernel_probe_hazard(struct binary *binary, const char *function, uint64_t address,
				bool on_return)
{
	const struct symbol *symbol = binary_symbol_before(binary, address);

	if (!binary->unsafe) {
		binary->unsafe = ARENA_NEW(binary->arena, struct unsafe_code);
		(binary->kind == BINARY_KERNEL ? list_kernel_hazards : list_module_hazards)(binary);
	}
	LIST_FOR_EACH(range, binary->unsafe->ranges)
		if (address >= range.start && address < range.end)
			return range.reason;
	LIST_FOR_EACH(start, binary->unsafe->blacklist)
		if (symbol && symbol->address == start)
			return forbidden;
	if (binary->kind == BINARY_KERNEL &&
	    (is_probe_machinery(binary->arch, function, on_return) ||
	     (symbol && is_probe_machinery(binary->arch, symbol->name, on_return))))
		return "probes themselves depend on it, so one there could hang the machine";
	return NULL;
}

bool kernel_hazard_is_harmless(const char *hazard)
{
	return hazard == discarded;
}
