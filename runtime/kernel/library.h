/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The intrinsics' prototypes, made from runtime/common/intrinsics.def, which has their contracts,
 * and the bodies of those that are inline. This file is part of script.h.
 */
#pragma once

#include "runtime/common/intrinsics.h"

/* clang-format off */
#define SPILE_RETURNS_LONG(symbol, ...) int64_t symbol(struct spile_context *c, ##__VA_ARGS__)
#define SPILE_RETURNS_VOID(symbol, ...) void symbol(struct spile_context *c, ##__VA_ARGS__)
#define SPILE_RETURNS_STRING(symbol, ...) \
	SPILE_RETURNS_VOID(symbol, struct spile_string *result, ##__VA_ARGS__)

#define LONG(name) int64_t name
#define STRING(name) const struct spile_string *name
#define ENUM(tag, name) int64_t name
#define INTRINSIC(result, symbol, traits, ...) SPILE_RETURNS_##result(symbol, ##__VA_ARGS__);
#define INLINE_INTRINSIC(...) SPILE_INLINE INTRINSIC(__VA_ARGS__)
#define INTRINSIC_VARIANT(name, symbol, traits)
/* clang-format on */
#include "runtime/common/intrinsics.def"

/* For the intrinsics' own use: an unsigned number of `size` bytes, or an error at a bad address. */
int64_t spile_kernel_number(struct spile_context *c, int64_t address, int64_t size);

/* The processes that a run is about. The ids are those of the initial pid namespace. */
struct spile_processes {
	int32_t target, tracer;
	/* A bit for each of `family_size` ids, which is set for the target and its descendants. */
	const volatile uint64_t *family;
	uint64_t family_size; /* 0 unless the family is being followed */
	void *cgroup; /* the `struct cgroup` that the run is narrowed to, or NULL */
	bool covers_all; /* a report chooses by name among all processes, though there is a target
			  */
};

extern struct spile_processes spile_processes;

SPILE_INLINE int64_t spile_target(struct spile_context *c)
{
	return spile_processes.target;
}

SPILE_INLINE void spile_run_before_start(struct spile_context *c)
{
}

SPILE_INLINE int64_t spile_chosen_cgroup(struct spile_context *c)
{
	return (int64_t)spile_processes.cgroup;
}

SPILE_INLINE int64_t spile_tracer_pid(struct spile_context *c)
{
	return spile_processes.tracer;
}

SPILE_INLINE int64_t spile_descends_from_target(struct spile_context *c, int64_t pid)
{
	const uint64_t id = (uint64_t)pid;

	return id < spile_processes.family_size && spile_processes.family[id / 64] >> id % 64 & 1;
}

SPILE_INLINE int64_t spile_current_task(struct spile_context *c)
{
	return (int64_t)c->task;
}

SPILE_INLINE int64_t spile_string_length(struct spile_context *c, const struct spile_string *string)
{
	return string->length;
}

SPILE_INLINE int64_t spile_register(struct spile_context *c, int64_t number)
{
	return (int64_t)*spile_register_in(c->registers, number);
}

SPILE_INLINE int64_t spile_set_register(struct spile_context *c, int64_t number, int64_t value)
{
	return (int64_t)(*spile_register_in(c->registers, number) = (uint64_t)value);
}

SPILE_INLINE int64_t spile_point_number(struct spile_context *c)
{
	return c->probe->number;
}

SPILE_INLINE int64_t spile_event_word(struct spile_context *c, int64_t index)
{
	return ((const int64_t *)c->event)[index];
}

SPILE_INLINE int64_t spile_set_event_word(struct spile_context *c, int64_t index, int64_t value)
{
	return ((int64_t *)c->event)[index] = value;
}

SPILE_INLINE int64_t spile_kernel_address(struct spile_context *c, int64_t offset)
{
	return (int64_t)spile_kernel_anchor + offset;
}

SPILE_INLINE void spile_name_of_live_task(struct spile_context *c, struct spile_string *result,
					  int64_t address)
{
	const volatile spile_word *name = (const volatile spile_word *)address;

	if (spile_unlikely(c->string_room < 2 * sizeof(*name)))
		spile_kernel_string(c, result, address, 2 * sizeof(*name) - 1);
	else if (!spile_put_word(result, 0, name[0]))
		spile_put_word(result, sizeof(*name), name[1] << 8 >> 8);
}

/* A task's name has 16 bytes, of which the last is ignored. */
SPILE_INLINE void spile_name_of_task(struct spile_context *c, struct spile_string *result,
				     int64_t address)
{
	uint64_t word;
	bool is_read = c->string_room >= 2 * sizeof(word) &&
		       spile_load((uint64_t)address, sizeof(word), &word);

	if (is_read && !spile_put_word(result, 0, word)) {
		is_read = spile_load((uint64_t)address + sizeof(word), sizeof(word), &word);
		if (is_read)
			spile_put_word(result, sizeof(word), word << 8 >> 8);
	}
	if (spile_unlikely(!is_read))
		spile_kernel_string(c, result, address, 2 * sizeof(word) - 1);
}
