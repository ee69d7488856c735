# SPDX-License-Identifier: GPL-2.0-or-later
"""Completion: what the commands offer, and what a press of Tab then does in a real bash and a real zsh."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.kernels import MAIN, release_of
from harness.support import BIN, TOP, succeed

pytestmark = pytest.mark.shares("completion")

# Ctrl-T prints the line that is being edited, between two marks, and empties it.
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], f"""source {TOP}/completion/spile.bash
        show() {{ printf '<%s>%s<%s>' line "$READLINE_LINE" end; READLINE_LINE=; }}; bind -x '"\\C-t": show'\n"""),
    "zsh": (["zsh", "-f"], f"""fpath=({TOP}/completion $fpath); autoload compinit; compinit -u -D; bindkey -e
        show() {{ printf '<%s>%s<%s>' line "$BUFFER" end; BUFFER=; }}; zle -N show; bindkey '^T' show\n"""),
}
# Only a hang reaches this limit.
MOST_SECONDS = 60
ON_MAIN = f"spile -r {MAIN}"


@pytest.fixture(scope="module")
def indexed():
    """Completion does not wait for the first reading of a kernel."""
    for point in ('kernel.function("vfs_read")', 'kernel.trace("sched_switch")'):
        succeed("spile", "-r", MAIN, "-l", point)


@pytest.fixture(scope="module", params=SHELLS)
def type_in(request, tmp_path_factory, indexed):
    """Gives a function that types keys into the shell, and returns the line and all that the shell printed before."""
    argv, setup = SHELLS[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "some script.stp").touch()
    (folder / "library").mkdir()
    (folder / "listing.txt").touch()
    (folder / "setup").write_text(setup)
    terminal, its_end = pty.openpty()
    environment = {**os.environ, "TERM": "dumb", "INPUTRC": "/dev/null", "HISTFILE": "/dev/null"}

    def read_until(pattern):
        printed = ""
        while not (found := re.search(pattern, printed, re.S)):
            assert select.select([terminal], [], [], MOST_SECONDS)[0], printed
            printed += os.read(terminal, 65536).decode()
        return found

    def type_keys(keys):
        os.write(terminal, keys.encode() + b"\x14")
        before, line = read_until("(.*)<line>(.*)<end>").groups()
        return line, before

    with subprocess.Popen(["setsid", "--ctty", *argv], stdin=its_end, stdout=its_end, stderr=its_end, cwd=folder,
                          env=environment) as shell:
        os.close(its_end)
        try:
            os.write(terminal, b"source ./setup; PS1=rea''dy\n")
            read_until("ready")
            yield type_keys
        finally:
            shell.kill()
            os.close(terminal)


@pytest.mark.parametrize("typed, added", [
    ("spile --suppress-h", "andler-errors "),
    ("spile --example schedl", "atency "),
    ("spile --example=schedl", "atency "),
    ("spile --example 'schedl", "atency' "),
    ("spile --example slow-stacks -G thr", "eshold_us="),
    ("spile --example cpu --example=offcpu -G offcpu.mi", "n_us="),
    ("spile --vm=trixie-backp", "orts "),
    ("spile --start-on=af", "ter:"),
    ("spile som", "e\\ script.stp "),
    ("spile --record=lis", "ting.txt "),
    ("spile -I li", "brary/"),
    ("spile -c whoam", "i "),
    ("spile -T li", ""),
    (f"{ON_MAIN} -l syscall.opena", "t"),
    (f"{ON_MAIN} -l kernel.fu", 'nction\\(\\"'),
    (f'{ON_MAIN} -l kernel.trace\\(\\"sched:sched_swi', 'tch\\"\\)'),
    (f"{ON_MAIN} -L 'kernel.function(\"vfs_readli", 'nk")'),
    (f"{ON_MAIN} -e 'probe begin {{ n = 1 }} probe end, kernel.trace(\"sched:sched_swi", 'tch")'),
    (f"{ON_MAIN} -e 'probe kernel.function(\"vfs_read\").ret", "urn"),
    (f'{ON_MAIN} -e "probe kernel.function(\\"vfs_readli', 'nk\\")'),
    (f"{ON_MAIN} -e 'probe process(\"./lis", 'ting.txt")'),
    (f"spile --vm={MAIN} -l 'module(\"btrf", 's").'),
    (f"{ON_MAIN} -e 'probe begin {{ sysc", ""),
    ("spile -r no-such-kernel -l 'kernel.function(\"vfs_", ""),
    ("spile-run --fr", "om "),
    ("spile-run --vm=trixie-backp", "orts "),
    ("spile-report listing.txt crit", "ical-path "),
])
def test_tab_completes(type_in, typed, added):
    line, printed = type_in(typed + "\t")
    assert line == typed + added
    assert not re.search("error|not installed|_spile", printed.replace("-errors", ""))


def test_tab_lists_the_names_and_not_the_script_around_them(type_in):
    printed = type_in(f"{ON_MAIN} -e 'probe kernel.trace(\"sched:sched_wak\t\t")[1]
    assert re.search(r'\ssched:sched_waking"\)', printed)


def offered(line, command=None):
    result = succeed(command or line.split()[0], "--complete", line)
    assert result.stderr == ""
    return result.stdout.splitlines()[2:]


@pytest.mark.parametrize("command", ["spile", "spile-run", "spile-report"])
def test_options_are_those_of_the_help(command):
    text = re.sub(r"'spile.*?'", "", succeed(command, "--help").stdout)
    assert set(offered(f"{command} -")) == {f"{option} " for option in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", text)}


def test_kernels_are_offered_by_release_and_by_suite():
    assert {f"{MAIN} ", f"{release_of(MAIN)} "} <= set(offered("spile -r "))


def test_aliases_come_from_the_libraries_on_the_line():
    Path("mine.stp").write_text("probe mine.first = begin {}\nprobe mine.second(1) = end {}\n")
    assert offered(f"{ON_MAIN} -I . -l 'mine.") == ["first", "second("]


def test_functions_of_a_program_are_offered():
    assert offered(f"{ON_MAIN} -l 'process(\"{BIN}/spile-mark\").function(\"mai") == ['main")']


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_name_stays_text_in_any_quoting(quote):
    name = "a $(b) `c` 'd' \\ !e;&*"
    Path(name).touch()
    Path("a\nb").touch()
    typed = {"": 'process\\(\\"./', "'": "'process(\"./", '"': '"process(\\"./'}[quote]
    candidate, = offered(f"spile -l {typed}a")
    assert succeed("bash", "-c", f"printf %s {typed}{candidate}{quote}").stdout == f'process("./{name}")'


@pytest.mark.parametrize("line", ["spile --exec ls --ver", "spile -- --ver"])
def test_words_that_are_not_spiles_get_files(line):
    assert succeed("spile", "--complete", line).stdout == "files\n\n"


def test_slow_listing_is_left_behind_in_silence():
    """The listing waits for a writer to a FIFO, as it might for a large debug file."""
    Path("bin").mkdir()
    shutil.copy(BIN / "spile", "bin/asker")
    os.mkfifo("gate")
    Path("bin/spile").write_text('#!/bin/sh\nread -r line <gate\necho \'kernel.function("late")\'\n')
    Path("bin/spile").chmod(0o755)
    assert offered("spile -l 'kernel.function(\"l", "bin/asker") == []
    Path("gate").write_text("go on\n")
