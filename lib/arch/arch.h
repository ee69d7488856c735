/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The boundary for the processor in user space. Whatever the translator and spile-run must know of
 * a processor is a field of struct arch, which lib/arch/NAME/ fills. No file outside lib/arch/
 * names a processor, a register's number or an instruction's bytes. runtime/kernel/arch/NAME/ is
 * the same boundary inside the module.
 *
 * The target chooses the struct, and not the machine that Spile was built on: `release->arch` for a
 * kernel, and `binary->arch` for an ELF file. arch_host() is only for what this process itself
 * does.
 *
 * The rest of Spile takes these for granted on every processor, so they have no field:
 *
 * - Pointers and `long` have 64 bits, and the low byte comes first.
 * - The kernel's addresses have their top bit set, and the stack grows down.
 * - Relocations carry their addends (SHT_RELA).
 *
 * The page size has no field either, since a kernel's configuration can choose it. Code that needs
 * it asks the running system.
 *
 * The hooks that need a disassembler are in a table of their own, for the reason in elf/uprobes.h.
 */
#pragma once

#include "lib/arch/registry.h"
#include "lib/ctypes/variable.h"

/* Registers go by their DWARF numbers everywhere: in formulas, in the module and in @kregister. */
struct arch_registers {
	uint32_t count; /* of the general registers, which are numbered from 0 */
	/* The vector registers that a handler can read, of which the first few pass arguments. */
	uint32_t first_vector, vector_count, vector_argument_count;
	const char *others; /* completes "is in ..." for any other register */
	uint32_t stack_pointer, frame_pointer;
	uint32_t return_column; /* where call frame information has the return address */
	/* The registers that pass a call's first integer arguments, in order. */
	const uint8_t *arguments;
	uint32_t argument_count;
};

/* How far a function's language follows the calling convention of C. */
enum call_convention {
	CONVENTION_C,
	CONVENTION_C_FOR_SCALARS, /* it may pass a struct in a way of its own, as Rust does */
	CONVENTION_UNKNOWN, /* only a scalar result is where C would have it */
};

/* The processor's ELF ABI supplement (psABI). */
struct arch_abi {
	/* The canonical frame address (CFA) less the stack pointer, at a function's entry. */
	int64_t entry_cfa_offset;
	/*
	 * Sets each parameter's pieces, or else its problem, for the function's first instruction.
	 * `result` is the function's type. After one that cannot be placed, none is.
	 */
	void (*place_parameters)(struct arena *arena, c_variable_list parameters,
				 struct ctype *result, enum call_convention convention);
	/*
	 * Sets the pieces of a function's result, or else its problem, for just after the return.
	 */
	void (*place_result)(struct arena *arena, struct c_variable *result,
			     enum call_convention convention);
	/*
	 * How far a program's own TLS block is from the thread pointer, given its PT_TLS segment.
	 */
	int64_t (*tls_block_offset)(uint64_t size, uint64_t alignment);
	/* The path of the dynamic loader, which lists a program's libraries. */
	const char *loader;
	const char *musl_loader; /* the same for programs that use musl */
	/* sizeof(pthread_mutex_t) in glibc, on which the size of Python's GIL depends. */
	uint32_t mutex_size;
	uint32_t page_size; /* the largest unit in which a file's segments may be mapped */
};

/* Go's own calling convention, and its runtime. */
struct arch_go {
	const uint8_t *integers; /* the registers that pass arguments and results, in order */
	uint32_t integer_count, vector_count;
	uint32_t goroutine; /* the register that holds the current runtime.g */
	/* Where a signal's frame has each register, from the stack pointer as the handler returns.
	 */
	const uint16_t *signal_registers;
	uint32_t signal_register_count;
	/*
	 * The offset of `curg` in a runtime.m, from the `size` bytes of runtime.systemstack. It is
	 * 0 if that is not found, or if the release keeps the current g in no register.
	 */
	uint32_t (*find_curg)(const uint8_t *code, uint64_t size);
};

/* The procedure linkage table. */
struct arch_plt {
	const char *const *sections; /* those that hold stubs; ends with NULL */
	uint32_t jump_slot, glob_dat, irelative; /* the types of the GOT's relocations */
	uint32_t stub_alignment; /* a stub may start at each multiple of this in its section */
	uint32_t stub_size; /* the bytes for which a frame is named after the stub */
	/*
	 * The address of the GOT slot that a stub at `address` jumps through, or 0 if no stub
	 * starts there. `code` is the `size` bytes from there to the section's end.
	 */
	uint64_t (*slot_of)(const uint8_t *code, uint64_t size, uint64_t address);
};

