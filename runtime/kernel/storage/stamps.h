/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Chooses the source of spile_insertion_stamp(), before any handler runs. */
void spile_stamps_init(void);
