# SPDX-License-Identifier: GPL-2.0-or-later
# Every processor's folder is built, since the target need not be the build machine.

libspile_a_SOURCES += \
	lib/arch/arch.c lib/arch/arch.h \
	lib/arch/registry.h \
	lib/arch/x86_64/abi.c \
	lib/arch/x86_64/arch.c \
	lib/arch/x86_64/bzimage.c \
	lib/arch/x86_64/instructions.c \
	lib/arch/x86_64/link_sites.c lib/arch/x86_64/link_sites.h \
	lib/arch/x86_64/patterns.c \
	lib/arch/x86_64/uprobes.c \
	lib/arch/x86_64/usdt.c \
	lib/arch/x86_64/x86_64.h
