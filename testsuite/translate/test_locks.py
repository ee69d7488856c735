# SPDX-License-Identifier: GPL-2.0-or-later
"""Which locks the translator plans for each way of using a global. testsuite/atomicity shows that they are sound."""

import re

import pytest

from harness.support import succeed

REPORT = " probe timer.s(1) { foreach (k in a) println(k); delete a }"


def plan_of(script, *options):
    """Describes each set of locks that the first probe can take, and then how the globals are stored."""
    code = succeed("spile", "-p3", "-w", *options, "-e", script).stdout
    first_handler = code[:re.search(r"^static void h\d+", code, re.M).start()]
    sets = {}
    for name, body in re.findall(r"spile_lock_set (\w+) = \{(.*?)\n\};", first_handler, re.S):
        modes = re.findall(r"\d, SPILE_LOCK_(\w+) \}", body)
        modes += [f"stripe:{mode}" for mode in re.findall(r"= SPILE_LOCK_(\w+),", body) if mode != "NONE"]
        sets[name] = " ".join(modes)
    words = [modes + (f" -> {sets[name + '_strong']}" if name + "_strong" in sets else "")
             for name, modes in sets.items() if not name.endswith("_strong")]
    words += [f"summed {name}" for name in re.findall(r"spile_sum g\d+_(\w+)_sum =", code)]
    words += [f"striped {name} by {int(columns, 16):b}"
              for name, columns in re.findall(r'\.name = "(\w+)"[^;]*\.stripe_columns = (\w+)', code)]
    return "; ".join(words)


