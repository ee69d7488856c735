/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The runtime's source files, and the keys under which what is built from them is cached. The files
 * are read once, so what is compiled is what was hashed even if someone edits them meanwhile.
 */
#pragma once

#include "lib/kernel/release.h"

enum source_role {
	/* A C file that is compiled by itself, and linked into the scripts that need it. */
	SOURCE_PART,
	SOURCE_CONFIGURATION, /* an input of configuration.h, which a part may include too */
	SOURCE_HEADER, /* any other file */
};

struct runtime_source {
	char *name; /* relative to Spile's data folder */
	enum source_role role;
	char *text;
	size_t size;
	char *digest; /* of the name and the text */
};

struct runtime_sources {
	GPtrArray *files; /* of struct runtime_source, without those for other processors */
	/* Each key covers all that the one before it covers. */
	char *configuration_key; /* the kernel, and the files that configure the runtime for it */
	char *headers_key; /* every file but the parts */
	char *whole_key;
};

struct runtime_sources *runtime_sources_read(const struct release *release, GError **error);
void runtime_sources_destroy(struct runtime_sources *sources);

typedef struct runtime_sources runtime_sources_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runtime_sources_owner, runtime_sources_destroy)

/* Writes the files into `work`. With `to_configure`, only those of SOURCE_CONFIGURATION. */
bool runtime_sources_stage(const struct runtime_sources *sources, const char *work,
			   bool to_configure, GError **error);
