#include "lib/release/running.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OR_GUEST ", or use --vm to trace a guest instead"

static bool has_module_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE);
}

bool running_kernel_accepts_module(bool module_is_signed, GError **error)
{
	g_autofree char *disabled = file_read_trimmed("/proc/sys/kernel/modules_disabled");
	g_autofree char *lockdown = file_read_trimmed("/sys/kernel/security/lockdown");
	g_autofree char *enforced = file_read_trimmed("/sys/module/module/parameters/sig_enforce");

	if (geteuid())
		return fail(error,
			    "tracing the running kernel needs root: run it with sudo" OR_GUEST);
	if (!disabled)
		return fail(error,
			    "the running kernel was built without modules, and so has no "
			    "headers to build one with: boot a distribution kernel" OR_GUEST);
	if (!has_module_capability())
		return fail(error,
			    "root lacks CAP_SYS_MODULE here, as in a container: run it on the "
			    "host" OR_GUEST);
	if (strcmp(disabled, "0") != 0)
		return fail(error,
			    "modules are disabled (kernel.modules_disabled=1): reboot without "
			    "that setting" OR_GUEST);
	if (module_is_signed)
		return true;
	if (lockdown && !strstr(lockdown, "[none]"))
		return fail(
			error,
			"kernel lockdown refuses unsigned modules: use --sign KEY CERT with an enrolled key" OR_GUEST);
	if (!g_strcmp0(enforced, "Y"))
		return fail(
			error,
			"the running kernel refuses unsigned modules: use --sign KEY CERT with a key that it trusts" OR_GUEST);
	return true;
}
