/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes a capture that arrives a little at a time, as a guest's does, into a store. */
#pragma once

#include "runtime/user/capture/store.h"

/* The store must outlast the receiver. */
struct capture_receiver *capture_receiver_create(struct capture_store *store);
/* Returns false once the bytes have been found damaged or the store has failed. */
bool capture_receiver_take(struct capture_receiver *receiver, const void *bytes, size_t size);
/* Finishes the store, and frees the receiver. */
bool capture_receiver_finish(struct capture_receiver *receiver, GError **error);
