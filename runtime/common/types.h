/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fixed-width types for code that is built in the kernel, in user space and with no headers. */
#pragma once

/* Generated C defines this. Its types are those of the kernel, which it is linked with. */
#if defined(SPILE_HEADERLESS)
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef _Bool bool;
#define true 1
#define false 0
#define NULL ((void *)0)
#elif defined(__KERNEL__)
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif
