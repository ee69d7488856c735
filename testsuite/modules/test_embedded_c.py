# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests which names embedded C may define for itself, and what it is told of those that it lacks."""

from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import refuse, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

# Spile's first release builds this.
DEFINES_ITS_OWN = """
%{ /* pragma:suffix */
static const char *from_suffix = "own_text";
%}
%{
typedef int string_t;
struct context { int kregs; };
enum { STP_PRIVILEGE, STAP_COMPAT_VERSION };
static int _stp_is_compat_task(void) { return 7; }
static int jhash(void) { return 1; }
%}
function f:string() %{ /* stable */
    struct context own = { (string_t)_stp_is_compat_task() + jhash() };
    STAP_RETURN(own.kregs == 8 + STP_PRIVILEGE ? from_suffix : "other_text");
%}
probe begin { println(f()) }
"""


def test_released_script_may_define_newer_names():
    module = Path(succeed("spile", "-g", "-W", "-r", MAIN, "-p4", "-e", DEFINES_ITS_OWN).stdout.strip()).read_bytes()
    assert b"own_text" in module and b"other_text" not in module


def test_missing_names_are_explained():
    script = """global n
        function f:long(a) %{
            _stp_stack_print(STP_NONESUCH, CONTEXT->cycles_sum, STAP_ARG_b, STAP_GLOBAL_GET_n());
            STAP_GLOBAL_SET_n(stp_pid);
        %}
        probe begin { n = 1; println(f(n)) }"""
    stderr = refuse("not built yet in Spile: _stp_stack_print,", "spile", "-g", "-r", MAIN, "-p4", "-e", script).stderr
    for hint in ("not built yet in Spile: STP_NONESUCH,", "not built yet in Spile: CONTEXT->cycles_sum",
                 "a parameter named 'b'", "put /* pragma:read:n */", "put /* pragma:write:n */"):
        assert hint in stderr
    assert "'stp_pid' undeclared" in stderr and "in Spile: _stp_pid" not in stderr
