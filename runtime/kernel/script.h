/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The whole interface between a script's generated C and the runtime.
 *
 * The runtime is built once for each kernel, and each script is compiled and linked against it.
 * This header includes none of the kernel's, which is what lets a script compile in milliseconds.
 * It therefore holds no kernel type, and all that it includes must be freestanding too.
 *
 * The generated C gives the runtime one constant, `spile_script`. That leads to the groups of
 * probes with their handlers, to the globals and to the limits. It also names the providers and the
 * facilities that the script uses, and the linker takes only those. Limits are data and not macros,
 * so that -D does not rebuild the runtime.
 *
 * The runtime calls a handler with a struct spile_context (core/handler.h). The handler calls back
 * through the functions here, and through the tapset's intrinsics in library.h. What every hit
 * does is inline, and is specialised by constant arguments such as an array's shape. Both sides
 * keep to these rules:
 *
 * - Errors. A function that fails raises the error in the context, and returns. The handler tests
 *   spile_unwinding() after each call that can fail, and jumps to a catch or to its end.
 * - Cleaning up. A handler may return at any point. `pending` tells the runtime what is left to do,
 *   such as publishing a record or releasing locks.
 * - Locks. A handler calls spile_lock() before it touches a global that has one, and goes to its
 *   end if that fails (containers/locks.h).
 * - Limits. A handler that could pass a limit counts its own statements, calls and work in the
 *   context, and calls the runtime only when a count runs out. Other handlers count nothing.
 * - Memory. Nothing here allocates. Strings live in the context's frames, and an address that the
 *   script chose is only ever read or written by an access that can fail.
 *
 * A module holds its own copy of the runtime, so nothing here needs to stay the same between
 * releases. What spile-run reads does, and is in runtime/common.
 */
#pragma once

#include "runtime/common/format.h"
#include "runtime/common/probes.h"
#include "runtime/common/record.h"
#include "runtime/common/regex.h"
#include "runtime/common/values.h"
#include "runtime/common/work.h"
#include "arch_load.h"
#include "arch_registers.h"

#define SPILE_INLINE static inline __attribute__((always_inline))
#define SPILE_COLD __attribute__((cold))
#define spile_unlikely(condition) __builtin_expect(!!(condition), 0)

/* The type of a string with room for that many bytes of text. `initial` is for initialisers. */
#define SPILE_STRING_STORAGE(room)             \
	union {                                \
		struct {                       \
			uint32_t length;       \
			char text[(room) + 1]; \
		} initial;                     \
		struct spile_string string;    \
		uint64_t word;                 \
	}

union spile_key {
	int64_t number;
	const struct spile_string *string;
};

/* What the runtime has to see to when a handler returns. */
enum spile_pending {
	SPILE_PENDING_RECORD = 1, /* a record is open in the ring */
	SPILE_PENDING_LOCKS = 2, /* the hit holds `locks` */
	SPILE_PENDING_ERROR = 4, /* `error` holds a message */
	SPILE_PENDING_UNCATCHABLE = 8, /* the handler unwinds to its end, past any catch */
	SPILE_PENDING_SKIPPED = 16, /* a wait for a lock ran out; the output is dropped */
	SPILE_PENDING_SUMMARY = 32, /* the hit was given extra statements to print a summary */
	SPILE_PENDING_LONG = 64, /* the hit has used up a slice of work, or has paused */
	SPILE_PENDING_SLOW_LOCKS = 128, /* only the runtime can release the locks */
	SPILE_PENDING_RESTART = 256, /* the hit is unwinding, to start again with stronger locks */
	SPILE_PENDING_RESTARTED = 512, /* the hit has started again */
	SPILE_UNWINDING = SPILE_PENDING_ERROR | SPILE_PENDING_UNCATCHABLE,
};

