/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory for the probes that follow processes' mappings, which run in atomic context. */
#pragma once

#include <linux/types.h>

int spile_reserve_create(void);
/* From the module's exit, since holds outlast the run. */
void spile_reserve_unload(void);

/* The memory is zeroed. Returns NULL if there is none to be had. */
void *spile_reserve_take(size_t size);
void spile_reserve_give(void *block);
/* The same, once every RCU reader that could have seen it is done. */
void spile_reserve_give_later(void *block);
