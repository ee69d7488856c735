// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/python/python_versions.h"

#include <glib.h>

#define GIL_OF_PYTHON_3 .gil_holder = 8, .gil_locked = 16
#define STRINGS_OF_PYTHON_3 \
	.bytes_length = 16, .bytes_data = 32, .text_length = 16, .text_state = 32

/* clang-format off */
#define LAYOUT_OF_3_8 \
	GIL_OF_PYTHON_3, STRINGS_OF_PYTHON_3, .ascii_size = 48, .frames = SPILE_PYTHON_OBJECTS, \
	.interpreter_threads = 8, .thread_next = 8, .thread_id = 176, .thread_frame = 24, \
	.frame_previous = 24, .frame_code = 32, \
	.code_name = 112, .code_file = 104, .code_first_line = 40, .code_lines = 120

#define LAYOUT_BY_DEBUG_OFFSETS { .frames = SPILE_PYTHON_SHIMMED, .lines = SPILE_PYTHON_LOCATIONS }
#define OWN(name, word) { offsetof(struct python_version, name), word }
#define FIELD(name, word) OWN(layout.name, word)
#define OBJECTS(name, word) OWN(objects.name, word)

#define OBJECTS_OF_3_8 \
	.header_size = 16, .instances = SPILE_PYTHON_DICT_AT_OFFSET, .code_bytecode = 48, \
	.awaited_depth = 1, .task_coroutine_gap = 8
#define OBJECTS_OF_3_11 \
	.header_size = 16, .generators = SPILE_PYTHON_EMBEDDED_FRAME, .state_created = -2, .frame_stack = 72, \
	.frame_stack_top = 64, .awaited_depth = 1, .task_coroutine_gap = 8
#define OBJECTS_OF_3_14 \
	.instances = SPILE_PYTHON_INLINE_VALUES, .generators = SPILE_PYTHON_STACK_REFERENCES, \
	.generator_frame = 56, .generator_state = 51

static const struct python_debug_offset offsets_of_3_13[] = {
	OWN(runtime_interpreters, 5), FIELD(interpreter_next, 8), FIELD(interpreter_threads, 9),
	FIELD(interpreter_gil, 14), OWN(interpreter_own_gil, 15), FIELD(gil_locked, 17), FIELD(gil_holder, 18),
	FIELD(thread_next, 21), FIELD(thread_frame, 23), FIELD(thread_id, 24),
	FIELD(frame_previous, 29), FIELD(frame_code, 30), FIELD(frame_position, 31), FIELD(frame_mark, 33),
	FIELD(code_file, 35), FIELD(code_name, 36), FIELD(code_lines, 38), FIELD(code_first_line, 39),
	FIELD(code_instructions, 43), OWN(code_size, 43),
	FIELD(bytes_length, 65), FIELD(bytes_data, 66), FIELD(text_state, 68), FIELD(text_length, 69), FIELD(ascii_size, 70),
	OBJECTS(interpreter_modules, 11), OBJECTS(gil_enabled, 16), OBJECTS(frame_stack, 32), OBJECTS(header_size, 44),
	{ 0 },
};

static const struct python_debug_offset offsets_of_3_14[] = {
	OWN(runtime_interpreters, 5), FIELD(interpreter_next, 8), FIELD(interpreter_threads, 9),
	FIELD(interpreter_gil, 15), OWN(interpreter_own_gil, 16), FIELD(gil_locked, 18), FIELD(gil_holder, 19),
	FIELD(thread_next, 24), FIELD(thread_frame, 26), FIELD(thread_id, 27),
	FIELD(frame_previous, 32), FIELD(frame_code, 33), FIELD(frame_position, 34), FIELD(frame_mark, 36),
	FIELD(code_file, 40), FIELD(code_name, 41), FIELD(code_lines, 43), FIELD(code_first_line, 44),
	FIELD(code_instructions, 48), OWN(code_size, 48),
	FIELD(bytes_length, 75), FIELD(bytes_data, 76), FIELD(text_state, 78), FIELD(text_length, 79), FIELD(ascii_size, 80),
	OBJECTS(interpreter_modules, 12), OBJECTS(gil_enabled, 17), OBJECTS(frame_stack_top, 37), OBJECTS(frame_copy, 38),
	OBJECTS(code_copies, 49), OBJECTS(header_size, 50),
	{ 0 },
};

static const struct python_debug_offset offsets_of_3_15[] = {
	OWN(runtime_interpreters, 5), FIELD(interpreter_next, 8), FIELD(interpreter_threads, 9),
	FIELD(interpreter_gil, 15), OWN(interpreter_own_gil, 16), FIELD(gil_locked, 18), FIELD(gil_holder, 19),
	FIELD(thread_next, 24), FIELD(thread_frame, 26), FIELD(thread_id, 30),
	FIELD(frame_previous, 40), FIELD(frame_code, 41), FIELD(frame_position, 42), FIELD(frame_mark, 44),
	FIELD(code_file, 48), FIELD(code_name, 49), FIELD(code_lines, 51), FIELD(code_first_line, 52),
	FIELD(code_instructions, 56), OWN(code_size, 56),
	FIELD(bytes_length, 87), FIELD(bytes_data, 88), FIELD(text_state, 90), FIELD(text_length, 91), FIELD(ascii_size, 92),
	OBJECTS(interpreter_modules, 12), OBJECTS(gil_enabled, 17), OBJECTS(frame_stack_top, 45), OBJECTS(frame_copy, 46),
	OBJECTS(code_copies, 57), OBJECTS(header_size, 58),
	{ 0 },
};