PLANS = {
    # No lock
    "set_at_begin": ("global n probe syscall.read { println(n) } probe begin { n = 1 }", ""),
    "set_at_the_start": ("global n probe syscall.read { println(n) } probe trigger.start { n = 1 }", ""),
    "set_at_the_stop": ("global n probe syscall.read { println(n) } probe trigger.stop { n = 1 }", "READ"),
    "counter": ("global n, a probe syscall.read { n++; a[execname()] -= count }", "summed n; summed a"),
    "spelt_out_counter": ("global n, a probe syscall.read { n = 1 + n; a[fd] = a[fd] - 2 }", "summed n; summed a"),
    "not_an_addition": ("global n probe syscall.read { n = 1 - n }", "WRITE"),
    "another_element": ("global a probe syscall.read { a[0] = a[1] + 1 }", "WRITE"),

    # Shared locks
    "reported_counter": ("global a probe syscall.read { a[fd]++ }" + REPORT, "UPDATE; summed a"),
    "flag": ("global on probe syscall.read { if (on) println(fd) } probe syscall.close { on = !on }", "READ"),
    "used_result": ("global n probe syscall.read { println(++n) }", "WRITE"),
    "added_to_and_read": ("global n probe syscall.read { n++; println(n) }", "WRITE"),
    "wrapping": ("global a% probe syscall.read { a[fd]++ }", "WRITE"),
    "alike_globals_share_a_lock": ("global a, n, s probe syscall.read { a[fd]++; n++; s <<< 1 }"
                                   "probe timer.s(1) { delete a; delete n; delete s }", "UPDATE; summed a; summed n"),

    # Stripes
    "by_thread": ("global a probe syscall.read { a[tid()] = fd }", "stripe:WRITE; striped a by 1"),
    "by_thread_and_reported": ("global a probe syscall.read { a[tid()] = fd }" + REPORT,
                               "UPDATE stripe:WRITE; striped a by 1"),
    "one_key_for_two_arrays": ("global a, b probe syscall.read { t = tid(); a[t] = 1; b[fd, tid()] = 2 }",
                               "stripe:WRITE; striped a by 1; striped b by 10"),
    "two_keys": ("global a probe syscall.dup2 { a[oldfd] = 1; delete a[newfd] }",
                 "stripe:WRITE stripe:WRITE; striped a by 1"),
    "through_a_function": ("global a, b function set(k) { j = k + 1; b[j] = 1 }"
                           "probe syscall.read { a[fd + 1] = 1; set(fd) }",
                           "stripe:WRITE; striped a by 1; striped b by 1"),
    "one_known_column": ("global a, depth probe syscall.read { a[tid(), depth[tid()]++] = fd }",
                         "stripe:WRITE; striped a by 1; striped depth by 1"),
    "only_read_here": ("global a probe syscall.read { println(a[pid()]) } probe syscall.close { a[pid()] = 1 }",
                       "stripe:READ; striped a by 1"),
    "key_from_a_clock": ("global a probe syscall.read { a[gettimeofday_ns()] = 1 }", "WRITE"),
    "key_from_a_clock_in_a_local": ("global a probe syscall.read { t = gettimeofday_ns(); a[t] = 1 }",
                                    "stripe:WRITE; striped a by 1"),
    "key_from_a_global": ("global a, b probe syscall.read { a[tid()] = fd; b[a[tid()]] = 1 }",
                          "WRITE stripe:WRITE; striped a by 1"),
    "key_set_in_a_loop": ("global a probe syscall.read { for (i = 0; i < 3; i++) a[i] = 1 }", "WRITE"),
    "walked_by_an_event": ("global a probe syscall.read { a[tid()] = 1 }"
                           "probe syscall.close { foreach (k in a) println(k) }", "WRITE"),
    "added_to_and_seldom_deleted": ("global a probe syscall.read { a[pid()]++ }"
                                    "probe syscall.exit_group { delete a[pid()] }", "UPDATE; summed a"),
    "each_branch_has_its_own": ("global a, n probe syscall.read { if (fd) a[tid()] = 1; else n = count }",
                                "stripe:WRITE; WRITE; striped a by 1"),

    # Upgrades
    "record": ("global most probe syscall.read { if (count > most) most = count }", "READ -> WRITE"),
    "record_after_counting": ("global most, n probe syscall.read { n++; if (count > most) most = count }",
                              "READ -> WRITE; summed n"),
    "two_records_of_a_local": ("global most, least, n probe syscall.read { n++; size = count * 8; println(size);"
                               "if (size > most) most = size; if (size < least) least = size }",
                               "READ -> WRITE; summed n"),
    "local_that_is_printed_first": ("global most probe syscall.read { println(x); x = count; if (x > most) most = x }",
                                    "WRITE"),
    "record_after_a_filter": ("global most, n probe syscall.read { n++; if (fd) next; if (count > most) most = count }",
                              "WRITE; summed n"),
    "record_in_a_function": ("global most function note(x) { if (x <= most) return; most = x }"
                             "probe syscall.read { note(count); note(fd) }", "READ -> WRITE"),
    "record_after_output": ("global most function note(x) { if (x > most) most = x }"
                            "probe syscall.read { note(count); println(1); note(fd) }", "WRITE"),
    "test_of_what_was_just_counted": ("global most, n probe syscall.read { x = ++n; if (x > most) most = x }", "WRITE"),
    "first_sight": ("global a probe syscall.read { if (!(execname() in a)) a[execname()] = 1 }", "READ -> WRITE"),
    "delete_if_present": ("global a probe syscall.read { if (!(fd in a)) next; delete a[fd] }"
                          "probe syscall.write { a[fd] = 1 }", "stripe:READ -> stripe:WRITE; striped a by 1"),
    "record_beside_a_delete": ("global a, most probe syscall.read { t = a[fd]; if (!t) next;"
                               "if (t > most) most = t; delete a[fd] } probe syscall.write { a[fd] = 1 }",
                               "READ stripe:WRITE -> WRITE stripe:WRITE; striped a by 1"),
    "in_a_loop": ("global most probe syscall.read { for (i = 0; i < 3; i++) if (i > most) most = i }", "WRITE"),
    "in_recursion": ("global most function f(x) { if (x > most) most = x; if (x) f(x - 1) }"
                     "probe syscall.read { if (most) f(fd) }", "WRITE"),
}


@pytest.mark.parametrize("name", PLANS)
def test_plan(name):
    script, wanted = PLANS[name]
    assert plan_of(script) == wanted


def test_no_test_is_moved_in_guru_mode():
    assert plan_of(PLANS["record_after_counting"][0], "-g") == "WRITE; summed n"


def test_hit_with_too_many_keys_takes_the_whole_array():
    writes = " ".join(f"a[fd + {i}] = 1;" for i in range(1, 6))
    assert plan_of(f"global a probe syscall.read {{ {writes} }}").startswith("WRITE ")


def test_upgrade_points_beyond_the_limit_fall_back_to_plain_locks():
    probes = " ".join(f"global m{i} probe syscall.read {{ if (count > m{i}) m{i} = count }}" for i in range(70))
    code = succeed("spile", "-p3", "-e", probes).stdout
    assert code.count("spile_upgrade(") == 64
    assert len(re.findall(r"SPILE_LOCK_WRITE \}", code)) == 70


def test_filter_comes_before_the_locks():
    code = succeed("spile", "-p3", "-e", "global n probe syscall.read { if (is_reported()) n = fd }").stdout
    handler = code[re.search(r"^static void h\d+_syscall_read", code, re.M).start():]
    assert handler.index("is_reported(") < handler.index("spile_lock(")
