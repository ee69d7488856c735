/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signs a module with the kernel's own scripts/sign-file. */
#pragma once

#include "lib/kernel/release.h"

/*
 * Returns the signed module. The key may be a PKCS#11 URI. Its password is taken from
 * KBUILD_SIGN_PIN.
 */
GBytes *module_sign(GBytes *image, struct release *release, const char *key,
		    const char *certificate, GError **error);
