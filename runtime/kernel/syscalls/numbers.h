/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The numbers of the system calls in the processor's native ABI. */
#pragma once

#include "arch_syscall.h"

/* The enum spile_syscall for each number, or SPILE_SYS_NONE for one that Spile does not know. */
extern const u16 spile_calls_by_number[ARCH_SYSCALL_NUMBERS];

/*
 * The number that scripts see for a call. It is the native one, and a call that the native ABI
 * lacks gets one above all of those.
 */
s64 spile_number_of_call(enum spile_syscall call);
/* The inverse of spile_number_of_call(). Returns SPILE_SYS_NONE if no call has the number. */
enum spile_syscall spile_call_numbered(s64 number);
