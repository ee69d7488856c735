dnl SPDX-License-Identifier: GPL-2.0-or-later
dnl The machines that Spile can be built for: one for each processor in registry.h.
AS_CASE([$host], [x86_64-*linux*], [],
	[AC_MSG_ERROR([Spile runs only on x86-64 Linux, and this build is for $host_cpu ($host_os)])])
