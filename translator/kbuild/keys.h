/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys with which root can sign modules for a running kernel that takes no others. */
#pragma once

#include "lib/kernel/release.h"

struct signing_key {
	const char *key, *certificate; /* paths */
	const char *owner; /* such as "DKMS's", or NULL for one that the user named */
};

/*
 * Finds a key that the running kernel trusts. If there is none, the error says what to do. Needs
 * root.
 */
bool keys_find_enrolled(struct release *running, struct signing_key *found, GError **error);

/* Does --make-key: makes Spile's own key unless it exists, and prints how to enrol it. */
bool keys_make_own(GError **error);
