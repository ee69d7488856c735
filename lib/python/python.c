// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/python/python.h"

#include "lib/base/failure.h"
#include "lib/python/python_versions.h"

#include <string.h>

#define DEBUG_OFFSETS_COOKIE "xdebugpy"
#define ASYNCIO_OFFSETS_SECTION ".AsyncioDebug"

enum {
	TYPE_NAME_AT = 8, /* the offset of tp_name, from the end of a type object's header */
	TYPE_SIZE_AT = 16, /* and of tp_basicsize */
	FREE_THREADED_WORD = 2, /* in _Py_DebugOffsets */
	SEMAPHORE_SIZE = 32,
	CONDITION_SIZE = 48,
	LOCK_FLAG_SIZE = 8, /* what precedes the condition and the mutex in a lock of Python 2 */
	GIL_FIELDS_SIZE = 24, /* from the holder to the two such pairs, in the GIL of Python 3 */
	FEWEST_JUMPS_TO_A_COLD_PART = 32,
};

static uint64_t address_of(struct binary *binary, const char *name)
{
	const struct symbol *symbol = binary_find_symbol(binary, name);

	return symbol ? symbol->address : 0;
}

/* The `size` bytes at an address, or NULL unless the file holds them all. */
static const uint8_t *bytes_at(struct binary *binary, uint64_t address, uint64_t size)
{
	struct section section;

	return binary_section_at(binary, address, &section) && section.bytes &&
			       size <= section.size - (address - section.address) ?
		       section.bytes + (address - section.address) :
		       NULL;
}

static uint32_t number_at(struct binary *binary, uint64_t address)
{
	const uint8_t *bytes = bytes_at(binary, address, sizeof(uint32_t));
	uint32_t number = 0;

	if (bytes)
		memcpy(&number, bytes, sizeof(number));
	return number;
}

static uint32_t version_of(struct binary *binary)
{
	const uint64_t stated = address_of(binary, "Py_Version");
	const struct python_version_marker *marker = python_version_markers;

	if (stated)
		return (number_at(binary, stated) >> 24) * 100 +
		       (number_at(binary, stated) >> 16 & 0xff);
	while (marker->symbol && !address_of(binary, marker->symbol))
		marker++;
	return marker->number;
}

/*
 * Python 2 does not export its variables, only tiny functions that load or test them. Returns the
 * address of the variable that such a function reads, or 0.
 */
static uint64_t variable_read_by(struct binary *binary, const char *name)
{
	const struct symbol *function = binary_find_symbol(binary, name);
	const uint8_t *code = function ? bytes_at(binary, function->address, function->size) : NULL;

	return code ? binary->arch->code.find_global_read(code, function->size, function->address) :
		      0;
}

/*
 * A stripped file does not name the cold part of the interpreter's loop. It is taken to be the
 * function that most of the loop's jumps lead to.
 */
static void find_cold_part(const struct arch *arch, const uint8_t *code, const GArray *functions,
			   struct spile_python *python)
{
	const struct spile_function_entry *entries = (const void *)functions->data;
	g_autofree uint32_t *jumps = g_new0(uint32_t, functions->len + 1);
	uint32_t most = FEWEST_JUMPS_TO_A_COLD_PART;

	for (uint32_t at = 0; at < python->loop[0].size; at++) {
		int64_t target;

		if (!arch->code.match_long_jump(code, python->loop[0].size, at, &target) ||
		    (target >= 0 && target < python->loop[0].size))
			continue;

		const uint32_t next = spile_entries_up_to(entries, functions->len, sizeof(*entries),
							  python->loop[0].start + (uint32_t)target);

		if (next && next < functions->len && ++jumps[next] > most) {
			most = jumps[next];
			python->loop[1].start = entries[next - 1].start;
			python->loop[1].size = entries[next].start - entries[next - 1].start;
		}
	}
}

static const char *read_debug_offsets(struct binary *binary, uint64_t runtime,
				      struct python_version *version)
{
	const uint8_t *cookie = bytes_at(binary, runtime, strlen(DEBUG_OFFSETS_COOKIE));

	if (!cookie || memcmp(cookie, DEBUG_OFFSETS_COOKIE, strlen(DEBUG_OFFSETS_COOKIE)) != 0)
		return "it has no table of offsets";
	version->objects.is_free_threaded =
		number_at(binary, runtime + FREE_THREADED_WORD * sizeof(uint64_t));
	if (version->objects.is_free_threaded)
		version->objects.text_state_shift = version->free_threaded_state_shift;
	for (const struct python_debug_offset *entry = version->debug_offsets; entry->word; entry++)
		G_STRUCT_MEMBER(uint32_t, version, entry->field) =
			number_at(binary, runtime + entry->word * sizeof(uint64_t));
	version->layout.gil_holder -= version->interpreter_own_gil;
	version->layout.gil_locked -= version->interpreter_own_gil;
	if (version->objects.is_free_threaded)
		version->objects.gil_enabled -= version->interpreter_own_gil;
	return NULL;
}

static bool has_usual_objects(struct binary *binary, const struct python_version *version)
{
	const uint64_t type = address_of(binary, "PyCode_Type") + version->objects.header_size;

	return !g_strcmp0(
		       binary_read_string(binary, binary_read_pointer(binary, type + TYPE_NAME_AT)),
		       "code") &&
	       number_at(binary, type + TYPE_SIZE_AT) == version->code_size;
}