/* The state of one hit. Each CPU has one context, which all its hits use in turn. */
struct spile_context {
	uint32_t pending; /* of enum spile_pending */
	uint32_t string_room; /* the most bytes of text in a string */
	const struct spile_probe *probe;
	void *event; /* what the provider tells of this hit, in a form of its own */
	void *registers; /* a struct pt_regs, or NULL */
	void *task; /* the struct task_struct that the script sees as current */
	char *frames; /* strings live here, as the kernel's stack is small */
	char *out, *out_end; /* the free part of the open record */
	struct ring *ring; /* where the hit's record goes */
	uint64_t cpu; /* the number of the hit's CPU among those that have state */
	uint64_t tally_slot; /* where an entry of an array lists this CPU's tally (tallies.h) */
	struct spile_lock **shares; /* the slots in which this hit names the locks that it shares */
	struct spile_lock *
		*cpu_shares; /* the slots of all this CPU's hits, which other CPUs read */
	char *deltas; /* this CPU's, or NULL in a sleepable handler */
	void *scratch; /* memory that lasts for one call into the runtime */
	bool is_within_pause; /* this hit came while a long hit on its CPU was paused */

	/* Set up only by handlers that need them. */
	int64_t actions_left; /* statements */
	int64_t work_left; /* instructions, in this slice */
	int64_t nesting_left; /* calls */
	uint64_t stack_floor; /* no call is made with the stack pointer below this */
	const struct spile_lock_set *locks;
	struct spile_lock *stripes[SPILE_MOST_STRIPES]; /* the locks of the keys that it foresees */
	struct spile_lock *late_stripes[SPILE_MOST_STRIPES]; /* and of keys that it did not */
	uint32_t late_stripe_count; /* 0 between hits */
	uint64_t last_stamp; /* of an entry that this CPU added to a striped array */
	const struct spile_regex *matched; /* by the last =~, or NULL */
	struct spile_string *matched_text; /* a copy of the text that it matched */
	struct spile_string *tokens; /* the text that tokenize() is splitting */
	uint32_t tokens_done; /* how many of its bytes have been used */
	/* A new entry's keys. They are copied here, so a lookup can keep its own in registers. */
	union spile_key keys[SPILE_MOST_KEYS];

	uint32_t error_site; /* the place's number in the metadata, or SPILE_NO_SITE */
	uint32_t error_length; /* without the advice, which a catch does not see */
	struct spile_string *error;

	struct spile_wait_log *wait_log; /* this CPU's under -t, or NULL (containers/waits.h) */
};

/* Tables ------------------------------------------------------------------------------------- */

/*
 * How often a probe's hits are timed for the overload check. Each hit subtracts this value from its
 * CPU's countdown, and is timed if that leaves 0 or less. So the larger value always ends it.
 */
enum spile_timing {
	SPILE_TIMED_SOMETIMES = 1,
	SPILE_TIMED_ALWAYS = 1 << 20, /* for a handler that can loop */
};

/* For pp(), pn() and ppfunc(). */
struct spile_probe_names {
	const char *point; /* as it was resolved */
	const char *written; /* as the script wrote it */
	const char *function;
};

/* One place at which a handler runs. Many may share a handler. */
struct spile_probe {
	void (*handler)(struct spile_context *c);
	struct spile_syscall_details syscall; /* zero unless the probe is on a system call */
	uint32_t number; /* in the metadata */
	enum spile_handler_context context;
	enum spile_timing timing;
	bool is_optional; /* the run goes on if it cannot be armed */
	bool is_trigger; /* its handler fires the start or the stop */
	bool runs_early; /* it keeps the tapset's books while the start is awaited */
	uint8_t owner; /* an enum spile_hit_owner */
	const void *details; /* the provider's struct in runtime/common/probes.h, or NULL */
	const struct spile_probe_names *names; /* NULL unless the script asks */

	/* A global that only -G sets, or NULL. While it is 0, the probe need not be armed. */
	const int64_t *condition;

	/* For a probe on a return, if it keeps anything from the call's entry. */
	void (*entry_handler)(struct spile_context *c);
	uint32_t saved_size; /* the bytes that are kept for each call */

	/* For a timer, and for trigger.stop. */
	bool is_report; /* its handler may be long, and so should run where it can pause */
	const struct spile_lock_set *locks; /* its handler's, or NULL */
};

/* The probes of one provider. */
struct spile_probe_group {
	const struct spile_provider *provider;
	const struct spile_probe *probes;
	uint32_t count;
	const void *details; /* the provider's own, or NULL */
};

/* Where spile-run's name=value goes. At most one pointer is set. */
struct spile_global {
	int64_t *number;
	struct spile_string *string;
};

