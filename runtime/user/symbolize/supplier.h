/* Takes from the module each file that is mapped as code, describes it, and keeps it to name its
 * frames later. */
#pragma once

#include "runtime/user/loader.h"

#include <sys/stat.h>

struct mapped_file {
	char *path;
	int descriptor; /* of the file or of a copy, or -1 */
	struct stat status; /* as it was */
};

/* Returns once the files that are mapped already have been described. */
struct supplier *supplier_start(const struct loaded_module *module, uint32_t needs,
				bool hides_warnings);
/* Waits for it. NULL if there is no such image. */
const struct mapped_file *supplier_file(struct supplier *supplier, uint32_t number);
/* The run must have ended. */
void supplier_finish(struct supplier *supplier);
