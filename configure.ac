dnl SPDX-License-Identifier: GPL-2.0-or-later
AC_INIT([Spile], [0.1.0], [], [spile])
AC_CONFIG_SRCDIR([translator/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

m4_include([lib/arch/hosts.m4])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR
AC_PROG_LN_S
AC_PROG_MKDIR_P
PKG_PROG_PKG_CONFIG

dnl Everything that is missing is named at once, with its Debian package.
missing=
AC_CHECK_PROGS([BISON], [bison])
AS_IF([test -z "$BISON"], [missing="$missing${as_nl}  bison"])
AC_CHECK_PROGS([FLEX], [flex])
AS_IF([test -z "$FLEX"], [missing="$missing${as_nl}  flex"])
AC_CHECK_PROGS([PROTOC], [protoc-c])
AS_IF([test -z "$PROTOC"], [missing="$missing${as_nl}  protoc-c (on Debian: protobuf-c-compiler)"])
AS_IF([test -z "$PKG_CONFIG"], [missing="$missing${as_nl}  pkg-config"])

AC_DEFUN([SPILE_LIBRARY],
	[PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing${as_nl}  $2 (on Debian: $3)"])])
SPILE_LIBRARY([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev])
SPILE_LIBRARY([ELF], [libelf], [libelf-dev])
SPILE_LIBRARY([DW], [libdw >= 0.186], [libdw-dev])
SPILE_LIBRARY([BPF], [libbpf >= 1.0], [libbpf-dev])
SPILE_LIBRARY([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
SPILE_LIBRARY([EVDEV], [libevdev], [libevdev-dev])
SPILE_LIBRARY([JSON], [json-c], [libjson-c-dev])
SPILE_LIBRARY([PROTOBUF], [libprotobuf-c >= 1.3], [libprotobuf-c-dev])
SPILE_LIBRARY([SQLITE], [sqlite3 >= 3.34], [libsqlite3-dev])
SPILE_LIBRARY([ZLIB], [zlib], [zlib1g-dev])
SPILE_LIBRARY([LZMA], [liblzma], [liblzma-dev])
SPILE_LIBRARY([LZ4], [liblz4], [liblz4-dev])
SPILE_LIBRARY([ZSTD], [libzstd], [libzstd-dev])
AC_SEARCH_LIBS([cplus_demangle], [iberty], [],
	[missing="$missing${as_nl}  libiberty (on Debian: libiberty-dev)"])
AC_SEARCH_LIBS([ZydisDecoderDecodeFull], [Zydis], [],
	[missing="$missing${as_nl}  Zydis >= 4.0 (on Debian: libzydis-dev)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([Spile needs these, which are missing:$missing${as_nl}scripts/install-packages @build installs them, or gives the command that does.])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
