/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The compiler reads this before each file. It puts a call before every atomic write, at which a
 * case can interrupt the code under test and at which threads now and then give up their core. So
 * windows that are one instruction wide are tested even on a machine with few cores.
 */
#pragma once

void before_atomic_write(void);

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __atomic_store_n(...) (before_atomic_write(), __atomic_store_n(__VA_ARGS__))
#define __atomic_exchange_n(...) (before_atomic_write(), __atomic_exchange_n(__VA_ARGS__))
#define __atomic_compare_exchange_n(...) \
	(before_atomic_write(), __atomic_compare_exchange_n(__VA_ARGS__))
/* NOLINTEND(bugprone-reserved-identifier) */
