/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the translator and the kernel runtime agree on about each kind of probe. Both include it.
 *
 * A probe's "details" say what to arm. The provider in translator/providers fills in the struct,
 * emit/ writes it into the module, and the provider in runtime/kernel/probes reads it.
 *
 * "Event words" go the other way. At a hit, the runtime's provider passes the handler an array of
 * 64-bit words, which generated code reads with spile_event_word(). The enums here index them.
 */
#pragma once

#include "runtime/common/types.h"

/* The kind of kernel context in which a handler may run. */
enum spile_handler_context {
	SPILE_IN_SLEEPABLE, /* in a control call, where it can wait */
	SPILE_IN_TASK, /* in a task that holds no lock, and outside the scheduler */
	SPILE_IN_INTERRUPT, /* in a hard or soft interrupt too */
	SPILE_IN_ANYTHING, /* in the scheduler and in an NMI too */
};

/* Whose cgroup decides whether a hit counts, in a run that is narrowed to one. */
enum spile_hit_owner {
	SPILE_OWNER_RUNNING_TASK, /* the task that runs the probed code, and nobody in an interrupt
				   */
	SPILE_OWNER_CURRENT_TASK, /* in an interrupt too, as for a sample of that task */
	SPILE_OWNER_NONE, /* every hit counts: it is no task's, or its handler decides */
};

/* Addresses and processes -------------------------------------------------------------------- */

/* A symbol in a kernel module. Other addresses in its section are kept as offsets from it. */
struct spile_anchor {
	const char *module, *symbol;
	const char *build_id; /* of the module that the script was translated for */
	uint32_t build_id_size;

	/* The runtime sets these as the module comes and goes. */
	uint64_t address; /* 0 while the module is not loaded */
	bool is_other_build; /* the loaded module has another build id */
};

/* The kernel's own addresses are kept as offsets from this function, because of KASLR. */
#define SPILE_KERNEL_ANCHOR schedule
extern const uint64_t spile_kernel_anchor;

enum {
	SPILE_IN_KERNEL = -1, /* the offset is from SPILE_KERNEL_ANCHOR */
	SPILE_ABSOLUTE = -2, /* the offset is the address */
};

/* An address in the kernel or in a module, in a form that holds at every boot. */
struct spile_address {
	int32_t anchor; /* an index into the script's anchors, SPILE_IN_KERNEL or SPILE_ABSOLUTE */
	int64_t offset;
};

enum {
	SPILE_ANY_PROGRAM = -1
};

/* The processes that a probe is for. With -c or -x and no pid: the target and its descendants. */
struct spile_watch {
	int32_t pid; /* 0 for any */
	int32_t program; /* the number of the file that they run, or SPILE_ANY_PROGRAM */
	/* Numbers the probe point, to report it if it matches no process. 0 if it is optional. */
	uint32_t point;
	bool can_widen; /* it is for all processes once a report has chosen among all by name */
};

/* Triggers and timers ------------------------------------------------------------------------ */

struct spile_trigger_details {
	uint32_t side; /* an enum spile_trigger_side */
};

/* Both are in nanoseconds. */
struct spile_timer_details {
	int64_t interval;
	int64_t spread; /* each interval is changed at random by up to this much, either way */
};

/* System calls ------------------------------------------------------------------------------- */

/* A struct spile_probe holds these by value, since each read of an argument needs them. */
struct spile_syscall_details {
	uint16_t call; /* an enum spile_syscall */
	bool on_return;
	bool never_fires; /* it has a name for 32-bit callers, whom the plain name sees already */
	bool uses_other_name; /* `name` holds SystemTap's name for the call, not the kernel's */
};

/* Code in the kernel and in programs --------------------------------------------------------- */

/* The event words of kprobes, uprobes, and system calls that use @entry. */
enum {
	SPILE_WORD_SAVED, /* the address of what @entry keeps for this call */
	SPILE_WORD_BIAS, /* the load bias: what to add to a link-time address in the probed file */
	SPILE_CODE_WORDS,
};

