// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/objects.h"

#include "runtime/kernel/core/long_hit.h"
#include "runtime/kernel/python/code.h"

enum {
	WORD = sizeof(u64),
	MOST_ENTRIES = 1 << 16,

	/* A PyDictKeysObject has an index after these fields, and then its entries. */
	OLD_KEYS_SLOTS = 8,
	OLD_KEYS_COUNT = 32,
	OLD_KEYS_INDEX = 40,
	KEYS_LOG_INDEX_BYTES = 9,
	KEYS_KIND = 10, /* from Python 3.11, the entries have hashes only if this is 0 */
	KEYS_COUNT = 24,
	KEYS_INDEX = 32,

	/* The pointers that Python 3.11 and later keep before an instance. */
	MANAGED_VALUES = -4 * WORD,
	MANAGED_DICT = -3 * WORD,
	FREE_THREADED_MANAGED_DICT = -1 * WORD,
	/* From Python 3.13, a PyDictValues starts with one word of bytes, among them these. */
	VALUES_CAPACITY = 0,
	VALUES_ARE_VALID = 3,
};

/* The entries of a dictionary, or of an instance that shares its keys with others of its type. */
struct entries {
	u64 first_key, count;
	u32 size; /* of one entry: perhaps a hash, then a key and a value */
	u64 values; /* an array that has the values instead, or 0 */
};

bool spile_python_open_objects(struct spile_context *c, struct python_process *process)
{
	if (!spile_python_open(c, process))
		return false;
	process->has_failed = false;
	process->least_work_left = c->work_left - spile_work_for_one_call(c);
	return process->objects->interpreter_modules;
}

bool spile_python_may_go_on(struct python_process *process)
{
	const bool has_work_left = process->c->work_left > process->least_work_left;

	process->has_failed |= !has_work_left;
	return has_work_left;
}

/* Whether the text at an address is the name, up to its NUL. */
static bool spells(struct python_process *process, u64 address, const char *name)
{
	const u32 size = strlen(name) + 1;
	char text[PYTHON_NAME_ROOM];

	return size <= sizeof(text) && spile_python_read(process, text, address, size) &&
	       !memcmp(text, name, size);
}

bool spile_python_type_is_named(struct python_process *process, u64 type, const char *name)
{
	return type && spells(process, python_field(process, type, TYPE_NAME), name);
}

static struct entries entries_of_keys(struct python_process *process, u64 keys, u64 values)
{
	struct entries entries = { .size = 3 * WORD, .values = values };

	if (process->objects->instances == SPILE_PYTHON_DICT_AT_OFFSET) {
		const u64 slots = spile_python_word(process, keys + OLD_KEYS_SLOTS);
		const u32 slot_size = slots <= U8_MAX ? 1 : slots <= U16_MAX ? 2 : 4;

		entries.first_key = keys + OLD_KEYS_INDEX + slots * slot_size + WORD;
		entries.count = spile_python_word(process, keys + OLD_KEYS_COUNT);
		return entries;
	}
	entries.first_key = keys + KEYS_INDEX +
			    BIT_ULL(spile_python_word(process, keys + KEYS_LOG_INDEX_BYTES) % 64);
	entries.count = spile_python_word(process, keys + KEYS_COUNT);
	if ((u8)spile_python_word(process, keys + KEYS_KIND))
		entries.size = 2 * WORD;
	else
		entries.first_key += WORD;
	if (values && process->objects->instances == SPILE_PYTHON_INLINE_VALUES) {
		entries.count = min_t(u64, entries.count,
				      (u8)spile_python_word(process, values + VALUES_CAPACITY));
		entries.values += WORD;
	}
	return entries;
}

static struct entries entries_of_dict(struct python_process *process, u64 dict)
{
	if (!python_is(process, dict, TYPE_IS_DICT))
		return (struct entries){ 0 };
	return entries_of_keys(process, python_field(process, dict, DICT_KEYS),
			       python_field(process, dict, DICT_VALUES));
}