struct spile_script {
	const struct spile_probe_group *groups;
	const struct spile_global *globals;
	const struct spile_facility *storage; /* NULL if there is no array or aggregate */
	const struct spile_facility *const *facilities; /* all but the storage, and then NULL */
	struct spile_anchor *anchors; /* see core/modules.c */
	struct spile_array *const *arrays;
	struct spile_aggregate *const *aggregates;
	const struct spile_sum *const *sums;
	uint32_t group_count, global_count, array_count, aggregate_count;
	uint32_t probe_count, anchor_count, file_count;
	uint32_t lock_count, sum_count;
	uint32_t frames_size, scratch_size, deltas_size; /* the bytes for each context's buffers */

	/* The limits, which -D sets. */
	uint32_t string_room;
	uint64_t most_actions, most_sleepable_actions; /* statements in one hit */
	uint64_t actions_per_entry; /* more for a sleepable handler, for each entry of an array */
	uint64_t most_work; /* for a hit that cannot pause: a multiple of SPILE_USUAL_WORK */
	uint64_t most_nesting;
	uint64_t most_errors;
	uint64_t most_skipped;
	uint64_t lock_spins; /* how long a hit waits for its locks, in calls of cpu_relax() */
	uint64_t overload_threshold, overload_interval; /* in cycles */
	uint64_t growth_budget; /* the bytes by which all arrays may grow, or 0 for the default */
	uint64_t stack_memory; /* the bytes for the table of kept stacks */
	uint32_t most_frames; /* in one stack */

	bool suppresses_errors, times_probes, takes_user_stacks;
	bool has_long_hits; /* some atomic handler charges its work */
};

extern const struct spile_script spile_script;
extern const struct spile_facility spile_storage, spile_module_watcher, spile_target_family,
	spile_clock;
extern const struct spile_facility spile_stacks, spile_stack_table, spile_user_stacks,
	spile_kernel_lines, spile_python_stacks, spile_profiles, spile_function_search;

/* Errors ------------------------------------------------------------------------------------- */

/* A script can catch and print these, so they are SystemTap's words. */
#define SPILE_READ_FAULT "read fault [man error::fault] at 0x%llx"
#define SPILE_WRITE_FAULT "write fault [man error::fault] at 0x%llx"

/* Whether an error or an abort is on its way out of the handler. */
SPILE_INLINE bool spile_unwinding(const struct spile_context *c)
{
	return spile_unlikely(c->pending & SPILE_UNWINDING);
}

/* The innermost place in the user's own script gets the blame. */
SPILE_INLINE void spile_blame(struct spile_context *c, uint32_t site)
{
	if (c->error_site == SPILE_NO_SITE)
		c->error_site = site;
}

