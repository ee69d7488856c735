/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files, folders and descriptors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Closes the descriptor unless it is negative, and sets it to -1. */
void descriptor_close(int *descriptor);
/* For `auto_close int fd = ...`, where a negative value means none. */
#define auto_close __attribute__((cleanup(descriptor_close)))
/* Keeps an auto_close descriptor open, for its new owner. */
void descriptor_disown(int *descriptor);

/* Maps a regular file, and reads any other kind to its end. */
GBytes *file_read(const char *path, GError **error);
/* If file_read() mapped the file, lets its pages leave this process until they are next read. */
void file_release_pages(GBytes *file);
/* Reads to the end, or fails at 256 MB. `name` is for the error. */
GBytes *descriptor_read_all(int descriptor, const char *name, GError **error);
/* Reads to the end, or until it has more than `most` bytes, which is no error. */
GBytes *descriptor_read_up_to(int descriptor, size_t most, const char *name, GError **error);
/* Returns a small file's text without the white space around it, or NULL. */
char *file_read_trimmed(const char *path);

/* The address of `size` bytes at `offset`, or NULL if they are not all there. */
const void *bytes_region(GBytes *bytes, size_t offset, size_t size);

/* Writes a file so that readers see the old one or the whole new one. Missing folders are made. */
bool file_replace(const char *path, const void *data, size_t size, GError **error);
/* Writes a file's contents. It need not check its writes, since the caller checks the stream. */
typedef bool file_writer(FILE *out, const void *data, GError **error);
/*
 * As file_replace(), for a run's results: the file is synced, and is owned as result_open() says.
 */
bool result_replace(const char *path, file_writer *write, const void *data, GError **error);
/*
 * As open() with O_CREAT, for a run's results. No other user may read a file that root makes, but
 * under sudo it is given to the user who ran sudo.
 */
int result_open(const char *path, int flags);
/* Empties a regular file that result_open() opened, and makes it as private as a new one. Sets
 * errno on failure. */
bool result_start_afresh(int descriptor);
/* Both replace the file as file_replace() does. */
bool file_replace_bytes(const char *path, GBytes *bytes, GError **error);
bool file_copy(const char *from, const char *to, GError **error);

/* Writes it all, and waits if the descriptor is non-blocking. Sets errno on failure. */
bool descriptor_write_all(int descriptor, const void *data, size_t size);
/* A file with no name, which the next program executed inherits. Returns -1 on failure. */
int memory_file_create(GBytes *contents, GError **error);

/*
 * The regular files below `root`, relative to it and sorted. Names that start with a dot are left
 * out.
 */
GPtrArray *tree_list(const char *root);
/* Removes a file or a folder with its contents, as far as it can. It follows no link or mount. */
void tree_remove(const char *root);
