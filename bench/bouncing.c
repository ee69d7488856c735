// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A QEMU plugin that finds the kernel's cache lines which would bounce between two CPUs at each
 * event of pair.c. A line bounces if one CPU wrote it, and the other touched it, in at least a
 * quarter of their events. That does not depend on how the emulator interleaves the CPUs.
 *
 *   qemu-system-x86_64 -smp 2 -accel tcg,thread=single -plugin ./bouncing.so,out=FILE ...
 *
 * To tell whose line it is, each access is filed under its instruction and its caller. The caller
 * is the innermost instruction of a module, or of generated code such as BPF's, on the way to the
 * access. So a lock that the kernel's code takes for a tracer counts against the tracer.
 *
 * Each stretch adds these lines to FILE, where a count is a number of events:
 *
 *   access LINE CPU INSTRUCTION CALLER TOUCHES WRITES    for each access to a line that bounces
 *   ran CPU INSTRUCTION                                  for a module's code that ran as often
 *   end
 */
#include "pair.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/*
 * Debian 12 ships no qemu-plugin.h. These calls are the same in version 1 of the interface, and in
 * version 2, which QEMU asks for from 9.0 on.
 */
#ifndef INTERFACE_VERSION
#define INTERFACE_VERSION 1
#endif

struct block;
struct instruction;
typedef void access_hook(unsigned cpu, uint32_t info, uint64_t address, void *data);
typedef void translation_hook(uint64_t id, struct block *block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, translation_hook *hook);
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *instruction);
const uint8_t *qemu_plugin_insn_haddr(const struct instruction *instruction);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *instruction, access_hook *hook, int flags,
				      int directions, void *data);
bool qemu_plugin_mem_is_store(uint32_t info);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
int qemu_plugin_version = INTERFACE_VERSION;

#define MODULES_START 0xffffffffc0000000

enum {
	CPUS = 2,
	LINE_SIZE = 64,
	STACK_SIZE = 16384, /* of a task's kernel stack, which is aligned to its size */
	MOST_CALLS = 32,
	READS_AND_WRITES = 3,
};

/* Counts the events in which something happened, however often it did in each. */
struct tally {
	uint32_t events, last_event;
};

struct line {
	struct tally touches[CPUS], writes[CPUS];
};

struct access {
	uint64_t line; /* 0 in the entry that only says that the instruction ran */
	uint64_t cpu, instruction, caller;
	struct tally touches, writes;
};

/* The calls from modules that are in progress on one kernel stack, the outermost first. */
struct stack {
	uint32_t depth;
	struct {
		uint64_t slot; /* where the return address is */
		uint64_t instruction;
	} calls[MOST_CALLS];
};

static FILE *out;
static bool is_watching;
static uint32_t events[CPUS];
static GHashTable *lines, *stacks; /* by address */
static GHashTable *accesses; /* a set */
static const struct stack *current_stacks[CPUS];

