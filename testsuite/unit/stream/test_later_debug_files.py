# SPDX-License-Identifier: GPL-2.0-or-later
"""Debug files that come after the run improve a made-up capture of a real program, and others change nothing."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.support import BIN, FIXTURES, made_up_root, run, succeed
from unit.stream import streams as s
from unit.stream.captures import capture, profiling_script
from unit.stream.streams import Detail, Event, Style

NO_SERVERS = {"DEBUGINFOD_URLS": ""}
UNNAMED = r"app\+0x[0-9a-f]+;app\+0x[0-9a-f]+\n"
NAMED = "main;outer;inlined"


def build(folder, outer="outer", *options):
    """Builds a stripped program and its debug file. Its code's addresses are not its offsets in the file."""
    folder.mkdir()
    program, debug = folder / "app", folder / "app.debug"
    shutil.copy(FIXTURES / "return_places.c", folder / "app.c")
    succeed("gcc", "-g", "-O1", "-no-pie", "-Wl,--build-id", f"-fdebug-prefix-map={folder}=/src", f"-DOUTER={outer}",
            "-DINLINED=inlined", *options, "-o", program, "app.c", cwd=folder)
    symbols = {name: (int(start, 16), int(size, 16)) for start, size, name in
               re.findall(r"(?m)^(\w+) (\w+) [tT] (\w+)$", succeed("nm", "-S", program).stdout)}
    succeed("objcopy", "--only-keep-debug", program, debug)
    succeed("strip", program)
    offset, address = re.search(r"LOAD +(\w+) (\w+).* R E", succeed("readelf", "-lW", program).stdout).groups()
    return SimpleNamespace(program=program, debug=debug, symbols=symbols, build_id=build_id_of(program),
                           addresses=[int(line) for line in succeed(program).stdout.split()],
                           bias=int(address, 16) - int(offset, 16))


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", succeed("readelf", "-n", path).stdout)[1]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build(tmp_path_factory.mktemp("later") / "app")


@pytest.fixture(scope="module")
def other_build(tmp_path_factory):
    return build(tmp_path_factory.mktemp("later") / "other", "wrong")


def recorded(app, style=Style.FOLDED, knows_addresses=True, path=None, after=()):
    """A capture that prints the program's stack, as a run would have saved it with no debug file."""
    keys = [s.image_frame(address - app.bias) for address in app.addresses]
    detail = Detail.SYMBOL if style == Style.BRIEF else Detail.LINES
    frames = [s.frame(key, detail, file=1, offset=address, link_address=address * knows_addresses)
              for key, address in zip(keys, app.addresses)]
    return capture(profiling_script("o\n"), s.text(str(path or Path("app").absolute())), s.text(app.build_id),
                   s.file(1, 2), *frames, s.event(s.stack_item(style, *keys), *[s.item(0)] * (style == Style.FOLDED)),
                   *after, s.end())


def replay(saved, *options, env=None, messages=""):
    Path("run.spile").write_bytes(saved)
    result = run("spile-run", "--from", "run.spile", *options, env={**NO_SERVERS, **(env or {})}, timeout=60)
    assert (result.stderr, result.returncode) == (messages, 0)
    return result.stdout


def place(source, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)


@pytest.mark.parametrize("at_path", ["nothing", "the program", "another build"])
@pytest.mark.parametrize("debug_path", ["app.debug", ".debug/app.debug"])
def test_a_debug_file_gives_names_lines_and_inlined_calls(app, other_build, at_path, debug_path):
    if at_path != "nothing":
        place(app.program if at_path == "the program" else other_build.program, "app")
    assert re.fullmatch(UNNAMED, replay(recorded(app)))
    place(app.debug, debug_path)
    (outer, outer_size), (main, main_size) = app.symbols["outer"], app.symbols["main"]
    image = Path("app").absolute()
    assert replay(recorded(app, Style.FULL)) == (
        f" 0x0 : inlined (inlined) at /src/app.c:21 [{image}]\n"
        f" 0x0 : outer+{app.addresses[0] - outer:#x}/{outer_size:#x} at /src/app.c:26 [{image}]\n"
        f" 0x0 : main+{app.addresses[1] - main:#x}/{main_size:#x} at /src/app.c:32 [{image}]\n")


def test_a_brief_stack_gets_only_its_functions(app):
    place(app.debug, "app.debug")
    assert re.fullmatch(r"outer\+0x\w+\nmain\+0x\w+\n", replay(recorded(app, Style.BRIEF)))


def test_a_debug_file_of_symbols_alone_gives_the_functions(app):
    succeed("objcopy", "--strip-debug", app.debug, "app.debug")
    assert replay(recorded(app)) == "main;outer\n"


@pytest.mark.parametrize("with_program", [False, True])
def test_a_debug_file_of_another_build_changes_nothing(app, other_build, with_program):
    assert app.addresses == other_build.addresses and app.build_id != other_build.build_id
    before = replay(recorded(app, Style.FULL))
    place(other_build.debug, "app.debug")
    place(app.program if with_program else other_build.debug, "app")
    assert replay(recorded(app, Style.FULL)) == before and "wrong" not in before


def test_an_offset_alone_is_not_taken_for_an_address(app):
    """A run that failed to read the program knows no address of link time, and only the program can give one."""
    place(app.debug, "app.debug")
    assert re.fullmatch(UNNAMED, replay(recorded(app, knows_addresses=False)))
    place(app.program, "app")
    assert replay(recorded(app, knows_addresses=False)) == NAMED + "\n"


