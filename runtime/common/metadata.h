/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ELF section that makes a module self-contained: NUL-terminated "key=value" entries.
 *
 * The version comes first. Entries of one key are numbered from 0 in the order in which they stand,
 * and records refer to them by that number. A reader passes over keys that it does not know.
 */
#pragma once

#define SPILE_METADATA_SECTION ".spile"

/*
 * The version covers this section, the records and the control calls together. Modules of the older
 * versions are still run. Up to 4 they send no timed events. Up to 3 they know no owners of
 * weights, and no files of JIT compilers. Up to 2 they have a ring for each possible CPU, all in
 * one mapping, and in 1 they also open the traced processes' files themselves.
 */
#define SPILE_FORMAT_VERSION 5

#define SPILE_KEY_VERSION "version="
/* The kernel release that the module was built for. */
#define SPILE_KEY_RELEASE "release="
/* The kernel's build id. Only a module that holds addresses in that build has this key. */
#define SPILE_KEY_KERNEL_BUILD "kernel_build="
/* A program or a library that the script probes: its build id or digest, a space, and its path. */
#define SPILE_KEY_FILE "file="
/* An enum spile_channel, then a printf format. */
#define SPILE_KEY_FORMAT "format="
/* A probe point, as messages name it. */
#define SPILE_KEY_PROBE "probe="
/* "file:line:column" of something that can fail. */
#define SPILE_KEY_SITE "site="
/* Under -t, one for each probe: "file:line:column", a newline, and the point as it was written. */
#define SPILE_KEY_ORIGIN "origin="
/* Under -t, one for each place of struct spile_waits: its name, and then a line for each cause. */
#define SPILE_KEY_WAIT_PLACE "wait_place="
/* An enum spile_global_kind, then a name, which is as in "cpu.top" if examples share the module. */
#define SPILE_KEY_GLOBAL "global="
/* What the script needs to take stacks: the bits of enum spile_stack_need. */
#define SPILE_KEY_STACK_NEEDS "stack_needs="
/* The default triggers. One that is a probe point is built into the module. */
#define SPILE_KEY_START "start_on="
#define SPILE_KEY_STOP "stop_on="
/* The script's name, for a module that was given none. */
#define SPILE_KEY_TITLE "title="
/* The most bytes that a script's string holds. */
#define SPILE_KEY_STRING_ROOM "string_room="

/* The global of tapset/report.stp that spile-run sets to the command, if that is the target. */
#define SPILE_GLOBAL_TARGET_COMMAND "__target_command"
/* That of tapset/narrowing.stp, which gets the name of the cgroup or the container. */
#define SPILE_GLOBAL_NARROWING "__narrowing"

/* What is done with an item. On every channel but the output, an item has one argument, a string,
 * whatever its format says. */
enum spile_channel {
	SPILE_CHANNEL_OUTPUT = 'o',
	SPILE_CHANNEL_WARNING = 'w',
	SPILE_CHANNEL_COMMAND = 'c', /* system() */
	SPILE_CHANNEL_NEXT_FILE = 'n', /* asks for a new -o file */
	SPILE_CHANNEL_HISTOGRAM = 'h', /* the bytes are a struct spile_histogram_table */
};

enum spile_global_kind {
	SPILE_GLOBAL_NUMBER = 'n',
	SPILE_GLOBAL_STRING = 's',
	SPILE_GLOBAL_UNUSED = 'u', /* declared, so it may be set, but the module does not hold it */
};
