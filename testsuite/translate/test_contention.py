# SPDX-License-Identifier: GPL-2.0-or-later
"""What -v says of globals that make CPUs wait, and what -t is given to say. Each hint is followed, and must work."""

import re

import pytest

from harness.support import succeed

RARE = "that costs little if such hits are rare; otherwise "
ALWAYS, EARLY = "at every hit that comes here", "even at hits that do not come here"
TO_TIMER = "do that in a timer or an end probe"
OWN_ELEMENTS = "give each thread or CPU its own elements, with tid() or cpu() as a key"
OWN_VALUE = "keep a value for each thread or CPU, in an array keyed by tid() or cpu()"
FIVE_KEYS = "a[{0}fd] = 1; a[{0}fd + 1] = 1; a[{0}fd + 2] = 1; a[{0}fd + 3] = 1; ^a[{0}fd + 4] = 1"


def on_read(body, rest=""):
    return f"global a probe syscall.read {{ {body} }} {rest}"


def notes_of(script):
    """Gives each note's column, text and hint. A ^ in the script is left out."""
    messages = succeed("spile", "-v", "-w", "-p2", "-e", script.replace("^", "")).stderr
    notes = re.findall(r"^<input>:1:(\d+): note: (.*)\n.*\n.*\n *= (.*)", messages, re.M)
    assert len(notes) == messages.count(" note: ")
    return [(int(column), text, hint) for column, text, hint in notes]


# The script, with a ^ before the use to blame; the occasion; the cause; the hint; the script once that is followed.
NOTES = {
    "write": (on_read("^a = fd"), ALWAYS, "this writes it", RARE + OWN_VALUE, on_read("a[cpu()] = fd")),
    "used_result": (
        on_read("println(++^a)"), ALWAYS, "this changes it and uses the result",
        RARE + "count by ++ or += as a statement of its own, or in an array keyed by cpu()",
        on_read("println(++a[cpu()])")),
    "read_of_own_additions": (
        on_read("a++; if (^a > 9) exit()"), ALWAYS, "this reads what the same probe adds to",
        RARE + "read it in a timer or an end probe", on_read("a++", "probe timer.s(1) { if (a > 9) exit() }")),
    "read_of_other_additions": (
        on_read("a <<< 1", "probe syscall.close { println(@count(^a)) }"),
        "when hits that read it meet hits that add to it", "this reads what other hits add to",
        "that costs little if either kind is rare; otherwise read it in a timer or an end probe",
        on_read("a <<< 1", "probe end { println(@count(a)) }")),
    "rare_write": (
        on_read("if (count > a) ^a = count"), "only when a hit comes here", "this writes it", RARE + OWN_VALUE,
        on_read("if (count > a[cpu()]) a[cpu()] = count")),
    "same_key": (
        on_read("^a[fd] = count"), "when their hits have the same key", "this writes the element",
        "that costs little if CPUs seldom have one key at once; otherwise " + OWN_ELEMENTS,
        on_read("a[fd, tid()] = count")),
    "delete_among_additions": (
        on_read("a[pid()]++", "probe syscall.close { delete ^a[pid()] }"), ALWAYS,
        "this writes an array that other hits only add to", RARE + OWN_ELEMENTS,
        on_read("a[tid()]++", "probe syscall.close { delete a[tid()] }")),
    "key_from_a_clock": (
        on_read("^a[gettimeofday_ns()] = 1"), ALWAYS,
        "this key is not known at the probe's first use of a global",
        RARE + "put the key in a local variable before that; "
        "if it comes from a loop or a global, change the array only by ++, += or <<<",
        on_read("for (i = 0; i < 3; i++) a[i]++")),
    "key_in_recursion": (
        on_read("f(fd)", "function f(x) { ^a[tid()] = x; if (x) f(x - 1) }"), ALWAYS,
        "keys are not worked out in a recursive or overloaded function, or in a very long probe",
        RARE + "move this use into the body of a short probe", on_read("a[tid()] = fd")),
    "too_many_keys": (
        on_read(FIVE_KEYS.format("")), ALWAYS, "a hit can lock only 4 different keys, and this is one more",
        RARE + "use fewer, or give them all tid() or cpu() as one of their parts",
        on_read(FIVE_KEYS.format("tid(), "))),
    "wrapping": (
        "global a% probe syscall.read { ^a[tid()] = fd }", ALWAYS, "an array that wraps can have only one writer",
        RARE + "declare it without the %, so that it grows", on_read("a[tid()] = fd")),
    "slice": (
        on_read("a[tid(), fd] = 1", "probe syscall.close { delete ^a[*, fd] }"), ALWAYS, "this goes through all of it",
        RARE + TO_TIMER, on_read("a[tid(), fd] = 1", "probe timer.s(1) { delete a[*, 1] }")),
    "whole_delete": (
        on_read("a[fd]++", "probe syscall.close { delete ^a }"), ALWAYS, "this deletes all of it", RARE + TO_TIMER,
        on_read("a[fd]++", "probe timer.s(1) { delete a }")),
    "deleted_aggregate": (
        on_read("a[tid()] <<< count", "probe syscall.close { delete ^a[tid()] }"), ALWAYS,
        "deleting an aggregate locks the whole array",
        RARE + "delete it in a timer, or keep counts and sums in plain arrays",
        on_read("a[tid()] += count", "probe syscall.close { delete a[tid()] }")),
    "foreach_elsewhere": (
        on_read("^a[tid()] = fd", "probe syscall.close { foreach (k in a) println(k) }"), ALWAYS,
        "this writes it, and the foreach at <input>:1:83 needs all of it",
        RARE + "move that foreach to a timer or an end probe",
        on_read("a[tid()] = fd", "probe timer.s(1) { foreach (k in a) println(k) }")),
}


