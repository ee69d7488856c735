/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processors that Spile knows. A new one is a folder beside this file, and an entry here. */
#pragma once

/* Each name is that of a folder, which defines NAME_arch and NAME_uprobes. */
#define FOR_EACH_ARCH(entry) entry(x86_64)

#define ARCH_QUOTED_NAME(name) " " #name
/* The names as one string literal, each after a space. */
#define ARCH_NAMES FOR_EACH_ARCH(ARCH_QUOTED_NAME)
