#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_tls.stp in the guest.

spile-run "$MODULE" -c 'sh -c "
	./tls_threads ./tls_general.so ./tls_descriptor.so ./tls_initial.so ./tls_copy.so ./tls_closed.so
	./tls_musl ./tls_musl_opened.so ./tls_musl_closed.so"'
