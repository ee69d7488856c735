// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/arch/x86_64/x86_64.h"

#include <elf.h>
#include <linux/audit.h>

#define STRINGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The offsets of di, si, dx, r10, r8 and r9 in struct pt_regs. */
static const uint16_t syscall_argument_offsets[] = { 112, 104, 96, 56, 72, 64 };

static const struct symbol_range forbidden_ranges[] = {
	{ "__indirect_thunk_start", "__indirect_thunk_end" },
	{ 0 },
};

static const struct distribution_package qemu_packages[] = {
	{ "debian", "qemu-system-x86" },
	{ "ubuntu", "qemu-system-x86" },
	{ "fedora", "qemu-system-x86-core" },
	{ "arch", "qemu-system-x86" },
	{ "suse", "qemu-x86" },
	{ 0 },
};

static const uint8_t go_registers[] = { X86_64_RAX, X86_64_RBX, X86_64_RCX, X86_64_RDI, X86_64_RSI,
					X86_64_R8,  X86_64_R9,	X86_64_R10, X86_64_R11 };

/* The offsets in a struct ucontext, whose registers start at byte 40. */
static const uint16_t signal_registers[X86_64_REGISTER_COUNT] = {
	[X86_64_R8] = 40,   [X86_64_R9] = 48,	[X86_64_R10] = 56,  [X86_64_R11] = 64,
	[X86_64_R12] = 72,  [X86_64_R13] = 80,	[X86_64_R14] = 88,  [X86_64_R15] = 96,
	[X86_64_RDI] = 104, [X86_64_RSI] = 112, [X86_64_RBP] = 120, [X86_64_RBX] = 128,
	[X86_64_RDX] = 136, [X86_64_RAX] = 144, [X86_64_RCX] = 152, [X86_64_RSP] = 160,
	[X86_64_RIP] = 168,
};

const struct arch x86_64_arch = {
	.name = "x86_64",
	.title = "x86-64",
	.elf_machine = EM_X86_64,
	.audit_arch = AUDIT_ARCH_X86_64,
#ifdef __x86_64__
	.is_host = true,
#endif
	.registers = {
		.count = X86_64_REGISTER_COUNT,
		.first_vector = X86_64_XMM0,
		.vector_count = X86_64_VECTOR_COUNT,
		.vector_argument_count = X86_64_VECTOR_ARGUMENT_COUNT,
		.others = "a register of the x87 or of AVX-512",
		.stack_pointer = X86_64_RSP,
		.frame_pointer = X86_64_RBP,
		.return_column = X86_64_RIP,
		.arguments = x86_64_argument_registers,
		.argument_count = X86_64_ARGUMENT_COUNT,
	},
	.abi = {
		/* The call has pushed the return address. */
		.entry_cfa_offset = X86_64_WORD,
		.place_parameters = x86_64_place_parameters,
		.place_result = x86_64_place_result,
		.tls_block_offset = x86_64_tls_block_offset,
		.loader = "/lib64/ld-linux-x86-64.so.2",
		.musl_loader = "/lib/ld-musl-x86_64.so.1",
		.mutex_size = 40,
		.page_size = 4096,
	},
	.go = {
		.integers = go_registers,
		.integer_count = G_N_ELEMENTS(go_registers),
		/* Go keeps the last one zero. */
		.vector_count = X86_64_VECTOR_COUNT - 1,
		.goroutine = X86_64_R14,
		.signal_registers = signal_registers,
		.signal_register_count = G_N_ELEMENTS(signal_registers),
		.find_curg = x86_64_find_curg,
	},
	.plt = {
		.sections = STRINGS(".plt", ".plt.sec", ".plt.got", ".iplt"),
		.jump_slot = R_X86_64_JUMP_SLOT,
		.glob_dat = R_X86_64_GLOB_DAT,
		.irelative = R_X86_64_IRELATIVE,
		.stub_alignment = 8,
		.stub_size = 16,
		.slot_of = x86_64_plt_slot_of,
	},
	.code = {
		.take_usdt_operand = x86_64_take_usdt_operand,
		.find_global_read = x86_64_find_global_read,
		.match_long_jump = x86_64_match_long_jump,
	},
	.kernel = {
		.config_option = "CONFIG_X86_64",
		.kbuild_name = "x86",
		.lowest_address = UINT64_C(0xffff800000000000),
		.image_title = "an x86 kernel image",
		.find_payload = x86_64_find_payload,
		.syscall_prefix = "__x64_",
		.syscall_argument_offsets = syscall_argument_offsets,
		/* endbr64 has four bytes, and the call of __fentry__ five. */
		.longest_preamble = 9,
		.longest_watchpoint = 8,
		.forbidden_ranges = forbidden_ranges,
		.forbidden_module_sections = STRINGS(".altinstr_replacement"),
		.probe_machinery = STRINGS("*text_poke*", "*int3*", "*_thunk*", "__paravirt*",
					   "paravirt_*", "native_*_fl", "native_irq_*", "startup_*",
					   "secondary_startup_*", "srso_*", "*_untrain_ret"),
	},
	.qemu = {
		.program = "qemu-system-x86_64",
		.packages = qemu_packages,
		.machine_options = "",
		/*
		 * With ERMS or FSRM, the kernel copies memory by "rep movsb", which the emulator
		 * does byte by byte.
		 */
		.emulated_cpu = "max,la57=off,erms=off,fsrm=off",
		.console = "ttyS0",
		.kvm_flags = STRINGS(" vmx ", " svm "),
	},
};
