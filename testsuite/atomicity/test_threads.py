# SPDX-License-Identifier: GPL-2.0-or-later
"""Generated scripts run on real threads under ThreadSanitizer, and must do what the model with one lock does."""

import re

import pytest

from atomicity.check import check_script, seeded
from atomicity.threads import Conditions, Machine, translate
from generators.handlers import SAME_STRIPE

SEEDS = range(48)

# What the C of a script has if the script uses that mechanism.
MECHANISMS = {
    "a delta for a number": r"spile_add\(",
    "deltas for an array": r"spile_add_to_entry\(",
    "deltas that a lock folds in": r"struct spile_sum \w+ = [^;]*&spile_locks",
    "a lock for readers": r"\d, SPILE_LOCK_READ",
    "a stripe for readers": r"stripe_modes\[\d\] = SPILE_LOCK_READ",
    "a striped array with no lock of its own": r"\.stripe_owner = &\w+, \.lock = NULL",
    "a striped array of a fixed size": r"\.capacity = .*\n.*\.stripe_columns",
    "stripes that two arrays share": r"struct spile_array_shape (\w+)_shape = [^;]*\.stripe_owner = &(?!\1,)",
    "a stripe that a string chooses": r"spile_spread_string\(",
    "several stripes in one hit": r"\.stripe_count = [2-9]",
    "a key that may fail before its time": r"unforeseen\d+:",
    "a foreach over stripes": r"spile_gather\(",
    "a slice of stripes": r"shape (\w+)_shape = [^;]*\.stripe_columns[\s\S]*spile_array_remove_slice\(c, &\1,",
    "an upgrade": r"spile_upgrade\(",
    "an upgrade in a function": r"\nstatic \w+ f\d+_\w+\(.*\n\{\n(\t.*\n)*?.*spile_upgrade\(",
    "a test that was moved ahead of an effect": r"\b(424\d{3}LL)[\s\S]*\1",
    "several lock points": r"if \(!\(c->pending & SPILE_PENDING_LOCKS\)\)",
}

# In each of these, a hit reads a number, passes many basic blocks, and writes it back.
SLOWLY = r'for (i = 0; i < count; i++) printf("%d\n", number);'
NUMBERING = f"global last probe syscall.pread {{ number = last + 1; {SLOWLY} last = number; }}"
KEYED = f"global last probe syscall.pread {{ number = last[fd] + 1; {SLOWLY} last[fd] = number; }}"
RARE_WRITE = f"""global last probe syscall.pread {{ number = last + 1; if (count < 38) next; {SLOWLY} last = number; }}
    probe syscall.pwrite {{ number = last; {SLOWLY} }}"""
# Readers keep a stripe open, and the rare writer has two keys in it.
TWO_KEYS = f"""global last probe syscall.pread {{
    if (count < 39) {{ number = last[fd]; {SLOWLY} }}
    else {{ number = last[fd]; last[fd + {SAME_STRIPE}] = number + 1; }} }}
    probe syscall.pwrite {{ if (offset < 5) last[fd] = count; }}"""
# The script, and a change to its C.
MUTATIONS = {
    "no_lock": (NUMBERING, "^", "#define spile_lock(...) true\n"),
    "weaker_mode": (NUMBERING, "SPILE_LOCK_WRITE", "SPILE_LOCK_READ"),
    "no_upgrade": (RARE_WRITE, "^", "#define spile_upgrade(...) true\n"),
}


@pytest.fixture(scope="session")
def machine(shared_folder, once):
    (folder := shared_folder / "machine").mkdir(exist_ok=True)
    machine = Machine(folder)
    once("machine", machine.compile)
    return machine


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_script_agrees_with_the_model(machine, seed):
    check_script(machine, *seeded(seed))


def test_generated_scripts_reach_each_mechanism():
    sources = [translate(seeded(seed)[0]).c for seed in SEEDS]
    users = {name: sum(bool(re.search(pattern, c)) for c in sources) for name, pattern in MECHANISMS.items()}
    assert not [name for name, count in users.items() if not count], users


@pytest.mark.parametrize("script", [NUMBERING, RARE_WRITE, TWO_KEYS], ids=["numbering", "rare_write", "two_keys"])
def test_written_script_agrees_with_the_model(request, machine, script):
    hits, _ = check_script(machine, script, Conditions(0), request.node.callspec.id)
    assert any(hit.began < hit.ticket - 1 for hit in hits), "no two hits overlapped"


@pytest.mark.parametrize("reports_races, message", [(True, "ThreadSanitizer: data race"),
                                                    (False, "the run differs from the model")], ids=["race", "model"])
@pytest.mark.parametrize("mutation", MUTATIONS)
def test_each_judge_alone_catches_broken_locking(request, machine, mutation, reports_races, message):
    script, pattern, replacement = MUTATIONS[mutation]
    mutant, changes = re.subn(pattern, replacement, translate(script).c)
    assert changes
    with pytest.raises(AssertionError, match=message):
        machine.check(script, mutant, Conditions(0, reports_races=reports_races), request.node.callspec.id)


def test_key_that_was_foreseen_wrongly_is_locked_late(machine):
    """Here each hit locks a stripe of its CPU's own, as it would for a key that then changed in memory."""
    mutant, changes = re.subn(r"spile_spread_number\(0, \w+\)", "spile_spread_number(0, c->cpu)", translate(KEYED).c)
    assert changes
    machine.check(KEYED, mutant, Conditions(0, has_late_stripes=True), "late")
