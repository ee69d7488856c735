// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/running.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool has_module_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE);
}

bool running_kernel_takes_modules(GError **error)
{
	g_autofree char *disabled = file_read_trimmed("/proc/sys/kernel/modules_disabled");

	if (!disabled)
		return fail(
			error,
			"the running kernel was built without modules, and so has no "
			"headers to build one with: boot a distribution kernel" RUNNING_OR_GUEST);
	if (!geteuid() && !has_module_capability())
		return fail(error,
			    "root lacks CAP_SYS_MODULE here, as in a container: run it on the "
			    "host" RUNNING_OR_GUEST);
	if (strcmp(disabled, "0") != 0)
		return fail(error,
			    "modules are disabled (kernel.modules_disabled=1): reboot without "
			    "that setting" RUNNING_OR_GUEST);
	return true;
}

const char *running_kernel_signature_rule(void)
{
	g_autofree char *lockdown = file_read_trimmed("/sys/kernel/security/lockdown");
	g_autofree char *enforced = file_read_trimmed("/sys/module/module/parameters/sig_enforce");

	if (lockdown && !strstr(lockdown, "[none]"))
		return "kernel lockdown refuses unsigned modules";
	return !g_strcmp0(enforced, "Y") ? "the running kernel refuses unsigned modules" : NULL;
}

bool running_kernel_accepts_module(bool module_is_signed, GError **error)
{
	const char *rule = module_is_signed ? NULL : running_kernel_signature_rule();

	if (geteuid())
		return fail(
			error,
			"tracing the running kernel needs root: run it with sudo" RUNNING_OR_GUEST);
	return running_kernel_takes_modules(error) &&
	       (!rule ||
		fail(error,
		     "%s: use --sign KEY CERT with an enrolled key, or build the module as root on this machine" RUNNING_OR_GUEST,
		     rule));
}
