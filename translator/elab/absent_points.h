/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SystemTap's aliases that Spile will not have, since what they watch is gone or is SystemTap's
 * own. */
#pragma once

/*
 * Returns why there is no such point and what to use instead, or NULL. `name` is a probe point's
 * components, joined by dots and without their arguments.
 */
const char *why_point_is_absent(const char *name);
