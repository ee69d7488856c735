/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The enums that the tapset shares with C. intrinsics.def lists and explains them. */
#pragma once

/* clang-format off */
#define SHARED_ENUM(tag, enumerators) enum tag { enumerators };
#define SHARED_FLAG(tag, no, yes) enum tag { no, yes };
#define ENUMERATOR(name, value) name = (value),
/* clang-format on */
#include "runtime/common/intrinsics.def"