@pytest.mark.parametrize("name", NOTES)
def test_note_blames_the_use_and_its_hint_works(name):
    script, occasion, cause, hint, mended = NOTES[name]
    text = f"the global 'a' makes CPUs wait for each other {occasion}, since {cause}"
    assert notes_of(script) == [(script.index("^") + 1, text, hint)]
    assert notes_of(mended) == []


def test_key_in_a_local_leaves_only_the_wait_for_the_same_key():
    notes = notes_of(on_read("t = gettimeofday_ns(); a[t] = 1"))
    assert ["when their hits have the same key," in text for _, text, _ in notes] == [True]


TIMING = "global a, start probe syscall.read {{ start[tid()] = 1 }} probe syscall.read.return {{ {} }}"
LATE_TESTS = {
    "after_output": (on_read("println(x); x = count; if (x > a) ^a = x"),
                     on_read("if (count > a) a = count; println(0)")),
    "in_a_loop": (on_read("for (i = 0; i < 3; i++) if (i > a) ^a = i"), on_read("if (fd > a) a = fd")),
    "within_another_test": (
        TIMING.format("if (start[tid()]) { delete start[tid()]; if (start[tid()] < a) ^a = retval }"),
        TIMING.format("if (start[tid()]) { if (start[tid()] < a) a = retval; delete start[tid()] }")),
}


@pytest.mark.parametrize("name", LATE_TESTS)
def test_write_whose_test_comes_late_is_not_called_rare(name):
    script, mended = LATE_TESTS[name]
    assert notes_of(script) == [(
        script.index("^") + 1, f"the global 'a' makes CPUs wait for each other {EARLY}, since the test for this write "
        "is in a loop, or follows output or another write", "if the write is rare, put it and its test before those")]
    assert ["only when a hit comes here," in text for _, text, _ in notes_of(mended)] == [True]


def test_rare_writes_of_one_probe_take_each_others_locks():
    notes = notes_of(on_read("if (fd) next; if (count < a) a = count; else if (count > b) b = count", "global b"))
    assert ["when a hit comes here, or to another conditional write," in text for _, text, _ in notes] == [True, True]


@pytest.mark.parametrize("point", ["input.key", "procfs.read", "timer.s(1)"])
def test_rare_probe_earns_no_note_and_costs_the_others_nothing(point):
    assert notes_of(on_read("if (on) a[tid()] = fd",
                            f"global on probe {point} {{ on = !on; foreach (k in a) println(k); delete a }}")) == []


def test_each_place_of_waiting_is_described_for_t():
    script = ("global unused[5], a, b, keyed, n\n"
              "probe syscall.read { a[tid()] = b[tid()]++; keyed[fd] = 1; n++ }\n"
              "probe timer.s(1) { println(n) }")
    code = succeed("spile", "-t", "-u", "-w", "-p3", "-e", script).stdout
    by_turns = "several CPUs added or deleted keys at once, and did so by turns"
    assert [place.split(r"\n")[:2] for place in re.findall(r'"wait_place=(.*?)" "', code)] == [
        ["the lock of 'n'", "<input>:3:28: probe timer.s(1) uses 'n' here, and keeps it locked until it ends"],
        ["a key of 'a', 'b'",
         "<input>:1:19: two keys had one lock by chance, or the key was tid(), which is 0 on every idle CPU"],
        ["the memory of 'a'", f"<input>:1:19: {by_turns}"],
        [""], ["the memory of 'b'", f"<input>:1:22: {by_turns}"],
        ["a key of 'keyed'", "<input>:2:45: the global 'keyed' makes CPUs wait for each other when their hits have the "
         "same key, since this writes the element"],
        ["the memory of 'keyed'", f"<input>:1:25: {by_turns}"]]
    assert ".array_count = 3," in code