/* The group of kprobes has no details if the kernel's symbols lack this variable. */
struct spile_kprobe_group_details {
	struct spile_address current_kprobe;
};

/* Offsets in a file. */
struct spile_offsets {
	const uint64_t *items;
	uint32_t count;
};

/*
 * The instructions that lead back to a function's entry. probes/repeats.h says how they are used.
 */
struct spile_repeat_details {
	struct spile_offsets distances; /* from the probe, modulo 2^64 */
	struct spile_offsets conditions; /* one for each, for arch_condition_holds() */
};

struct spile_kprobe_details {
	struct spile_address address;
	int64_t caller; /* if not 0, the return address must be this far from the probe */
	uint32_t return_slots; /* the kretprobe's maxactive, or 0 for a plain kprobe */
	const struct spile_repeat_details *repeats; /* or NULL */
};

/* How a function of a program returns. probes/user_returns.c says how that is used. */
struct spile_return_details {
	struct spile_offsets exits; /* of the return instructions that the function can reach */
	uint32_t own_exit_count; /* the first exits are in its own body, and the rest in others' */
	uint32_t slots; /* how many calls in progress the script asks room for, or 0 */
	bool is_open; /* it may also return by an instruction that is not among the exits */
	bool is_tail_recursive; /* a function that it jumps to may jump back to its entry */
	bool may_be_tail_recursive; /* it jumps through a pointer, which may lead to its entry */
	bool is_go; /* the program is in Go, whose stacks move */
};

/* The counter that enables a USDT mark. probes/semaphores.c says how that is used. */
struct spile_semaphore_details {
	uint64_t address; /* at link time */
	/*
	 * A byte of its segment that the file holds. Unless it is in .bss, that is its own first.
	 */
	uint64_t data_address, data_offset;
	bool is_left_to_kernel; /* the uprobe's reference counter raises it */
	uint8_t mark_byte; /* the first of the mark's instruction, while no breakpoint is there */
};

struct spile_uprobe_details {
	struct spile_watch watch;
	uint32_t file; /* its number among the files in the module's metadata */
	uint64_t offset; /* of the instruction in the file, or 0 if it cannot be probed */
	const struct spile_semaphore_details *semaphore; /* NULL unless a USDT mark has one */
	uint64_t address; /* of the instruction, at link time */
	int64_t caller; /* if not 0, the return address must be this far from the probe */
	const struct spile_return_details *returns; /* NULL unless the probe is on the return */
	const struct spile_repeat_details *repeats; /* or NULL */
};

/* A probe on functions that are found during the run. function_search.h describes the texts. */
struct spile_search_details {
	const char *defining, *function;
	bool on_return;
	uint32_t slots; /* as in struct spile_return_details */
};

/* The calls of followed threads -------------------------------------------------------------- */

enum {
	SPILE_WORD_FUNCTION, /* an address at its start */
	SPILE_WORD_DEPTH,
	SPILE_WORD_ERROR, /* the positive number of the error that it returned, or 0 */
	SPILE_WORD_CAN_FAIL, /* its result's type can hold an error, or is not known */
	SPILE_WORD_INTERRUPTS_OFF,
	SPILE_FOLLOWED_WORDS,
};

enum spile_result_kind {
	SPILE_RESULT_UNWATCHED, /* the function's return must be left alone */
	SPILE_RESULT_INT,
	SPILE_RESULT_LONG, /* a pointer too */
	SPILE_RESULT_NONE, /* none that can hold an error */
	SPILE_RESULT_UNKNOWN,
	SPILE_RESULT_KINDS,
};

struct spile_followed_group_details {
	struct spile_address current_kprobe, text_start;
	/*
	 * In rising order, one item for each run of functions with the same enum spile_result_kind:
	 * the run's distance from `text_start` times SPILE_RESULT_KINDS, plus the kind. The last
	 * run is all that is outside the kernel's own text.
	 */
	struct spile_offsets result_kinds;
};

/* Tracepoints -------------------------------------------------------------------------------- */

