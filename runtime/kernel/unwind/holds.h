/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notes the time for which Spile holds the current thread up. holds.c has the model. */
#pragma once

struct hold *spile_hold_begin(void);
void spile_hold_end(struct hold *hold);
