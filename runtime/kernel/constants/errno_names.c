// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/constants/constants.h"

#include <linux/errno.h>
#include <linux/kernel.h>

/* clang-format off */
#define E(name) [name] = #name
static const char names[][16] = {
	E(EPERM), E(ENOENT), E(ESRCH), E(EINTR), E(EIO), E(ENXIO), E(E2BIG), E(ENOEXEC), E(EBADF),
	E(ECHILD), E(EAGAIN), E(ENOMEM), E(EACCES), E(EFAULT), E(ENOTBLK), E(EBUSY), E(EEXIST),
	E(EXDEV), E(ENODEV), E(ENOTDIR), E(EISDIR), E(EINVAL), E(ENFILE), E(EMFILE), E(ENOTTY),
	E(ETXTBSY), E(EFBIG), E(ENOSPC), E(ESPIPE), E(EROFS), E(EMLINK), E(EPIPE), E(EDOM),
	E(ERANGE), E(EDEADLK), E(ENAMETOOLONG), E(ENOLCK), E(ENOSYS), E(ENOTEMPTY), E(ELOOP),
	E(ENOMSG), E(EIDRM), E(ECHRNG), E(EL2NSYNC), E(EL3HLT), E(EL3RST), E(ELNRNG), E(EUNATCH),
	E(ENOCSI), E(EL2HLT), E(EBADE), E(EBADR), E(EXFULL), E(ENOANO), E(EBADRQC), E(EBADSLT),
	E(EBFONT), E(ENOSTR), E(ENODATA), E(ETIME), E(ENOSR), E(ENONET), E(ENOPKG), E(EREMOTE),
	E(ENOLINK), E(EADV), E(ESRMNT), E(ECOMM), E(EPROTO), E(EMULTIHOP), E(EDOTDOT), E(EBADMSG),
	E(EOVERFLOW), E(ENOTUNIQ), E(EBADFD), E(EREMCHG), E(ELIBACC), E(ELIBBAD), E(ELIBSCN),
	E(ELIBMAX), E(ELIBEXEC), E(EILSEQ), E(ERESTART), E(ESTRPIPE), E(EUSERS), E(ENOTSOCK),
	E(EDESTADDRREQ), E(EMSGSIZE), E(EPROTOTYPE), E(ENOPROTOOPT), E(EPROTONOSUPPORT),
	E(ESOCKTNOSUPPORT), E(EOPNOTSUPP), E(EPFNOSUPPORT), E(EAFNOSUPPORT), E(EADDRINUSE),
	E(EADDRNOTAVAIL), E(ENETDOWN), E(ENETUNREACH), E(ENETRESET), E(ECONNABORTED),
	E(ECONNRESET), E(ENOBUFS), E(EISCONN), E(ENOTCONN), E(ESHUTDOWN), E(ETOOMANYREFS),
	E(ETIMEDOUT), E(ECONNREFUSED), E(EHOSTDOWN), E(EHOSTUNREACH), E(EALREADY), E(EINPROGRESS),
	E(ESTALE), E(EUCLEAN), E(ENOTNAM), E(ENAVAIL), E(EISNAM), E(EREMOTEIO), E(EDQUOT),
	E(ENOMEDIUM), E(EMEDIUMTYPE), E(ECANCELED), E(ENOKEY), E(EKEYEXPIRED), E(EKEYREVOKED),
	E(EKEYREJECTED), E(EOWNERDEAD), E(ENOTRECOVERABLE), E(ERFKILL), E(EHWPOISON),
};

/*
 * The kernel's internal errors. A tracer sees them before they become a restart or another error.
 */
#define INNER(name) [name - ERESTARTSYS] = #name
static const char inner_names[][24] = {
	INNER(ERESTARTSYS), INNER(ERESTARTNOINTR), INNER(ERESTARTNOHAND), INNER(ENOIOCTLCMD),
	INNER(ERESTART_RESTARTBLOCK), INNER(ENOTSUPP),
};
/* clang-format on */

const char *spile_errno_name(u64 number)
{
	const char *name = "";

	if (number < ARRAY_SIZE(names))
		name = names[number];
	else if (number - ERESTARTSYS < ARRAY_SIZE(inner_names))
		name = inner_names[number - ERESTARTSYS];
	return *name ? name : NULL;
}

int64_t spile_known_errno(struct spile_context *c, int64_t number)
{
	const u64 magnitude = number < 0 ? -(u64)number : number;

	return spile_errno_name(magnitude) ? magnitude : 0;
}

void spile_errno_text(struct spile_context *c, struct spile_string *result, int64_t number)
{
	spile_string_set_text(c, result, spile_errno_name(spile_known_errno(c, number)) ?: "");
}