/* Raises an error. The caller returns, and its result is not used. */
SPILE_COLD void spile_fail(struct spile_context *c, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Adds to the error just raised what the user can do about it. */
SPILE_COLD void spile_advise(struct spile_context *c, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
SPILE_COLD void spile_fail_to_read(struct spile_context *c, int64_t address);
/* Called when `actions_left` is spent. A sleepable handler yields the CPU, and may get more. On
 * false an error has been raised. */
SPILE_COLD bool spile_renew_actions(struct spile_context *c);
/* Raises the error for a call that spile_nest() refused. */
SPILE_COLD void spile_fail_for_nesting(struct spile_context *c);
/* Ends the unwinding and returns true, if the error can be caught. `message` may be NULL. */
SPILE_COLD bool spile_catch(struct spile_context *c, struct spile_string *message);

/* Work --------------------------------------------------------------------------------------- */

/* core/long_hit.c has the model. A charge does nothing until the next check. */
SPILE_INLINE void spile_charge(struct spile_context *c, int64_t instructions)
{
	c->work_left -= instructions;
}

/*
 * Called when `work_left` is spent, to start another slice. On false an error has been raised. It
 * is not marked as cold, since gcc then takes all the code after a check for cold too.
 */
bool spile_renew_work(struct spile_context *c);

/* Charges and checks. The hit may pause here. On false an error has been raised. */
SPILE_INLINE bool spile_work(struct spile_context *c, int64_t instructions)
{
	return !spile_unlikely((c->work_left -= instructions) < 0) || spile_renew_work(c);
}

/* Calls -------------------------------------------------------------------------------------- */

/* Sets `nesting_left` and `stack_floor`, for a handler that calls spile_nest(). */
void spile_prepare_nesting(struct spile_context *c);

/* Whether there is room for one more call. Either way, the caller gives `nesting_left` back. */
SPILE_INLINE bool spile_nest(struct spile_context *c)
{
	return --c->nesting_left >= 0 && spile_stack_pointer() >= c->stack_floor;
}

/* Numbers ------------------------------------------------------------------------------------ */

/* The divisor is not 0. A divisor of -1 is set apart, since INT64_MIN / -1 can trap. */
SPILE_INLINE int64_t spile_divide(int64_t dividend, int64_t divisor)
{
	return divisor == -1 ? (int64_t)(0 - (uint64_t)dividend) : dividend / divisor;
}

SPILE_INLINE int64_t spile_remainder(int64_t dividend, int64_t divisor)
{
	return divisor == -1 ? 0 : dividend % divisor;
}

/* Adds a word to a hash. */
SPILE_INLINE uint64_t spile_mix(uint64_t hash, uint64_t word)
{
	static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

	return spile_folded_product(hash ^ word, &golden_ratio);
}

/* Takes `size` bits from bit `start` of `word`. */
SPILE_INLINE int64_t spile_bits(uint64_t word, uint32_t start, uint32_t size, bool is_signed)
{
	const uint64_t top = word << (64 - start - size);

	return is_signed ? (int64_t)top >> (64 - size) : (int64_t)(top >> (64 - size));
}

/* Strings ------------------------------------------------------------------------------------ */

typedef uint64_t __attribute__((may_alias)) spile_word;

SPILE_INLINE struct spile_string *spile_string_at(char *frame, uint32_t offset)
{
	return (struct spile_string *)(frame + offset);
}

SPILE_INLINE void spile_string_end_at(struct spile_string *string, uint32_t length)
{
	if (__builtin_constant_p(length) && !length) {
		*(spile_word *)string = 0;
	} else {
		string->length = length;
		string->text[length] = '\0';
	}
}

/* `to` must have room for the text. */
void spile_string_copy(struct spile_string *to, const struct spile_string *from);
/* Compares as strcmp() does. */
int32_t spile_string_compare(const struct spile_string *a, const struct spile_string *b);

/* A string's length and text are read together, as words. Gives the word that holds the NUL. */
SPILE_INLINE const spile_word *spile_last_word(const struct spile_string *string)
{
	return (const spile_word *)string + (sizeof(*string) + string->length) / sizeof(spile_word);
}

/* Gives 0 if no byte of the word is NUL. Otherwise its lowest set bit is in the first that is. */
SPILE_INLINE uint64_t spile_nuls_in(uint64_t word)
{
	return (word - 0x0101010101010101) & ~word & 0x8080808080808080;
}

/* Writes a word of text at an offset. If it has a NUL, the string ends there, and true is returned.
 */
SPILE_INLINE bool spile_put_word(struct spile_string *string, uint32_t offset, uint64_t word)
{
	const uint64_t nuls = spile_nuls_in(word);

	__builtin_memcpy(string->text + offset, &word, sizeof(word));
	if (nuls)
		string->length = offset + (uint32_t)__builtin_ctzll(nuls) / 8;
	return nuls;
}

/*
 * Strings are compared and hashed in three parts: the first word, which starts with the length; the
 * whole words after it; and the 8 bytes that end the text, which may overlap the others. So only a
 * text that ends within the first word has bytes to drop.
 */
SPILE_INLINE bool spile_is_tiny(const struct spile_string *string)
{
	return string->length < sizeof(spile_word) - sizeof(*string);
}

/* Drops the bytes of `word` that lie past the text of a tiny string. */
SPILE_INLINE uint64_t spile_within_tiny(const struct spile_string *string, uint64_t word)
{
	return word << (sizeof(spile_word) - sizeof(*string) - string->length) * 8;
}

/* The offset of the 8 bytes that end a string which is not tiny. */
SPILE_INLINE uint64_t spile_tail_offset(const struct spile_string *string)
{
	return (uint64_t)string->length + sizeof(*string) - sizeof(spile_word);
}

SPILE_INLINE uint64_t spile_word_at(const struct spile_string *string, uint64_t offset)
{
	uint64_t word;

	__builtin_memcpy(&word, (const char *)string + offset, sizeof(word));
	return word;
}

static inline bool spile_string_equal(const struct spile_string *a, const struct spile_string *b)
{
	const uint64_t tail = spile_tail_offset(b);

	if (spile_is_tiny(b))
		return !spile_within_tiny(b, spile_word_at(a, 0) ^ spile_word_at(b, 0));
	if (spile_word_at(a, 0) != spile_word_at(b, 0))
		return false;
	for (uint64_t at = sizeof(spile_word); at < tail; at += sizeof(spile_word))
		if (spile_word_at(a, at) != spile_word_at(b, at))
			return false;
	return spile_word_at(a, tail) == spile_word_at(b, tail);
}

static inline uint64_t spile_string_hash(const struct spile_string *string, uint64_t hash)
{
	const uint64_t tail = spile_tail_offset(string);

	if (spile_is_tiny(string))
		return spile_mix(hash, spile_within_tiny(string, spile_word_at(string, 0)));
	hash = spile_mix(hash, spile_word_at(string, 0));
	for (uint64_t at = sizeof(spile_word); at < tail; at += sizeof(spile_word))
		hash = spile_mix(hash, spile_word_at(string, at));
	return spile_mix(hash, spile_word_at(string, tail));
}

/* The =~ operator, for a pattern that has no table. */
bool spile_match(struct spile_context *c, const struct spile_regex *regex,
		 const struct spile_string *text);
/* The =~ operator in a script that asks what matched: it keeps the pattern and the text. */
bool spile_match_and_keep(struct spile_context *c, const struct spile_regex *regex,
			  const struct spile_string *text);

/* These append to a string, and silently cut what does not fit. */
void spile_append(const struct spile_context *c, struct spile_string *to,
		  const struct spile_string *from);
void spile_append_number(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, int64_t value);
void spile_append_string(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, const struct spile_string *from);
void spile_append_dump(const struct spile_context *c, struct spile_string *to,
		       struct spile_conversion conversion, const char *bytes, uint32_t length);
/* Cuts the string at its first NUL, after a sprintf whose conversions can write one. */
void spile_string_end_at_nul(struct spile_string *string);

/* Memory ------------------------------------------------------------------------------------- */

/* Returns false if a byte cannot be read. If `to` is NULL, it only checks. */
bool spile_read_kernel(void *to, uint64_t address, uint64_t size);
/* For %m and %M. Returns how many bytes it read, or raises an error. */
uint32_t spile_read_dump(struct spile_context *c, char *to, int64_t address, int64_t size,
			 bool user);
/* For guru mode. Writes the low `size` bytes of the value, or returns false. */
bool spile_store(uint64_t address, uint32_t size, uint64_t value, bool user);

/* Output ------------------------------------------------------------------------------------- */

/* Opens a record if none is open. Returns whether it has room for `size` more bytes. */
bool spile_make_room(struct spile_context *c, uint32_t size);

/* Starts an item whose arguments take `size` bytes. Returns where they go, or NULL to drop it. */
SPILE_INLINE char *spile_item_start(struct spile_context *c, uint32_t format, uint32_t size)
{
	size += sizeof(format);
	if ((uint64_t)(c->out_end - c->out) < size && !spile_make_room(c, size))
		return NULL;

	char *const item = c->out;

	c->out += size;
	__builtin_memcpy(item, &format, sizeof(format));
	return item + sizeof(format);
}

/* These three write one of an item's arguments, and return where the next goes. */
SPILE_INLINE char *spile_put_number(char *at, int64_t value)
{
	__builtin_memcpy(at, &value, sizeof(value));
	return at + sizeof(value);
}

SPILE_INLINE char *spile_put_string(char *at, const struct spile_string *string)
{
	const uint32_t size = sizeof(*string) + string->length;

	__builtin_memcpy(at, string, size);
	return at + size;
}

SPILE_INLINE char *spile_put_bytes(char *at, const void *bytes, uint32_t length)
{
	__builtin_memcpy(at, &length, sizeof(length));
	__builtin_memcpy(at + sizeof(length), bytes, length);
	return at + sizeof(length) + length;
}

/* Writes an item that has one argument. */
void spile_print_bytes(struct spile_context *c, uint32_t format, const void *bytes,
		       uint32_t length);

#include "runtime/kernel/containers/array.h"
#include "runtime/kernel/containers/deltas.h"
#include "runtime/kernel/containers/locks.h"
#include "runtime/kernel/containers/stripes.h"
#include "runtime/kernel/library.h"
