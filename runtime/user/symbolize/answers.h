/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a helper reads an ELF file and makes the answers of requests.h, for a run or for a capture.
 */
#pragma once

#include "lib/dwarf/source.h"
#include "lib/elf/debug_search.h"
#include "runtime/user/symbolize/requests.h"

/* A helper does one job, over this channel. */
extern int helper_channel;
/* Opens regular files alone, and asks over the channel for those that it cannot reach. */
extern const struct debug_file_access confined_access;

/* The binary lasts as long as the helper. */
struct binary *open_binary(const char *path, int descriptor, GError **error);
/* Fails if the binary has DWARF that there is no memory for. */
bool check_unpacked(struct binary *binary, GError **error);

void answer_with_text(uint32_t kind, const char *text);
void answer_with_value(enum answer_kind kind, GVariant *floating);
/* The name cut to LONGEST_NAME, or "" for NULL. To be freed. */
char *shortened_name(const char *name);

/* The bodies of ANSWER_FUNCTION: for an address of link time, and for a place that has none. */
GVariant *function_answer(struct binary *binary, uint64_t address, uint32_t lag);
GVariant *unnamed_answer(uint64_t offset);
/* The body of ANSWER_SOURCES. */
GVariant *sources_answer(source_list sources);