static struct entries entries_of_instance(struct python_process *process, u64 object)
{
	const struct spile_python_objects *objects = process->objects;
	const u64 type = python_type_of(process, object);
	const u64 flags = python_field(process, type, TYPE_FLAGS);
	u64 dict, values = 0;

	if (objects->instances == SPILE_PYTHON_DICT_AT_OFFSET || !(flags & TYPE_HAS_MANAGED_DICT)) {
		const s64 offset = python_field(process, type, TYPE_DICT_OFFSET);

		return entries_of_dict(
			process, offset > 0 ? spile_python_word(process, object + offset) : 0);
	}
	dict = spile_python_word(
		process,
		object + (objects->is_free_threaded ? FREE_THREADED_MANAGED_DICT : MANAGED_DICT));
	if (objects->instances == SPILE_PYTHON_DICT_AND_VALUES) {
		values = spile_python_word(process, object + MANAGED_VALUES);
	} else if (objects->instances == SPILE_PYTHON_DICT_OR_VALUES) {
		values = dict & 1 ? dict + 1 : 0;
	} else if (flags & TYPE_HAS_INLINE_VALUES) {
		values = object + python_field(process, type, TYPE_SIZE);
		values = (u8)spile_python_word(process, values + VALUES_ARE_VALID) ? values : 0;
	}
	if (!values)
		return entries_of_dict(process, dict);
	return entries_of_keys(process, python_field(process, type, objects->type_shared_keys),
			       values);
}

static bool has_entry(struct python_process *process, const struct entries *entries, u32 index)
{
	if (index >= entries->count)
		return false;
	process->has_failed |= index >= MOST_ENTRIES;
	return index < MOST_ENTRIES && spile_python_may_go_on(process);
}

static u64 value_of(struct python_process *process, const struct entries *entries, u32 index)
{
	return spile_python_word(process, entries->values ? entries->values + index * WORD :
							    entries->first_key +
								    index * entries->size + WORD);
}

static u64 item_by_name(struct python_process *process, struct entries entries, const char *name)
{
	const struct spile_python_layout *layout = process->layout;
	const u64 length = strlen(name);

	for (u32 i = 0; has_entry(process, &entries, i); i++) {
		const u64 key = spile_python_word(process, entries.first_key + i * entries.size);

		if (key && spile_python_word(process, key + layout->text_length) == length &&
		    spells(process, key + layout->ascii_size, name))
			return value_of(process, &entries, i);
	}
	return 0;
}

u64 spile_python_item_by_number(struct python_process *process, u64 dict, u64 number)
{
	const struct entries entries = entries_of_dict(process, dict);

	for (u32 i = 0; entries.size == 3 * WORD && has_entry(process, &entries, i); i++) {
		const u64 key_at = entries.first_key + i * entries.size;

		/* A deleted entry may keep its hash, but has no key. */
		if (spile_python_word(process, key_at - WORD) == number &&
		    spile_python_word(process, key_at))
			return value_of(process, &entries, i);
	}
	return 0;
}

u64 spile_python_attribute(struct python_process *process, u64 object, const char *name)
{
	return item_by_name(process, entries_of_instance(process, object), name);
}

u64 spile_python_module(struct python_process *process, u64 interpreter, const char *name)
{
	const struct entries modules = entries_of_dict(
		process,
		spile_python_word(process, interpreter + process->objects->interpreter_modules));

	process->has_failed |= !modules.count;
	return item_by_name(process, modules, name);
}

void spile_python_write_string(struct python_process *process, struct spile_writer *writer,
			       u64 string)
{
	struct code_reader *reader = spile_python_reader(process);
	const s32 length =
		python_is(process, string, TYPE_IS_STRING) ? spile_python_text(reader, string) : 0;

	if (length > 0)
		spile_write_bytes(writer, reader->text, strnlen(reader->text, length));
}
