# SPDX-License-Identifier: GPL-2.0-or-later
# The build folder is laid out like a prefix, with bin/ and share/spile/, so Spile runs from it.

# GLib warns of any function that is newer than RHEL 9's version.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	-DSPILE_BINDIR='"$(bindir)"' -DSPILE_DATADIR='"$(pkgdatadir)"' \
	$(patsubst -I%,-isystem %,$(GLIB_CFLAGS) $(ELF_CFLAGS) $(DW_CFLAGS) $(BPF_CFLAGS) $(XXHASH_CFLAGS) $(EVDEV_CFLAGS) \
		$(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(LZ4_CFLAGS) $(ZSTD_CFLAGS) $(JSON_CFLAGS) $(PROTOBUF_CFLAGS) $(SQLITE_CFLAGS))
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
LDADD = libspile.a $(GLIB_LIBS) $(DW_LIBS) $(ELF_LIBS) $(BPF_LIBS) $(XXHASH_LIBS) $(ZLIB_LIBS) $(LZMA_LIBS) \
	$(LZ4_LIBS) $(ZSTD_LIBS) $(EVDEV_LIBS) $(JSON_LIBS) $(PROTOBUF_LIBS)

bin_PROGRAMS = bin/spile bin/spile-run bin/spile-report bin/spile-mark
noinst_LIBRARIES = libspile.a libspile-user.a
ARFLAGS = cr

# Each part lists its own files, in its local.mk.
libspile_a_SOURCES =
nobase_dist_pkgdata_DATA =
include lib/local.mk
include translator/local.mk
include runtime/common/local.mk
include runtime/kernel/local.mk
include runtime/user/local.mk
include tapset/local.mk
include examples/local.mk
include completion/local.mk
include testsuite/local.mk

bin_spile_mark_SOURCES = runtime/mark/main.c
bin_spile_mark_LDADD =

dist_man_MANS = docs/spile.1
dist_doc_DATA = README.md CONTRIBUTING.md COPYING docs/architecture.md docs/compatibility.md docs/containers.md docs/tools.md docs/language.md \
	docs/languages.md docs/login-timing.md docs/page.md docs/performance.md docs/platforms.md docs/probes.md \
	docs/profiling.md docs/python.md docs/recording.md \
	docs/report.png docs/safety.md docs/stacks.md docs/tapset.md docs/testing.md docs/tutorial.md docs/writes.stp
tapsetdocdir = $(docdir)/tapset
dist_tapsetdoc_DATA = docs/tapset/basics.md docs/tapset/files.md docs/tapset/kernel.md docs/tapset/memory.md \
	docs/tapset/network.md docs/tapset/nfs.md docs/tapset/processes.md docs/tapset/reports.md docs/tapset/stacks.md

nodist_bin_spile_SOURCES = translator/syntax/lexer.c translator/syntax/parser.c
nodist_libspile_user_a_SOURCES = runtime/user/report/pprof.pb-c.c
BUILT_SOURCES = translator/syntax/parser.h runtime/user/report/pprof.pb-c.h
CLEANFILES = $(nodist_bin_spile_SOURCES) $(nodist_libspile_user_a_SOURCES) $(BUILT_SOURCES)
EXTRA_DIST = translator/syntax/lexer.l translator/syntax/parser.y quickstart scripts \
	testsuite $(wildcard $(srcdir)/bench/*.*) bench/floor bench/runtimes runtime/user/cli/spile@.service.in runtime/user/report/pprof.proto \
	runtime/user/report/page/types.d.ts

translator/syntax/parser.c: translator/syntax/parser.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall -Werror=conflicts-sr -Werror=conflicts-rr -d -o $@ $<
translator/syntax/parser.h: translator/syntax/parser.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }
translator/syntax/lexer.c: translator/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<

runtime/user/report/pprof.pb-c.c: runtime/user/report/pprof.proto
	$(AM_V_GEN)$(PROTOC) -I$(srcdir) --c_out=. $(srcdir)/runtime/user/report/pprof.proto
runtime/user/report/pprof.pb-c.h: runtime/user/report/pprof.pb-c.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }

all-local:
	@$(MKDIR_P) share/spile
	@for part in runtime tapset examples; do ln -sfn '$(abs_srcdir)'/$$part share/spile/$$part; done

clean-local:
	rm -rf share

# SystemTap's command names, unless another program has them.
install-exec-hook:
	@for pair in stap:spile staprun:spile-run; do \
		name=$${pair%:*} target=$${pair#*:}; link="$(DESTDIR)$(bindir)/$$name"; \
		if test "$$(readlink "$$link")" = $$target; then \
			:; \
		elif test -e "$$link" || test -L "$$link"; then \
			echo "$$link is another program, and is left as it is: use $$target instead"; \
		else \
			$(LN_S) $$target "$$link" || exit; \
		fi; \
	done

unitdir = $(prefix)/lib/systemd/system

install-data-hook:
	ln -sf spile.1 "$(DESTDIR)$(man1dir)/spile-run.1"
	ln -sf spile.1 "$(DESTDIR)$(man1dir)/spile-report.1"
	ln -sf spile.1 "$(DESTDIR)$(man1dir)/spile-mark.1"
	ln -sf spile.bash "$(DESTDIR)$(bashcompletiondir)/spile-run.bash"
	ln -sf spile.bash "$(DESTDIR)$(bashcompletiondir)/spile-report.bash"
	$(MKDIR_P) "$(DESTDIR)$(unitdir)"
	sed 's|[@]bindir[@]|$(bindir)|' '$(srcdir)/runtime/user/cli/spile@.service.in' >"$(DESTDIR)$(unitdir)/spile@.service"
	chmod 644 "$(DESTDIR)$(unitdir)/spile@.service"

uninstall-hook:
	rm -f "$(DESTDIR)$(man1dir)/spile-run.1" "$(DESTDIR)$(man1dir)/spile-report.1" \
		"$(DESTDIR)$(man1dir)/spile-mark.1" "$(DESTDIR)$(unitdir)/spile@.service" \
		"$(DESTDIR)$(bashcompletiondir)/spile-run.bash" "$(DESTDIR)$(bashcompletiondir)/spile-report.bash"
	@for pair in stap:spile staprun:spile-run; do \
		link="$(DESTDIR)$(bindir)/$${pair%:*}"; \
		test "$$(readlink "$$link")" != $${pair#*:} || rm -f "$$link"; \
	done

BENCHMARKS = event_cost bouncing_lines two_cores interrupts_off build_time footprint stack_accuracy overhead python_cost \
	recording page_speed tool_cost
EXTRA_PROGRAMS += bin/lengthen-capture
bin_lengthen_capture_SOURCES = bench/lengthen_capture.c
bin_lengthen_capture_LDADD = libspile-user.a $(LDADD)
bench: all
	$(MAKE) $(AM_MAKEFLAGS) bin/lengthen-capture
	for name in $(BENCHMARKS); do \
		SPILE_BIN='$(abs_builddir)/bin' $(PYTHON) -B '$(srcdir)'/bench/$$name.py || exit; \
	done

.PHONY: bench
