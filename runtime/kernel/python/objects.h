/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the objects of Python 3: types, dictionaries, attributes and modules.
 *
 * An object is its address in the process, and 0 stands for one that is not there. Every function
 * takes that too, so look-ups can be chained. One that could not finish also sets `has_failed`.
 *
 * The hashes of strings are seeded for each process, so a dictionary is searched from its start.
 */
#pragma once

#include "runtime/kernel/python/process.h"

/* The fields that all versions have in one place, counted from the end of an object's header. */
enum object_field {
	TYPE_NAME = 8,
	TYPE_SIZE = 16,
	TYPE_FLAGS = 152,
	TYPE_BASE = 240,
	TYPE_DICT_OFFSET = 272,
	DICT_KEYS = 16,
	DICT_VALUES = 24,
	SET_MASK = 16,
	SET_TABLE = 24,
	INTEGER_TAG = 0,
	INTEGER_FIRST_DIGIT = 8,
	/* The referent of a weak reference, or the generator that a wrapper drives. */
	WRAPPED_OBJECT = 0,
};

/* Bits of tp_flags. */
enum type_flag {
	TYPE_HAS_INLINE_VALUES = 1 << 2,
	TYPE_HAS_MANAGED_DICT = 1 << 4,
	TYPE_IS_INTEGER = 1 << 24,
	TYPE_IS_STRING = 1 << 28,
	TYPE_IS_DICT = 1 << 29,
};

enum {
	PYTHON_NAME_ROOM = 32 /* for the longest name that is looked for, with its NUL */
};

static inline u64 python_field(struct python_process *process, u64 object, u32 offset)
{
	return object ?
		       spile_python_word(process, object + process->objects->header_size + offset) :
		       0;
}

/* The type is the header's last word. */
static inline u64 python_type_of(struct python_process *process, u64 object)
{
	return object ? spile_python_word(process,
					  object + process->objects->header_size - sizeof(u64)) :
			0;
}

static inline bool python_is(struct python_process *process, u64 object, enum type_flag flag)
{
	return python_field(process, python_type_of(process, object), TYPE_FLAGS) & flag;
}

/* As spile_python_open(), but it also fails for a version whose objects cannot be read. */
bool spile_python_open_objects(struct spile_context *c, struct python_process *process);
/* Whether this call has work left. Every loop whose length the process chooses must ask. */
bool spile_python_may_go_on(struct python_process *process);

bool spile_python_type_is_named(struct python_process *process, u64 type, const char *name);
/* Returns the value of a key that is a non-negative integer below 2^61, which is its own hash. */
u64 spile_python_item_by_number(struct python_process *process, u64 dict, u64 number);
/* Returns an attribute that an instance or a module holds itself. The name must be ASCII. */
u64 spile_python_attribute(struct python_process *process, u64 object, const char *name);
/* Returns a module from the interpreter's sys.modules. */
u64 spile_python_module(struct python_process *process, u64 interpreter, const char *name);
/* Appends the text of a string. It writes nothing for any other object. */
void spile_python_write_string(struct python_process *process, struct spile_writer *writer,
			       u64 string);
