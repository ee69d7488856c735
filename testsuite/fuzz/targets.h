/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each fuzz target accepts any bytes. A sanitizer or an assertion reports a fault. */
#pragma once

#include <glib.h>
#include <stdint.h>

void fuzz_script(const uint8_t *data, size_t size);
void fuzz_format(const uint8_t *data, size_t size);
void fuzz_regex(const uint8_t *data, size_t size);
void fuzz_location(const uint8_t *data, size_t size);
void fuzz_unwinder(const uint8_t *data, size_t size);
void fuzz_names(const uint8_t *data, size_t size);
void fuzz_go_table(const uint8_t *data, size_t size);
void fuzz_jit_files(const uint8_t *data, size_t size);
void fuzz_capture(const uint8_t *data, size_t size);
void fuzz_metadata(const uint8_t *data, size_t size);
