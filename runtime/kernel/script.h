/*
 * All that generated C sees. It includes no kernel header, which is what lets a script compile in
 * milliseconds, and it is the whole interface between a script and the runtime.
 */
#pragma once

#include "runtime/common/format.h"
#include "runtime/common/record.h"
#include "runtime/kernel/arch/x86_64/load.h"

#define SPILE_INLINE static inline __attribute__((always_inline))
#define SPILE_COLD __attribute__((cold))
#define spile_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Holds no NUL, and is followed by one. A script's variables all have `string_room` bytes. */
struct spile_string {
	uint32_t length;
	char text[];
};

#define SPILE_STRING_STORAGE(room)             \
	union {                                \
		struct {                       \
			uint32_t length;       \
			char text[(room) + 1]; \
		} initial;                     \
		struct spile_string string;    \
	}

/* What the runtime has to see to when a handler returns. */
enum spile_pending {
	SPILE_PENDING_RECORD = 1,
	SPILE_PENDING_LOCKS = 2,
	SPILE_PENDING_ERROR = 4,
	SPILE_PENDING_UNCATCHABLE = 8,
	SPILE_PENDING_SKIPPED = 16,
	SPILE_UNWINDING = SPILE_PENDING_ERROR | SPILE_PENDING_UNCATCHABLE,
};

/* One run of one handler. */
struct spile_context {
	uint32_t pending;
	uint32_t string_room;
	const struct spile_probe *probe;
	void *event; /* the provider's own */
	void *task;
	char *frames; /* strings live here, as the kernel's stack is small */
	char *out, *out_end; /* the free part of the open record */

	/* Set up only by handlers that need them. */
	int64_t actions_left;
	int64_t nesting_left;
	uint64_t stack_floor;
	const struct spile_lock_use *locks;

	uint32_t error_site;
	struct spile_string *error;
};

/* Tables ------------------------------------------------------------------------------------- */

/* Where a provider's handlers run. */
enum spile_handler_context {
	SPILE_IN_SLEEPABLE,
	SPILE_IN_TASK, /* holding no lock, and outside the scheduler */
	SPILE_IN_INTERRUPT,
};

struct spile_probe {
	void (*handler)(struct spile_context *c);
	int64_t parameters[2]; /* the provider's own, and the order within a group */
	int64_t variant; /* the provider's own too, but no part of the order */
	uint32_t number; /* in the metadata */
	enum spile_handler_context context;
};

struct spile_probe_group {
	const struct spile_provider *provider;
	const struct spile_probe *probes;
	uint32_t count;
};

/* At most one is set. */
struct spile_global {
	int64_t *number;
	struct spile_string *string;
};

struct spile_script {
	const struct spile_probe_group *groups;
	const struct spile_global *globals;
	uint32_t group_count;
	uint32_t global_count;
	uint32_t frames_size;
	uint32_t string_room;
	uint64_t most_actions, most_sleepable_actions;
	uint64_t most_nesting;
	uint64_t most_errors;
	uint64_t most_skipped;
	uint64_t lock_spins;
};

extern const struct spile_script spile_script;

extern const struct spile_provider spile_begin_provider, spile_end_provider, spile_error_provider;
extern const struct spile_provider spile_timer_provider, spile_syscall_provider;

/* Errors ------------------------------------------------------------------------------------- */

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

SPILE_COLD void spile_fail(struct spile_context *c, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
SPILE_COLD void spile_fail_to_read(struct spile_context *c, int64_t address, bool user);
SPILE_COLD void spile_fail_for_actions(struct spile_context *c);
SPILE_COLD void spile_fail_for_nesting(struct spile_context *c);
/* Ends the unwinding if it can be caught. `message` may be NULL. */
SPILE_COLD bool spile_catch(struct spile_context *c, struct spile_string *message);

/* Calls -------------------------------------------------------------------------------------- */

void spile_prepare_nesting(struct spile_context *c);

/* Whether there is room for one more call. Either way, the caller gives `nesting_left` back. */
SPILE_INLINE bool spile_nest(struct spile_context *c)
{
	return --c->nesting_left >= 0 && spile_stack_pointer() >= c->stack_floor;
}

/* Locks -------------------------------------------------------------------------------------- */

struct spile_lock {
	int32_t holders; /* the number of readers, or -1 for a writer */
} __attribute__((aligned(64)));

/* A handler's list is in the order of the globals, and ends with no lock. */
struct spile_lock_use {
	struct spile_lock *lock;
	bool exclusive;
};

bool spile_take_locks(struct spile_context *c, const struct spile_lock_use *uses);

/* The runtime releases them. On false the hit has been skipped, and the handler must return. */
SPILE_INLINE bool spile_lock(struct spile_context *c, const struct spile_lock_use *uses)
{
	return c->pending & SPILE_PENDING_LOCKS || spile_take_locks(c, uses);
}

/* Numbers ------------------------------------------------------------------------------------ */

/* The divisor is not 0. The processor traps on INT64_MIN / -1. */
SPILE_INLINE int64_t spile_divide(int64_t dividend, int64_t divisor)
{
	return divisor == -1 ? (int64_t)(0 - (uint64_t)dividend) : dividend / divisor;
}

SPILE_INLINE int64_t spile_remainder(int64_t dividend, int64_t divisor)
{
	return divisor == -1 ? 0 : dividend % divisor;
}

/* Takes `size` bits from bit `start` of `word`. */
SPILE_INLINE int64_t spile_bits(uint64_t word, uint32_t start, uint32_t size, bool is_signed)
{
	const uint64_t top = word << (64 - start - size);

	return is_signed ? (int64_t)top >> (64 - size) : (int64_t)(top >> (64 - size));
}

/* Strings ------------------------------------------------------------------------------------ */

SPILE_INLINE struct spile_string *spile_string_at(char *frame, uint32_t offset)
{
	return (struct spile_string *)(frame + offset);
}

SPILE_INLINE void spile_string_end_at(struct spile_string *string, uint32_t length)
{
	string->length = length;
	string->text[length] = '\0';
}

void spile_string_copy(struct spile_string *to, const struct spile_string *from);
int32_t spile_string_compare(const struct spile_string *a, const struct spile_string *b);

SPILE_INLINE bool spile_string_equal(const struct spile_string *a, const struct spile_string *b)
{
	return a->length == b->length && !spile_string_compare(a, b);
}

/* These cut what does not fit, silently. */
void spile_append(const struct spile_context *c, struct spile_string *to,
		  const struct spile_string *from);
void spile_append_number(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, int64_t value);
void spile_append_string(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, const struct spile_string *from);
/* Follows a sprintf whose conversions can write a NUL. */
void spile_string_end_at_nul(struct spile_string *string);

/* Output ------------------------------------------------------------------------------------- */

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

#include "runtime/kernel/library.h"
