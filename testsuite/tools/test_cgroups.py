# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests --cgroup and --container on made-up cgroups, and on containers that Podman runs. The tests share one boot."""

import functools
import re

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import FIXTURES, succeed
from harness.tool_runs import objects_of

pytestmark = [pytest.mark.guest, pytest.mark.shares("containers"), pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

LONG = "0123456789abcdef" * 3 + "0123456789abcde"


def add_steps(batch):
    succeed("spile", "-r", batch.kernel, "-p4", "-m", "where", FIXTURES / "where.stp", cwd=batch.folder)
    succeed("spile", "-r", batch.kernel, "-p4", "-m", "examples", "--example=opens", "--example=syscallstats",
            cwd=batch.folder)
    for step in ("cgroups", "podman"):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'containers.sh'} {step}"]))


@pytest.fixture
def read(batch_of, kernel):
    def text_of(name):
        step = "podman" if name.startswith(("web", "db", "nobody")) else "cgroups"
        return batch_of(kernel, add_steps).result(step, name).read_text()

    return text_of


def visits_in(text):
    """Returns the cgroup's id, its path and the container's id, by the place that each visitor named."""
    return {place: rest for place, *rest in re.findall(r'^visit "/visit/(.*)" (\d+) (\S+) (.*)$', text, re.M)}


def count_in(text, name):
    return int(re.search(rf"^{name} (\d+)$", text, re.M)[1])


def test_functions_name_the_cgroup_and_the_container(read):
    visits = visits_in(read("whole.txt"))
    assert [path for _, path, _ in visits.values()] == [f"/{place}" for place in visits]
    assert visits["outer/inner"][0] == read("inner.id").strip()
    assert [container for _, _, container in visits.values()] == ["", "", "", f"{LONG}1", f"{LONG}2", "", "box"]
    assert read("whole.warnings") == ""


@pytest.mark.parametrize("name, places", [("outer", ["outer", "outer/inner"]), ("inner", ["outer/inner"]),
                                          ("by_id", [f"pods/cri-containerd-{LONG}1.scope/init"])])
def test_script_sees_the_cgroup_and_those_below_it(read, name, places):
    assert list(visits_in(read(f"{name}.txt"))) == places
    assert read(f"{name}.code") == "0\n"


def test_timers_go_on_and_interrupts_are_left_out_with_a_warning(read):
    assert count_in(read("outer.txt"), "ticks") > 0
    assert count_in(read("outer.txt"), "interrupts") == 0 < count_in(read("whole.txt"), "interrupts")
    assert read("outer.warnings") == ("spile-run: warning: hits in interrupts belong to no cgroup, so some of probe "
                                      'kernel.trace("timer:hrtimer_expire_entry") were left out\n')


def test_plain_script_is_narrowed_beside_one_that_chooses_for_itself(read):
    text = read("examples.txt")
    assert re.findall(r'^opens: .* "/visit/(.*)"$', text, re.M) == ["outer", "outer/inner"]
    (summary,) = objects_of(text, "syscallstats")
    assert "sleep" in {row["process"] for row in summary["calls"]} <= {"sh", "sleep"}


def test_empty_cgroup_and_its_removal_are_told(read):
    assert "warning: probes fired only outside cgroup '/brief'\n" in read("brief.warnings")
    assert "warning: cgroup '/brief' went away during the run" in read("brief.warnings")


@pytest.mark.parametrize("name, message", [
    ("unknown", "--cgroup: there is no cgroup '/nowhere' under /sys/fs/cgroup"),
    ("outside", "--cgroup: there is no cgroup '../..' under /sys/fs/cgroup"),
    ("ambiguous", "--container: '0123456789abcdef' could be several containers, such as /sys/fs/cgroup/pods/"),
    ("nobody", "--container: no running container has the name or id 'nobody' (asked: ")])
def test_unknown_one_is_refused(read, name, message):
    assert read(f"{name}.warnings").startswith(f"spile-run: {message}")
    assert read(f"{name}.code") == "1\n"


@pytest.mark.parametrize("name", ["web", "db"], ids=["by-name", "by-short-id"])
def test_real_container(read, name):
    ((place, (_, path, container)),) = visits_in(read(f"{name}.txt")).items()
    assert (place, container) == (name, read(f"{name}.id").strip())
    assert container in path
    assert count_in(read(f"{name}.txt"), "threads") == 1
