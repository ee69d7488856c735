/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The named constants that only x86-64 has, for constants/. ../README.md has the contracts. */
#pragma once

#include <asm/prctl.h>

/* clang-format off */
#define ARCH_PRCTL_OPTIONS VALUE(ARCH_SET_GS), VALUE(ARCH_SET_FS), VALUE(ARCH_GET_FS), \
	VALUE(ARCH_GET_GS), VALUE(ARCH_GET_CPUID), VALUE(ARCH_SET_CPUID)
#define ARCH_MAP_FLAGS FLAG(MAP_32BIT),
#define ARCH_PTRACE_REQUESTS VALUE(PTRACE_GETREGS), VALUE(PTRACE_SETREGS), \
	VALUE(PTRACE_GETFPREGS), VALUE(PTRACE_SETFPREGS),
/* clang-format on */