/* A tracepoint's event words are its arguments, in order. */
enum {
	SPILE_MOST_TRACEPOINT_WORDS = 17
};

struct spile_tracepoint_details {
	struct spile_address address; /* of the kernel's struct tracepoint */
	uint32_t word_count; /* how many arguments the handler may read */
};

/* process.begin, process.syscall and their kin ----------------------------------------------- */

enum spile_task_event {
	SPILE_PROCESS_BEGIN,
	SPILE_PROCESS_END,
	SPILE_THREAD_BEGIN,
	SPILE_THREAD_END,
	SPILE_SYSCALL_ENTRY,
	SPILE_SYSCALL_RETURN,
};

/* The event words of SPILE_SYSCALL_ENTRY and SPILE_SYSCALL_RETURN. The other events have none. */
enum {
	SPILE_WORD_SYSCALL_NUMBER,
	SPILE_WORD_SYSCALL_RESULT,
	SPILE_WORD_FIRST_ARGUMENT, /* of SPILE_SYSCALL_ARGUMENTS in a row */
};

struct spile_task_details {
	struct spile_watch watch;
	enum spile_task_event event;
};

/* perf events and watchpoints ---------------------------------------------------------------- */

enum {
	SPILE_MOST_EXAMPLES = 64 /* that may share a module */
};

struct spile_perf_details {
	struct spile_watch watch;
	bool is_watched; /* if not, `watch` is unused and every task is sampled */
	uint32_t type; /* this and `config` are as in struct perf_event_attr */
	uint64_t config;
	uint64_t period; /* in events for each sample, or in samples a second if `is_frequency` */
	bool is_frequency;
	uint32_t example; /* which one's profile_rate() applies, below SPILE_MOST_EXAMPLES */
};

struct spile_counter_details {
	struct spile_watch watch;
	const char *name; /* by which @perf reads it */
	uint32_t type;
	uint64_t config;
};

struct spile_watchpoint_details {
	struct spile_address address;
	uint32_t length; /* in bytes: a power of two */
	bool on_reads; /* as well as on writes */
};

struct spile_user_watchpoint_details {
	struct spile_watch watch;
	int64_t address; /* if `watch` names a program, the distance from its entry point */
	uint32_t length;
	bool on_reads;
};

/* procfs ------------------------------------------------------------------------------------- */

/* All the probes on one path have the same `size` and `mode`. */
struct spile_procfs_details {
	const char *path; /* relative to the module's folder in /proc */
	uint32_t size; /* the most bytes that the file can hold */
	uint16_t mode;
	bool on_write;
};

/* netfilter ---------------------------------------------------------------------------------- */

enum {
	SPILE_WORD_PACKET, /* the struct sk_buff */
	SPILE_WORD_IN, /* the struct net_device that the packet came from, or 0 */
	SPILE_WORD_OUT, /* the struct net_device that the packet goes to, or 0 */
	SPILE_WORD_HOOK,
	SPILE_WORD_VERDICT, /* NF_ACCEPT, unless the handler changes it */
	SPILE_NETFILTER_WORDS,
};

/* These are `pf`, `hooknum` and `priority` of a struct nf_hook_ops. */
struct spile_netfilter_details {
	uint8_t family, hook;
	int32_t priority;
};

/* The runtime's providers, which generated code names in its table of groups ----------------- */

extern const struct spile_provider spile_begin_provider, spile_end_provider, spile_error_provider;
extern const struct spile_provider spile_begin_threads_provider, spile_end_threads_provider;
extern const struct spile_provider spile_trigger_provider, spile_timer_provider;
extern const struct spile_provider spile_syscall_provider, spile_task_provider;
extern const struct spile_provider spile_kprobe_provider, spile_uprobe_provider;
extern const struct spile_provider spile_tracepoint_provider, spile_netfilter_provider;
extern const struct spile_provider spile_perf_provider, spile_watchpoint_provider;
extern const struct spile_provider spile_counter_provider, spile_user_watchpoint_provider;
extern const struct spile_provider spile_procfs_provider, spile_search_provider;
extern const struct spile_provider spile_followed_provider;
