/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's interface to RCU. */
#pragma once

#include <linux/rcupdate.h>

/* Every kernel exports these, but declares them in a header of its own that modules do not get. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

/* From kernel commit 3cb278e73be5, a plain call_rcu() may be put off for seconds. */
#ifdef CONFIG_RCU_LAZY
#define compat_call_rcu_soon call_rcu_hurry
#else
#define compat_call_rcu_soon call_rcu
#endif
