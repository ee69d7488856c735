// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Go's table of functions has the size of the frame at every instruction, even in a stripped
 * program. That becomes ordinary call frame information here, so the module knows nothing of Go.
 * Unlike the frame pointer, it also holds in a prologue, in a leaf and in assembly.
 *
 * A few functions of the runtime change stacks, and each needs a rule of its own: see `specials`.
 * Those that work for a goroutine on its thread's system stack lead back to that goroutine, as in
 * Go's own profiles. They do so through these members of the runtime's structures:
 *
 *   the current g -> m -> curg -> sched.sp
 *
 * All but `curg` have kept their places since Go 1.17, from which on a register holds the current
 * g.
 */
#include "lib/unwind/go_cfi.h"

#include "lib/elf/go_binary.h"

#include <dwarf.h>
#include <string.h>

enum {
	POINTER = 8,
	/* In a runtime.g. */
	G_STACK_LOW_OFFSET = 0,
	G_STACK_HIGH_OFFSET = 8,
	G_M_OFFSET = 48,
	G_SAVED_SP_OFFSET = 56,
	G_SAVED_PC_OFFSET = 64,
};

enum go_frame_kind {
	GO_PLAIN,
	GO_OUTERMOST, /* a thread or a goroutine starts there, or its caller is gone */
	GO_LEAVES_GOROUTINE, /* it saves its stack pointer in the goroutine, and switches */
	GO_GROWS_STACK, /* the same, but it saves its caller's, and moves the goroutine's stack */
	GO_BY_FRAME_POINTER, /* it switches stacks to call the vDSO, and keeps its frame pointer */
	GO_INJECTED, /* a signal's handler made it seem to be called from the interrupted code */
	GO_SIGNAL_RETURN,
};

static const struct {
	const char *name;
	enum go_frame_kind kind;
} specials[] = {
	{ "goexit", GO_OUTERMOST },
	{ "mstart", GO_OUTERMOST },
	{ "rt0_go", GO_OUTERMOST },
	{ "mcall", GO_OUTERMOST },
	{ "systemstack", GO_LEAVES_GOROUTINE },
	{ "asmcgocall", GO_LEAVES_GOROUTINE },
	{ "morestack", GO_GROWS_STACK },
	{ "nanotime1", GO_BY_FRAME_POINTER },
	{ "walltime", GO_BY_FRAME_POINTER },
	{ "walltime1", GO_BY_FRAME_POINTER },
	{ "vgetrandom1", GO_BY_FRAME_POINTER },
	{ "callCgoMmap", GO_BY_FRAME_POINTER },
	{ "callCgoMunmap", GO_BY_FRAME_POINTER },
	{ "callCgoSigaction", GO_BY_FRAME_POINTER },
	{ "asyncPreempt", GO_INJECTED },
	{ "sigreturn", GO_SIGNAL_RETURN },
	{ "sigreturn__sigaction", GO_SIGNAL_RETURN },
};

struct cfi_writer {
	GByteArray *bytes;
	const struct arch *arch;
	const struct go_table *table;
	uint32_t plain_cie, signal_cie; /* their offsets */
	uint32_t curg; /* its offset in a runtime.m, or 0 if the goroutine cannot be found */
};

static enum go_frame_kind kind_of(const char *name)
{
	if (!strcmp(name, "time.now"))
		return GO_BY_FRAME_POINTER;
	if (!strcmp(name, "gogo"))
		return GO_OUTERMOST;
	for (size_t i = 0; g_str_has_prefix(name, "runtime.") && i < G_N_ELEMENTS(specials); i++)
		if (!strcmp(name + strlen("runtime."), specials[i].name))
			return specials[i].kind;
	return GO_PLAIN;
}

static void put_bytes(GByteArray *bytes, uint64_t number, uint32_t size)
{
	g_byte_array_append(bytes, (const uint8_t *)&number, size);
}

/* Writes an opcode and an operand that is not negative, which serves as either kind of LEB128. */
static void put_operation(GByteArray *bytes, uint32_t opcode, uint64_t operand)
{
	put_bytes(bytes, opcode, 1);
	for (; operand >= 0x40; operand >>= 7)
		put_bytes(bytes, operand | 0x80, 1);
	put_bytes(bytes, operand, 1);
}

static void put_opcodes(GByteArray *bytes, const uint8_t *opcodes, uint32_t count)
{
	g_byte_array_append(bytes, opcodes, count);
}

