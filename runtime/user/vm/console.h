/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the guest's console, to explain a guest that ends without a status. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Reads once into `log`, and with `echo` also prints that on stderr. Returns false at the end. */
bool console_read(int console, GString *log, bool echo);
/* Prints, on stderr, the kernel's report of its crash, or else the last lines. */
void console_print_cause(const GString *log);
