// SPDX-License-Identifier: GPL-2.0-or-later
/* Socket addresses, in SystemTap's form: {AF_INET, 127.0.0.1, 80}. */
#include "runtime/kernel/constants/constants.h"
#include "runtime/kernel/syscalls/values.h"

#include <linux/in.h>
#include <linux/in6.h>
#include <linux/kernel.h>
#include <linux/un.h>
#include <uapi/linux/netlink.h>

union socket_address {
	sa_family_t family;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
	struct sockaddr_nl netlink;
	struct sockaddr_un local;
};

/* An abstract name starts with a NUL, and goes on to the end of the address. */
static void write_local_name(struct decoder *decoder, const char *name, u32 size)
{
	const bool is_abstract = !name[0];

	write_text(decoder, is_abstract ? ", @\"" : ", \"");
	for (u32 i = is_abstract; i < size && (is_abstract || name[i]); i++)
		spile_write_escaped(&decoder->writer, name[i]);
	write_text(decoder, "\"");
}

bool spile_write_socket_address(struct decoder *decoder, u64 address, u64 size)
{
	union socket_address is = {};
	char text[80] = "";

	size = min_t(u64, size, sizeof(is));
	if (size < sizeof(is.family) || !spile_read_user(decoder->c, &is, address, size))
		return false;
	write_text(decoder, "{");
	spile_write_constant(&decoder->writer, SPILE_ARG_FAMILY, is.family);
	if (is.family == AF_INET)
		snprintf(text, sizeof(text), ", %pI4, %u", &is.ipv4.sin_addr,
			 ntohs(is.ipv4.sin_port));
	else if (is.family == AF_INET6)
		snprintf(text, sizeof(text), ", %pI6, %u", &is.ipv6.sin6_addr,
			 ntohs(is.ipv6.sin6_port));
	else if (is.family == AF_NETLINK)
		snprintf(text, sizeof(text), ", pid=%u, groups=%08x", is.netlink.nl_pid,
			 is.netlink.nl_groups);
	else if (is.family == AF_UNIX && size > sizeof(is.family))
		write_local_name(decoder, is.local.sun_path,
				 min_t(u32, size - sizeof(is.family), UNIX_PATH_MAX));
	write_text(decoder, text);
	write_text(decoder, "}");
	return true;
}
