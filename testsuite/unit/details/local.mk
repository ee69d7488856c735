# SPDX-License-Identifier: GPL-2.0-or-later

bin_print_details_SOURCES = testsuite/unit/details/print_details.c translator/emit/details.c \
	translator/providers/details.c translator/syntax/operators.c translator/syntax/printer_expr.c