static const struct python_version versions[] = {
	{ 207, .code_size = 128, .layout = {
		.frames = SPILE_PYTHON_OBJECTS, .lines = SPILE_PYTHON_UNSIGNED_STEPS, .position_unit = 1,
		.interpreter_threads = 8, .thread_id = 144, .thread_frame = 16,
		.frame_previous = 24, .frame_code = 32, .frame_position = 120,
		.code_name = 88, .code_file = 80, .code_first_line = 96, .code_lines = 104,
		.bytes_length = 16, .bytes_data = 36 }, .objects = { .header_size = 16 } },
	{ 308, .code_size = 176, .runtime_interpreters = 32, .runtime_gil = 1152, .layout = {
		LAYOUT_OF_3_8, .lines = SPILE_PYTHON_SIGNED_STEPS, .position_unit = 1, .frame_position = 104 }, .objects = {
		OBJECTS_OF_3_8, .interpreter_modules = 56, .generators = SPILE_PYTHON_NO_STATE, .frame_stack_top = 72 } },
	{ 309, .code_size = 176, .runtime_interpreters = 32, .runtime_gil = 352, .layout = {
		LAYOUT_OF_3_8, .lines = SPILE_PYTHON_SIGNED_STEPS, .position_unit = 1, .frame_position = 104 }, .objects = {
		OBJECTS_OF_3_8, .interpreter_modules = 856, .generators = SPILE_PYTHON_NO_STATE, .frame_stack_top = 72 } },
	{ 310, .code_size = 176, .runtime_interpreters = 32, .runtime_gil = 352, .layout = {
		LAYOUT_OF_3_8, .lines = SPILE_PYTHON_RANGES, .position_unit = 2, .frame_position = 96 }, .objects = {
		OBJECTS_OF_3_8, .interpreter_modules = 856, .generators = SPILE_PYTHON_STATE_IN_FRAME,
		.generator_state = 108, .state_created = -2, .frame_stack = 64, .frame_stack_top = 80 } },
	{ 311, .code_size = 184, .runtime_interpreters = 40, .runtime_gil = 360, .layout = {
		GIL_OF_PYTHON_3, STRINGS_OF_PYTHON_3, .ascii_size = 48,
		.frames = SPILE_PYTHON_MARKED, .lines = SPILE_PYTHON_LOCATIONS, .interpreter_threads = 16,
		.thread_next = 8, .thread_id = 152, .thread_call = 56, .thread_frame = 8, .call_previous = 16,
		.frame_previous = 48, .frame_code = 32, .frame_position = 56, .frame_mark = 68,
		.code_name = 120, .code_file = 112, .code_first_line = 72, .code_lines = 136, .code_instructions = 184 },
	  .objects = {
		OBJECTS_OF_3_11, .interpreter_modules = 888, .instances = SPILE_PYTHON_DICT_AND_VALUES,
		.type_shared_keys = 856, .generator_frame = 64, .generator_state = 59 } },
	{ 312, .code_size = 192, .runtime_interpreters = 40, .layout = {
		GIL_OF_PYTHON_3, STRINGS_OF_PYTHON_3, .ascii_size = 40,
		.frames = SPILE_PYTHON_SHIMMED, .lines = SPILE_PYTHON_LOCATIONS, .interpreter_threads = 72, .interpreter_gil = 384,
		.thread_next = 8, .thread_id = 136, .thread_call = 56, .thread_frame = 0,
		.frame_previous = 8, .frame_code = 0, .frame_position = 56, .frame_mark = 70,
		.code_name = 120, .code_file = 112, .code_first_line = 68, .code_lines = 136, .code_instructions = 192 },
	  .objects = {
		OBJECTS_OF_3_11, .interpreter_modules = 944, .instances = SPILE_PYTHON_DICT_OR_VALUES,
		.type_shared_keys = 864, .generator_frame = 56, .generator_state = 51 } },
	{ 313, .layout = LAYOUT_BY_DEBUG_OFFSETS, .debug_offsets = offsets_of_3_13, .objects = {
		.instances = SPILE_PYTHON_INLINE_VALUES, .type_shared_keys = 864,
		.generators = SPILE_PYTHON_STATE_TELLS_AWAIT, .generator_frame = 56, .generator_state = 51,
		.state_created = -3, .frame_stack_top = 64, .awaited_depth = 1, .task_coroutine_gap = 16 } },
	{ 314, .layout = LAYOUT_BY_DEBUG_OFFSETS, .debug_offsets = offsets_of_3_14,
	  .free_threaded_state_shift = 6, .objects = {
		OBJECTS_OF_3_14, .type_shared_keys = 864, .state_created = -3, .awaited_depth = 1 } },
	{ 315, .layout = LAYOUT_BY_DEBUG_OFFSETS, .debug_offsets = offsets_of_3_15,
	  .free_threaded_state_shift = 6, .objects = {
		OBJECTS_OF_3_14, .type_shared_keys = 872, .state_running = 4, .awaited_depth = 2 } },
};

const struct python_version_marker python_version_markers[] = {
	{ "PyModule_AddObjectRef", 310 }, { "PyCMethod_New", 309 }, { "PyStatus_Ok", 308 }, { "PyContext_New", 307 },
	{ "PyOS_FSPath", 306 }, { "PyCoro_New", 305 }, { "PyMem_RawMalloc", 304 }, { "PyUnicode_New", 303 },
	{ "PyCapsule_New", 207 }, { NULL, 206 },
};
/* clang-format on */

const struct python_version *python_version_find(uint32_t number)
{
	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
		if (versions[i].number == number)
			return &versions[i];
	return NULL;
}