/* A guest's address serves as a key or as a hook's data, and is never followed. */
static void *as_pointer(uint64_t address)
{
	return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static guint hash_access(const void *key)
{
	const struct access *access = key;

	return access->line / LINE_SIZE * 65599 + access->instruction * 31 + access->caller;
}

static gboolean is_same_access(const void *one, const void *other)
{
	return !memcmp(one, other, offsetof(struct access, touches));
}

static void *find_or_add(GHashTable *table, uint64_t address, size_t size)
{
	void *value = g_hash_table_lookup(table, as_pointer(address));

	if (!value) {
		value = g_malloc0(size);
		g_hash_table_insert(table, as_pointer(address), value);
	}
	return value;
}

static void count(struct tally *tally, unsigned cpu)
{
	tally->events += tally->last_event != events[cpu];
	tally->last_event = events[cpu];
}

static bool is_often(struct tally tally, unsigned cpu)
{
	return tally.events && tally.events >= events[cpu] / 4;
}

static bool bounces(const struct line *line)
{
	return (is_often(line->writes[0], 0) && is_often(line->touches[1], 1)) ||
	       (is_often(line->writes[1], 1) && is_often(line->touches[0], 0));
}

static void report_access(void *key, void *value G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
	const struct access *access = key;

	if (!access->line && is_often(access->touches, access->cpu))
		fprintf(out, "ran %" PRIu64 " %#" PRIx64 "\n", access->cpu, access->instruction);
	if (access->line && bounces(g_hash_table_lookup(lines, as_pointer(access->line))))
		fprintf(out, "access %#" PRIx64 " %" PRIu64 " %#" PRIx64 " %#" PRIx64 " %u %u\n",
			access->line, access->cpu, access->instruction, access->caller,
			access->touches.events, access->writes.events);
}

static void finish_stretch(void)
{
	g_hash_table_foreach(accesses, report_access, NULL);
	fputs("end\n", out);
	fflush(out);
	g_hash_table_remove_all(accesses);
	g_hash_table_remove_all(lines);
	g_hash_table_remove_all(stacks);
	for (unsigned cpu = 0; cpu < CPUS; cpu++) {
		events[cpu] = 0;
		current_stacks[cpu] = NULL;
	}
}

static void count_access(const struct access *key, bool is_store)
{
	struct access *access = g_hash_table_lookup(accesses, key);

	if (!access) {
		access = g_memdup2(key, sizeof(*key));
		g_hash_table_add(accesses, access);
	}
	count(&access->touches, key->cpu);
	if (is_store)
		count(&access->writes, key->cpu);
}

static void on_user_access(unsigned cpu, uint32_t info G_GNUC_UNUSED, uint64_t address,
			   void *data G_GNUC_UNUSED)
{
	if (address == PAIR_START) {
		is_watching = true;
	} else if (address == PAIR_EVENT) {
		events[cpu]++;
	} else if (address == PAIR_STOP && is_watching) {
		is_watching = false;
		finish_stretch();
	}
}

static void on_kernel_access(unsigned cpu, uint32_t info, uint64_t address, void *instruction)
{
	if (!is_watching || (int64_t)address >= 0)
		return;

	const bool is_store = qemu_plugin_mem_is_store(info);
	const struct stack *stack = current_stacks[cpu];
	struct access key = { .cpu = cpu, .instruction = (uint64_t)instruction };

	if (key.instruction >= MODULES_START) {
		key.caller = key.instruction;
		count_access(&key, false);
	} else if (stack && stack->depth) {
		key.caller = stack->calls[stack->depth - 1].instruction;
	}
	key.line = address / LINE_SIZE * LINE_SIZE;
	count_access(&key, is_store);

	struct line *line = find_or_add(lines, key.line, sizeof(*line));

	count(&line->touches[cpu], cpu);
	if (is_store)
		count(&line->writes[cpu], cpu);
}

/* A call or a return shows which stack the CPU is on, and that the calls below its slot are over.
 */
static struct stack *unwind_to(unsigned cpu, uint64_t slot)
{
	struct stack *stack = find_or_add(stacks, slot / STACK_SIZE, sizeof(*stack));

	while (stack->depth && stack->calls[stack->depth - 1].slot <= slot)
		stack->depth--;
	current_stacks[cpu] = stack;
	return stack;
}

static void on_call(unsigned cpu, uint32_t info, uint64_t address, void *instruction)
{
	on_kernel_access(cpu, info, address, instruction);
	/* A call through memory also loads its target. */
	if (!is_watching || !qemu_plugin_mem_is_store(info))
		return;

	struct stack *stack = unwind_to(cpu, address);

	if ((uint64_t)instruction >= MODULES_START && stack->depth < MOST_CALLS) {
		stack->calls[stack->depth].slot = address;
		stack->calls[stack->depth++].instruction = (uint64_t)instruction;
	}
}

static void on_return(unsigned cpu, uint32_t info, uint64_t address, void *instruction)
{
	on_kernel_access(cpu, info, address, instruction);
	if (is_watching)
		unwind_to(cpu, address);
}

static access_hook *kernel_hook_for(const uint8_t *code)
{
	enum {
		CS = 0x2e,
		REX = 0x40,
		RET = 0xc3,
		CALL = 0xe8,
		GROUP_5 = 0xff,
		CALL_IN_GROUP = 2
	};

	if (!code)
		return on_kernel_access;
	while (*code == CS || (*code & 0xf0) == REX)
		code++;
	if (*code == CALL || (*code == GROUP_5 && (code[1] >> 3 & 7) == CALL_IN_GROUP))
		return on_call;
	return *code == RET ? on_return : on_kernel_access;
}

static void on_translation(uint64_t id G_GNUC_UNUSED, struct block *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		const uint64_t address = qemu_plugin_insn_vaddr(instruction);
		access_hook *hook = (int64_t)address < 0 ?
					    kernel_hook_for(qemu_plugin_insn_haddr(instruction)) :
					    on_user_access;

		qemu_plugin_register_vcpu_mem_cb(instruction, hook, 0, READS_AND_WRITES,
						 as_pointer(address));
	}
}

int qemu_plugin_install(uint64_t id, const void *info G_GNUC_UNUSED, int argc, char **argv)
{
	out = argc == 1 && g_str_has_prefix(argv[0], "out=") ?
		      fopen(strchr(argv[0], '=') + 1, "w") :
		      NULL;
	if (!out)
		return 1;
	lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	accesses = g_hash_table_new_full(hash_access, is_same_access, g_free, NULL);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
