/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each kind of probe needs beyond its parameters, and what it hands its handler. Part of
 * script.h. */
#pragma once

/* A symbol in a module, from which the addresses in its section are reckoned. */
struct spile_anchor {
	const char *module, *symbol;
	const char *build_id;
	uint32_t build_id_size;
	uint64_t address; /* 0 while the module is not loaded */
	bool is_other_build;
};

/* The kernel's own addresses are reckoned from this function's. */
#define SPILE_KERNEL_ANCHOR schedule
extern const uint64_t spile_kernel_anchor;

/* The anchor is a number in the script's table, or one of these. */
enum {
	SPILE_IN_KERNEL = -1,
	SPILE_ABSOLUTE = -2
};

struct spile_address {
	int32_t anchor;
	int64_t offset;
};

/* Which processes a probe is for. With -c or -x, and no pid, only the target and its descendants.
 */
struct spile_watch {
	int32_t pid; /* 0 for any */
	int32_t program; /* a file's number, or -1 for any */
};

/* The event words of a kprobe and a uprobe. */
enum {
	SPILE_WORD_SAVED, /* the address of what @entry keeps for this call */
	SPILE_WORD_BIAS, /* what to add to an address of link time in the probed file */
	SPILE_CODE_WORDS,
};

/* The group has none if the kernel's symbols lack this variable. */
struct spile_kprobe_group_details {
	struct spile_address current_kprobe;
};

struct spile_kprobe_details {
	struct spile_address address;
	int64_t caller; /* if not 0, the return address must be this far from the probe */
	uint32_t return_slots; /* 0 for a probe that is not on the return */
};

/* How a function of a program returns. probes/user_returns.c says how that is used. */
struct spile_return_details {
	const uint64_t
		*exits; /* the offsets in the file of the ret instructions that it can reach */
	uint32_t exit_count;
	uint32_t own_exit_count; /* the first exits are in its own body, and the rest in others' */
	uint32_t slots; /* how many calls in progress the script asks room for, or 0 */
	bool is_open; /* it may also return by a ret that is not among the exits */
	bool is_tail_recursive; /* a function that it jumps to may jump back to its entry */
	bool may_be_tail_recursive; /* it jumps through a pointer, which may lead back to its entry
				     */
	bool is_go;
};

struct spile_uprobe_details {
	struct spile_watch watch;
	uint32_t file;
	uint64_t offset; /* in the file, or 0 if the instruction cannot be probed */
	uint64_t semaphore; /* in the file, or 0 */
	uint64_t address; /* of link time */
	int64_t caller; /* if not 0, the return address must be this far from the probe */
	const struct spile_return_details *returns; /* NULL unless the probe is on the return */
};

enum {
	SPILE_MOST_TRACEPOINT_WORDS = 17
};

struct spile_tracepoint_details {
	struct spile_address address;
	uint32_t word_count;
};

enum spile_task_event {
	SPILE_PROCESS_BEGIN,
	SPILE_PROCESS_END,
	SPILE_THREAD_BEGIN,
	SPILE_THREAD_END,
	SPILE_SYSCALL_ENTRY,
	SPILE_SYSCALL_RETURN,
};

/* The event words are a system call's number, its six arguments and its result. */
struct spile_task_details {
	struct spile_watch watch;
	enum spile_task_event event;
};

struct spile_perf_details {
	struct spile_watch watch;
	bool is_watched;
	uint32_t type;
	uint64_t config;
	uint64_t period;
	bool is_frequency;
};

struct spile_watchpoint_details {
	struct spile_address address;
	uint32_t length;
	bool on_reads;
};

struct spile_procfs_details {
	const char *path;
	uint32_t size;
	uint16_t mode;
	bool on_write;
};

enum {
	SPILE_WORD_PACKET,
	SPILE_WORD_IN,
	SPILE_WORD_OUT,
	SPILE_WORD_HOOK,
	SPILE_WORD_VERDICT,
	SPILE_NETFILTER_WORDS,
};

struct spile_netfilter_details {
	uint8_t family, hook;
	int32_t priority;
};

extern const struct spile_provider spile_begin_provider, spile_end_provider, spile_error_provider;
extern const struct spile_provider spile_trigger_provider, spile_timer_provider,
	spile_syscall_provider;
extern const struct spile_provider spile_kprobe_provider, spile_tracepoint_provider,
	spile_uprobe_provider;
extern const struct spile_provider spile_task_provider, spile_perf_provider,
	spile_watchpoint_provider;
extern const struct spile_provider spile_procfs_provider, spile_netfilter_provider,
	spile_begin_threads_provider, spile_end_threads_provider;
