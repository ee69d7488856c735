# SPDX-License-Identifier: GPL-2.0-or-later
"""Generated scripts run on real threads under ThreadSanitizer, and must do what the model with one lock does."""

import pytest

from atomicity.check import check_script, seeded
from atomicity.threads import Conditions, Machine, translate

SEEDS = range(48)

# Each hit takes a number and prints it, with many basic blocks between the read and the write.
NUMBERING = """
global last
probe syscall.pread {
    number = last + 1;
    for (i = 0; i < count; i++) printf("%d\\n", number);
    last = number;
}
"""
MUTATIONS = {
    "no_lock": lambda c: "#define spile_lock(...) true\n" + c,
    "weaker_mode": lambda c: c.replace("SPILE_LOCK_WRITE", "SPILE_LOCK_READ"),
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


def test_script_agrees_before_it_is_mutated(machine):
    hits, _ = check_script(machine, NUMBERING, Conditions(0, hits=100), "unmutated")
    assert any(hit.began < hit.ticket - 1 for hit in hits), "no two hits overlapped"


@pytest.mark.parametrize("reports_races, message", [(True, "ThreadSanitizer: data race"),
                                                    (False, "the run differs from the model")], ids=["race", "model"])
@pytest.mark.parametrize("mutation", MUTATIONS)
def test_each_judge_alone_catches_broken_locking(machine, mutation, reports_races, message):
    c = translate(NUMBERING).c
    assert MUTATIONS[mutation](c) != c
    with pytest.raises(AssertionError, match=message):
        machine.check(NUMBERING, MUTATIONS[mutation](c), Conditions(0, hits=100, reports_races=reports_races),
                      f"{mutation}-{reports_races}")
