/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What probes on the kernel's code and on programs' have in common. */
#pragma once

#include "lib/elf/marks.h"
#include "translator/providers/provider.h"

/* As struct spile_watch. */
struct watch {
	int32_t pid;
	struct binary *program; /* or NULL */
};

/* The data of their sites. */
struct code_site {
	struct code_place place;
	bool on_return;
	bool is_absolute;
	int64_t return_slots; /* 0 unless the script chose */
	bool is_by_wildcard;
	struct watch watch;
	const struct mark *mark; /* a USDT mark, a stub of the PLT, or NULL */
};

/* Adds .function and .statement, in all their forms, after each head. */
void code_add_forms(struct form_table *table, const char *const *heads);

/* The places that the request's point names in one binary, which it opens. */
place_list code_find_places(const struct site_request *request, struct binary *binary,
			    GError **error);
/* `point` is the request's, with whatever the provider has made exact. */
struct probe_site *code_add_site(struct site_request *request, const struct probe_point *point,
				 struct code_site data);

void code_fill_scope(const struct code_site *data, struct site_scope *scope);
/* How far from the probe its caller's return address must be, or 0. */
int64_t code_caller_distance(const struct code_site *data);

/* A site at the first instruction of the function whose frame `site` runs in. */
struct probe_site *code_site_at_entry(struct arena *arena, const struct probe_site *site);