/* The little that is read from programs' assembly and machine code with no disassembler. */
struct arch_code {
	/*
	 * Takes one operand of a USDT note off `*text`, as strsep() does. Returns a formula for its
	 * value or, if it sets `in_memory`, for its address. Returns NULL if it cannot be read.
	 */
	const struct formula *(*take_usdt_operand)(struct binary *binary, char **text,
						   bool *in_memory);
	/*
	 * The address of the first pointer-sized global that a small function loads or tests, or 0.
	 * `code` is the function's `size` bytes, which are linked at `address`.
	 */
	uint64_t (*find_global_read)(const uint8_t *code, uint64_t size, uint64_t address);
	/*
	 * Whether the bytes at offset `at` of a function look like part of a jump that could reach
	 * another function. If so, sets `target` to its distance from the start of `code`. The
	 * caller tries every offset and counts votes, so a few false matches do no harm.
	 */
	bool (*match_long_jump)(const uint8_t *code, uint32_t size, uint32_t at, int64_t *target);
};

/* Code between two of the kernel's symbols. */
struct symbol_range {
	const char *start, *end;
};

/* The kernel's port to the processor. */
struct arch_kernel {
	const char *config_option; /* set in the .config of this processor's kernels alone */
	const char *kbuild_name; /* kbuild's ARCH and SRCARCH */
	uint64_t lowest_address; /* of the kernel's part of the address space */

	const char *image_title; /* completes "FILE is not ..." */
	/* The compressed vmlinux, as a slice of a bootable image. NULL for any other file. */
	GBytes *(*find_payload)(GBytes *image);

	/* What stands before "sys_NAME" in the symbol of a system call's entry. */
	const char *syscall_prefix;
	/*
	 * A system call's entry takes a struct pt_regs. These are the offsets of the six arguments
	 * in it.
	 */
	const uint16_t *syscall_argument_offsets;

	/* The most bytes of tracing call and landing pad that precede a function's own code. */
	uint32_t longest_preamble;
	/* A hardware watchpoint covers a power of two of bytes, up to this many. */
	uint32_t longest_watchpoint;

	/* What lib/kernel/hazards.c refuses on this processor alone. Each list ends with NULL. */
	const struct symbol_range *forbidden_ranges;
	const char *const *forbidden_module_sections;
	const char *const *probe_machinery; /* patterns for functions that arm or run probes */
};

struct distribution_package {
	const char *distribution; /* its ID in os-release */
	const char *name;
};

/* How --vm runs a kernel for the processor. */
struct arch_qemu {
	const char *program;
	const struct distribution_package *packages; /* that have the program; ends with NULL */
	const char *machine_options; /* words that choose the board, or "" for the default one */
	const char *emulated_cpu; /* the value of -cpu when there is no KVM */
	const char *console; /* the kernel's name for the first serial port */
	/* KVM works only if /proc/cpuinfo has one of these. Ends with NULL, and may be empty. */
	const char *const *kvm_flags;
};

struct arch {
	/* As `uname -m` prints it. Scripts see it as `arch`, and it names the folders. */
	const char *name;
	const char *title; /* as messages spell it */
	uint16_t elf_machine; /* e_machine */
	uint32_t audit_arch; /* by which a seccomp filter knows the native system calls */
	bool is_host; /* Spile itself was compiled for this processor */

	struct arch_registers registers;
	struct arch_abi abi;
	struct arch_go go;
	struct arch_plt plt;
	struct arch_code code;
	struct arch_kernel kernel;
	struct arch_qemu qemu;
};

#define ARCH_DECLARE(name) extern const struct arch name##_arch;
FOR_EACH_ARCH(ARCH_DECLARE)

/* Every processor in the registry. Ends with NULL. */
extern const struct arch *const arches[];

/* The processor that this process runs on. configure refuses to build for any that is unknown. */
const struct arch *arch_host(void);
/* These return NULL for a processor that is not in the registry. */
const struct arch *arch_named(const char *name);
const struct arch *arch_of_elf_machine(uint16_t machine);
bool arch_is_known(const char *name);

/* The CFA of a function that is at its first instruction. */
const struct formula *arch_entry_cfa(const struct arch *arch, struct arena *arena);
