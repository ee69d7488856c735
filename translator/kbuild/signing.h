/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --sign, by the kernel's own tool. */
#pragma once

#include "lib/kernel/release.h"

/* The key may be a PKCS#11 URI. Its password is taken from KBUILD_SIGN_PIN. */
GBytes *module_sign(GBytes *image, struct release *release, const char *key,
		    const char *certificate, GError **error);