#define PUT(bytes, ...)                                      \
	put_opcodes(bytes, (const uint8_t[]){ __VA_ARGS__ }, \
		    sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* Ends an entry or an expression, whose length of `size` bytes stands at `start`. */
static void set_length(GByteArray *bytes, uint32_t start, uint32_t size)
{
	const uint32_t length = bytes->len - start - size;

	memcpy(bytes->data + start, &length, size);
}

/* Leaves room for a length, and returns its place. */
static uint32_t begin_length(GByteArray *bytes, uint32_t size)
{
	put_bytes(bytes, 0, size);
	return bytes->len - size;
}

/* The data alignment factor is -1, so an offset is a number of bytes below the CFA. */
static uint32_t put_cie(const struct cfi_writer *writer, bool is_signal_frame)
{
	const struct arch_registers *registers = &writer->arch->registers;
	GByteArray *bytes = writer->bytes;
	const uint32_t start = begin_length(bytes, sizeof(uint32_t));

	put_bytes(bytes, 0, sizeof(uint32_t));
	PUT(bytes, 1, 'z');
	if (is_signal_frame)
		PUT(bytes, 'S');
	PUT(bytes, '\0', 1, 0x7f, (uint8_t)registers->return_column, 0);
	put_operation(bytes, DW_CFA_offset | registers->return_column, POINTER);
	set_length(bytes, start, sizeof(uint32_t));
	return start;
}

static void put_load(GByteArray *bytes, uint32_t offset)
{
	put_operation(bytes, DW_OP_plus_uconst, offset);
	PUT(bytes, DW_OP_deref);
}

/* Pushes 1 if the thread has a goroutine, and otherwise 0. */
static void put_has_goroutine(const struct cfi_writer *writer)
{
	put_operation(writer->bytes, DW_OP_breg0 + writer->arch->go.goroutine, G_M_OFFSET);
	PUT(writer->bytes, DW_OP_deref);
	put_load(writer->bytes, writer->curg);
	PUT(writer->bytes, DW_OP_lit1, DW_OP_ge);
}

/*
 * Pushes a member of the thread's goroutine. The module's expressions cannot branch, so with no
 * goroutine the member is read from the current g, which is always there.
 */
static void put_goroutine_member(const struct cfi_writer *writer, uint32_t offset)
{
	const uint32_t current = DW_OP_breg0 + writer->arch->go.goroutine;
	GByteArray *bytes = writer->bytes;

	put_operation(bytes, current, G_M_OFFSET);
	PUT(bytes, DW_OP_deref);
	put_load(bytes, writer->curg);
	PUT(bytes, DW_OP_dup, DW_OP_lit1, DW_OP_ge, DW_OP_lit1, DW_OP_minus);
	put_operation(bytes, current, 0);
	PUT(bytes, DW_OP_and, DW_OP_or);
	put_load(bytes, offset);
}

/* Pushes 1 if the stack pointer is within the goroutine's stack, and otherwise 0. */
static void put_is_on_goroutine(const struct cfi_writer *writer)
{
	const uint32_t stack_pointer = DW_OP_breg0 + writer->arch->registers.stack_pointer;

	put_operation(writer->bytes, stack_pointer, 0);
	put_goroutine_member(writer, G_STACK_LOW_OFFSET);
	PUT(writer->bytes, DW_OP_ge);
	put_goroutine_member(writer, G_STACK_HIGH_OFFSET);
	put_operation(writer->bytes, stack_pointer, 1);
	PUT(writer->bytes, DW_OP_ge, DW_OP_and);
}

/* Replaces the value on top by the goroutine's member, unless the thread is on its stack. */
static void put_saved_if_switched(const struct cfi_writer *writer, uint32_t member)
{
	put_goroutine_member(writer, member);
	PUT(writer->bytes, DW_OP_minus);
	put_is_on_goroutine(writer);
	PUT(writer->bytes, DW_OP_mul);
	put_goroutine_member(writer, member);
	PUT(writer->bytes, DW_OP_plus);
}

/*
 * On the goroutine's own stack, the CFA is `frame_size` above the stack pointer. On any other, it
 * is `saved_distance` above the one that the goroutine saved.
 */
static void put_switched_cfa(const struct cfi_writer *writer, uint32_t frame_size,
			     uint32_t saved_distance)
{
	GByteArray *bytes = writer->bytes;

	PUT(bytes, DW_CFA_def_cfa_expression);

	const uint32_t start = begin_length(bytes, 1);

	put_operation(bytes, DW_OP_breg0 + writer->arch->registers.stack_pointer,
		      frame_size - saved_distance);
	put_saved_if_switched(writer, G_SAVED_SP_OFFSET);
	put_operation(bytes, DW_OP_plus_uconst, saved_distance);
	set_length(bytes, start, 1);
}

/*
 * A stack that has been moved lacks the return address, which is then the saved one. With no
 * goroutine, as in the scheduler, the return address is 0, which ends the stack.
 */
static void put_switched_return_address(const struct cfi_writer *writer, enum go_frame_kind kind)
{
	GByteArray *bytes = writer->bytes;

	put_operation(bytes, DW_CFA_val_expression, writer->arch->registers.return_column);

	const uint32_t start = begin_length(bytes, 1);

	PUT(bytes, DW_OP_lit0 + POINTER, DW_OP_minus, DW_OP_deref);
	if (kind == GO_GROWS_STACK)
		put_saved_if_switched(writer, G_SAVED_PC_OFFSET);
	put_has_goroutine(writer);
	PUT(bytes, DW_OP_mul);
	set_length(bytes, start, 1);
}

/* The kernel has saved every register in the signal's frame, to which the stack pointer points. */
static void put_signal_frame(const struct cfi_writer *writer)
{
	const struct arch *arch = writer->arch;
	GByteArray *bytes = writer->bytes;

	for (uint32_t number = 0; number < arch->go.signal_register_count; number++) {
		put_operation(bytes, DW_CFA_expression, number);

		const uint32_t start = begin_length(bytes, 1);

		put_operation(bytes, DW_OP_breg0 + arch->registers.stack_pointer,
			      arch->go.signal_registers[number]);
		set_length(bytes, start, 1);
	}
}

/* `frame_size` counts the return address. */
static void put_row(const struct cfi_writer *writer, enum go_frame_kind kind, uint32_t frame_size)
{
	const struct arch_registers *registers = &writer->arch->registers;
	GByteArray *bytes = writer->bytes;

	if (kind == GO_LEAVES_GOROUTINE || kind == GO_GROWS_STACK) {
		put_switched_cfa(writer, frame_size, kind == GO_GROWS_STACK ? 0 : frame_size);
	} else if (kind == GO_BY_FRAME_POINTER) {
		const bool has_frame = frame_size > POINTER;

		PUT(bytes, DW_CFA_def_cfa);
		put_operation(bytes,
			      has_frame ? registers->frame_pointer : registers->stack_pointer,
			      has_frame ? 2 * POINTER : POINTER);
	} else {
		put_operation(bytes, DW_CFA_def_cfa_offset, frame_size);
	}
}

static void put_rows(const struct cfi_writer *writer, const struct go_function *function,
		     enum go_frame_kind kind, go_frame_size_list sizes)
{
	uint64_t at = function->start;

	if (kind == GO_LEAVES_GOROUTINE || kind == GO_GROWS_STACK)
		put_switched_return_address(writer, kind);
	LIST_FOR_EACH(run, sizes) {
		const uint64_t distance = run.start - at;
		const uint32_t width = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;

		if (distance) {
			put_bytes(writer->bytes, DW_CFA_advance_loc1 + width / 2, 1);
			put_bytes(writer->bytes, distance, width);
		}
		at = run.start;
		put_row(writer, kind, run.size + POINTER);
	}
}

/* A handler returns to the first byte of a function, and the byte before that is looked up. */
static void put_fde(const struct cfi_writer *writer, const struct go_function *function,
		    struct arena *arena)
{
	const go_frame_size_list sizes = go_frame_sizes(writer->table, function, arena);
	enum go_frame_kind kind = kind_of(function->name);
	const uint64_t first = function->start - (kind == GO_SIGNAL_RETURN);
	GByteArray *bytes = writer->bytes;

	if (!sizes.count)
		return;
	if (!writer->curg && (kind == GO_LEAVES_GOROUTINE || kind == GO_GROWS_STACK))
		kind = GO_OUTERMOST;

	const uint32_t start = begin_length(bytes, sizeof(uint32_t));
	const uint32_t cie = kind == GO_INJECTED || kind == GO_SIGNAL_RETURN ? writer->signal_cie :
									       writer->plain_cie;

	put_bytes(bytes, bytes->len - cie, sizeof(uint32_t));
	put_bytes(bytes, first, POINTER);
	put_bytes(bytes, function->end - first, POINTER);
	PUT(bytes, 0);
	if (kind == GO_OUTERMOST)
		put_operation(bytes, DW_CFA_undefined, writer->arch->registers.return_column);
	else if (kind == GO_SIGNAL_RETURN)
		put_signal_frame(writer);
	else
		put_rows(writer, function, kind, sizes);
	set_length(bytes, start, sizeof(uint32_t));
}

/* The offset is read from the code of the function that compares the current g with it. */
static uint32_t find_curg(struct binary *binary, const struct go_table *table)
{
	struct go_function function;
	struct section code;
	uint32_t offset = 0;

	for (uint32_t i = 0; !offset && i < go_table_function_count(table); i++)
		if (go_function_numbered(table, i, &function) &&
		    !strcmp(function.name, "runtime.systemstack") &&
		    binary_section_at(binary, function.start, &code) && code.bytes &&
		    function.end - code.address <= code.size)
			offset = binary->arch->go.find_curg(code.bytes +
								    (function.start - code.address),
							    function.end - function.start);
	return offset;
}

GByteArray *go_cfi_build(struct binary *binary)
{
	struct cfi_writer writer = { g_byte_array_new(), binary->arch,
				     .table = binary_go_table(binary) };
	struct go_function function;

	if (!writer.table)
		return writer.bytes;

	struct arena *arena = arena_create();

	writer.curg = find_curg(binary, writer.table);
	writer.plain_cie = put_cie(&writer, false);
	writer.signal_cie = put_cie(&writer, true);
	for (uint32_t i = 0; i < go_table_function_count(writer.table); i++)
		if (go_function_numbered(writer.table, i, &function))
			put_fde(&writer, &function, arena);
	arena_destroy(arena);
	return writer.bytes;
}
