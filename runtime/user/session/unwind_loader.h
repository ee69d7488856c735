/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the module the unwind tables that it needs. A thread takes each new image from the module
 * and adds it to the file store, which has the table built, and the table goes back to the module.
 * So do the functions that process.defining() finds in the file. */
#pragma once

#include "runtime/user/symbolize/file_store.h"

/* Returns as file_store_await_initial_files() does. `needs` has the bits of enum spile_stack_need,
 * and `helpers` is NULL for a script with no user stacks. */
struct unwind_loader *unwind_loader_start(int control, uint32_t needs, struct helpers *helpers);
/* The run must have ended. Frees the loader and its file store. */
void unwind_loader_finish(struct unwind_loader *loader);

/* NULL for a script with no user stacks. */
struct file_store *unwind_loader_files(const struct unwind_loader *loader);