def test_later_texts_keep_their_meaning_and_reports_get_the_names(app):
    place(app.debug, "app.debug")
    other = s.image_frame(0x99999)
    keys = [s.image_frame(address - app.bias) for address in app.addresses]
    after = [*map(s.text, ["/gone/lib.so", "kept", "kept.c", "kept_inline"]), s.file(3),
             s.frame(other, Detail.LINES, [(6, 5, 7), (4, 5, 8)], file=2, function=4, size=1),
             s.event(s.stack_item(Style.FULL, other)), s.stack(1, other, *keys),
             s.event(s.profile_item(Event.WEIGHT, "cpu", "app", numbers=(5, 0), stacks=(1, 0)))]
    assert replay(recorded(app, after=after), "--report", "out.folded") == (
        f"{NAMED}\n 0x0 : kept_inline (inlined) at kept.c:7 [/gone/lib.so]\n"
        " 0x0 : kept+0x0/0x1 at kept.c:8 [/gone/lib.so]\n")
    assert Path("out.folded").read_text() == f"app;{NAMED};kept;kept_inline 5\n"
    succeed("spile-report", "--diff", "run.spile", "run.spile", "--report", "both.folded", env=NO_SERVERS)
    assert Path("both.folded").read_text() == f"app;{NAMED};kept;kept_inline 5 5\n"


def test_an_added_text_does_not_make_an_undefined_one_valid(app):
    place(app.debug, "app.debug")
    Path("run.spile").write_bytes(recorded(app, after=[s.frame(s.image_frame(1), Detail.LINES, function=3)]))
    result = run("spile-run", "--from", "run.spile", env=NO_SERVERS)
    assert result.returncode == 1 and "has a record that is not valid" in result.stderr


def test_a_file_of_dwz_gives_the_inlined_calls_that_lacked_names(tmp_path):
    shared, twin = build(tmp_path / "shared"), build(tmp_path / "twin", "twin")
    succeed("dwz", "-m", "common.dwz", "-M", "common.dwz", shared.debug, twin.debug)
    place(shared.debug, "app.debug")
    keys = [s.image_frame(address - shared.bias) for address in shared.addresses]
    saved = capture(s.script(), *map(s.text, [str(tmp_path / "app"), shared.build_id, "outer", "app.c"]), s.file(1, 2),
                    s.frame(keys[0], Detail.LINES, [(0, 4, 19), (3, 4, 24)], file=1, function=3,
                            link_address=shared.addresses[0]),
                    s.event(s.stack_item(Style.FOLDED, keys[0])), s.end())
    assert replay(saved) == "outer;inlined"
    os.remove("common.dwz")
    assert replay(saved, messages=f"spile-run: warning: frames in {tmp_path}/app may lack names, lines or inlined "
                                  "calls: common.dwz, which dwz made, is missing\n") == "outer"


def test_a_server_is_asked_only_if_it_is_set(app, tmp_path):
    place(app.debug, f"server/buildid/{app.build_id}/debuginfo")
    cache = {"DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
    assert re.fullmatch(UNNAMED, replay(recorded(app), env=cache)) and not Path("cache").exists()
    assert replay(recorded(app), env={**cache, "DEBUGINFOD_URLS": f"file://{tmp_path}/server"}) == NAMED + "\n"


def test_a_fifo_is_not_opened_and_a_damaged_file_gives_no_names(app):
    os.mkfifo("app")
    os.mkfifo("app.debug")
    path = Path("app").absolute()
    assert re.fullmatch(UNNAMED, replay(recorded(app), messages=(
        f"spile-run: warning: no debuginfo for {path} from {path}.debug: it is not a regular file\n")))
    os.remove("app.debug")
    Path("app.debug").write_bytes(app.debug.read_bytes()[:2000])
    assert re.fullmatch(UNNAMED, replay(recorded(app)))


def test_it_needs_no_root(app):
    user = [] if os.geteuid() else ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        place(app.debug, folder / "app.debug")
        place(BIN / "spile-run", folder / "spile-run")
        (folder / "run.spile").write_bytes(recorded(app, path=folder / "app"))
        succeed("chmod", "-R", "a+rX", folder)
        result = succeed(*user, "./spile-run", "--from", "run.spile", cwd=folder, env=NO_SERVERS)
    assert (result.stdout, result.stderr) == (NAMED + "\n", "")


@pytest.mark.parametrize("image, path", [
    ("kernel", ".build-id/{link}.debug"), ("kernel", "boot/vmlinux-9.9"), ("kernel", "usr/lib/modules/9.9/vmlinux"),
    ("some_fs", "lib/modules/9.9/kernel/fs/some-fs.ko")])
def test_a_kernels_debug_file_gives_the_lines_of_a_printed_stack(app, other_build, image, path):
    """The program stands in for a kernel, whose frames are found by their functions and not by their addresses."""
    key, offset = s.kernel_frame(0xffff1234), app.addresses[0] - app.symbols["outer"][0]
    run_facts = s.record(s.Added.END + 1, b"host=a\0kernel=9.9\0")
    saved = capture(s.script(), run_facts, *map(s.text, [image, app.build_id, "outer"]),
                    s.file(1, 2), s.frame(key, Detail.LINES, file=1, function=3, offset=offset, size=0x99),
                    s.event(s.stack_item(Style.FULL, key)), s.end())
    path = "usr/lib/debug/" + path.format(link=f"{app.build_id[:2]}/{app.build_id[2:]}")
    roots = {"SPILE_KERNELS": str(made_up_root("9.9", {path: other_build.debug}).parent)}
    assert replay(saved, env=roots) == f" 0xffff1234 : outer+{offset:#x}/0x99 [{image}]\n"
    made_up_root("9.9", {path: app.debug}, name="a-later-one")
    assert replay(saved, env=roots) == (f" 0xffff1234 : inlined (inlined) at /src/app.c:21 [{image}]\n"
                                        f" 0xffff1234 : outer+{offset:#x}/0x99 at /src/app.c:26 [{image}]\n")
