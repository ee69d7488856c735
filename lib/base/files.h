/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files, folders and descriptors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

void descriptor_close(int *descriptor);
/* For `auto_close int fd = ...`, where a negative value means none. */
#define auto_close __attribute__((cleanup(descriptor_close)))
/* Keeps such a descriptor open, for its new owner. */
void descriptor_disown(int *descriptor);

/* Maps a regular file, and reads any other kind to its end. */
GBytes *file_read(const char *path, GError **error);
GBytes *descriptor_read_all(int descriptor, const char *name, GError **error);
/* Stops once it has more than `most`. */
GBytes *descriptor_read_up_to(int descriptor, size_t most, const char *name, GError **error);
/* Returns a small file's text without the white space around it, or NULL. */
char *file_read_trimmed(const char *path);

/* The address of `size` bytes at `offset`, or NULL if they are not all there. */
const void *bytes_region(GBytes *bytes, size_t offset, size_t size);

/* Readers see the old file or the whole new one. Missing folders are made. */
bool file_replace(const char *path, const void *data, size_t size, GError **error);
/* It need not check its writes. */
typedef bool file_writer(FILE *out, const void *data, GError **error);
/* The same, even after a crash, for a file that holds a run's results. */
bool result_replace(const char *path, file_writer *write, const void *data, GError **error);
/* As open() with O_CREAT. What root traced is for no other user to read, but under sudo a new file
 * is the caller's. */
int result_open(const char *path, int flags);
bool file_replace_bytes(const char *path, GBytes *bytes, GError **error);
bool file_copy(const char *from, const char *to, GError **error);

/* Sets errno on failure. */
bool descriptor_write_all(int descriptor, const void *data, size_t size);
/* A file with no name, which the next program executed inherits. Returns -1 on failure. */
int memory_file_create(GBytes *contents, GError **error);

/* The regular files below `root`, relative to it and sorted. */
GPtrArray *tree_list(const char *root);
void tree_remove(const char *root);