/*
 * Fills in the layout and the link-time addresses of the interpreter's state. Returns NULL, or what
 * is wrong.
 */
static const char *find_layout(struct binary *binary, struct python_version *version,
			       struct spile_python *python)
{
	const uint32_t pair_size = CONDITION_SIZE + binary->arch->abi.mutex_size;
	const uint64_t runtime = address_of(binary, "_PyRuntime");
	const char *problem =
		version->debug_offsets ? read_debug_offsets(binary, runtime, version) : NULL;

	if (problem || !has_usual_objects(binary, version))
		return problem ?: "its objects have an unusual layout";
	python->layout = version->layout;
	if (version->runtime_interpreters) {
		python->interpreters = runtime + version->runtime_interpreters;
		python->gil = runtime + version->runtime_gil;
		python->layout.gil_size =
			version->layout.gil_holder + GIL_FIELDS_SIZE + 2 * pair_size;
		return runtime ? NULL : "it does not export _PyRuntime";
	}
	python->interpreters = variable_read_by(binary, "PyInterpreterState_Head");
	python->gil = variable_read_by(binary, "PyEval_ThreadsInitialized");
	python->running = address_of(binary, "_PyThreadState_Current");
	python->layout.gil_size =
		binary_mentions(binary, "sem_wait") ? SEMAPHORE_SIZE : LOCK_FLAG_SIZE + pair_size;
	return python->interpreters && python->gil && python->running ?
		       NULL :
		       "its threads cannot be found";
}

/* A quick test of the string tables, which spares reading the symbols of nearly every file. */
static bool may_hold_python(struct binary *binary)
{
	static const char *const tables[] = { ".dynstr", ".strtab" };
	static const char hint[] = "PyInterpreterState_Head";
	struct section names;

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (binary_section_named(binary, tables[i], &names) && names.bytes &&
		    memmem(names.bytes, names.size, hint, sizeof(hint)))
			return true;
	return false;
}

/* `objects` is NULL for a module that cannot be told of them. */
static bool find_interpreter(struct binary *binary, const GArray *functions,
			     struct spile_python *python, struct spile_python_objects *objects,
			     GError **error)
{
	if (!may_hold_python(binary))
		return true;

	const struct symbol *loop = binary_find_symbol(binary, "_PyEval_EvalFrameDefault") ?:
					    binary_find_symbol(binary, "PyEval_EvalFrameEx");
	const uint8_t *code =
		loop && loop->is_code ? bytes_at(binary, loop->address, loop->size) : NULL;
	struct spile_python found = { 0 };
	uint64_t offset;

	if (address_of(binary, "PyPyInterpreterState_Head"))
		return fail(error, "%s is PyPy, whose frames Spile cannot read", binary->path);
	if (!code || !binary_offset_of(binary, loop->address, &offset))
		return true;
	found.version = version_of(binary);

	const struct python_version *known = python_version_find(found.version);
	struct python_version version = known ? *known : (struct python_version){ 0 };
	const char *problem =
		known ? find_layout(binary, &version, &found) : "that version is unknown";

	if (!problem && !objects && version.objects.is_free_threaded)
		problem = "it is a free-threaded build";
	if (problem)
		return fail(error, "cannot read the frames of Python %u.%u in %s: %s",
			    found.version / 100, found.version % 100, binary->path, problem);
	found.interpreters -= loop->address - offset;
	found.gil -= loop->address - offset;
	found.running -= found.running ? loop->address - offset : 0;
	found.loop[0].start = (uint32_t)offset;
	found.loop[0].size = (uint32_t)loop->size;
	find_cold_part(binary->arch, code, functions, &found);
	*python = found;
	if (objects)
		*objects = version.objects;
	return true;
}

/* Leaves `tasks` alone unless the file has the _asyncio module's table of offsets. */
static void find_task_offsets(struct binary *binary, struct spile_python_tasks *tasks)
{
	struct {
		uint64_t task_size, task_name, unused_in_task[3], task_coroutine, task_node;
		uint64_t interpreter_size, interpreter_tasks;
		uint64_t thread_size, unused_in_thread[2], thread_tasks;
	} table;
	struct section section;

	if (!binary_section_named(binary, ASYNCIO_OFFSETS_SECTION, &section) || !section.bytes ||
	    section.size != sizeof(table))
		return;
	memcpy(&table, section.bytes, sizeof(table));
	*tasks = (struct spile_python_tasks){
		.task_node = (uint32_t)table.task_node,
		.task_coroutine = (uint32_t)table.task_coroutine,
		.task_name = (uint32_t)table.task_name,
		.interpreter_tasks = (uint32_t)table.interpreter_tasks,
		.thread_tasks = (uint32_t)table.thread_tasks,
	};
}

bool binary_find_python(struct binary *binary, const GArray *functions, struct spile_python *python,
			GString *texts, GError **error)
{
	struct spile_python_extension extension = { 0 };

	if (!find_interpreter(binary, functions, python, texts ? &extension.objects : NULL, error))
		return false;
	if (!texts)
		return true;
	find_task_offsets(binary, &extension.tasks);
	if (python->version || extension.tasks.task_node) {
		python->extension = (uint32_t)texts->len;
		g_string_append_len(texts, (const char *)&extension, sizeof(extension));
		/* The module refuses texts that do not end with a NUL. */
		g_string_append_c(texts, '\0');
	}
	return true;
}
