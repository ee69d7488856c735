# SPDX-License-Identifier: GPL-2.0-or-later
"""run.py FOLDER SECONDS [TARGET...]: builds the fuzzers in the folder, and runs each that long from its seeds.

The seeds come from the tests' scripts and fixtures. With 0 seconds, only the seeds and the inputs in kept/ are run.
An input that fails is left in the folder: fix the fault, and add the input to kept/TARGET/.
"""

import os
import re
import runpy
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
SPILE = Path(os.environ["SPILE_BIN"], "spile")
SCRIPTS = sorted([*TOP.glob("testsuite/*/*.stp"), *TOP.glob("examples/**/*.stp")])
GO_TABLES = runpy.run_path(str(TOP / "testsuite/generators/go_tables.py"))
sys.path.insert(0, str(TOP / "testsuite"))
CAPTURES = runpy.run_path(str(TOP / "testsuite/unit/stream/captures.py"))
STREAMS = runpy.run_path(str(TOP / "testsuite/unit/stream/streams.py"))
FLAGS = "-gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"


def build(folder, optimisation):
    """Builds from a copy of the sources, since a tree that was configured in place cannot be built anywhere else."""
    sources = "completion lib runtime translator tapset examples testsuite configure.ac Makefile.am".split()
    environment = {**os.environ, "MAKEFLAGS": ""}
    subprocess.run(["cp", "-rpu", "--no-preserve=mode", "--parents", *sources, folder], cwd=TOP, check=True)
    steps = "" if (folder / "Makefile").exists() else (
        f"find . -name '*.o' -delete; touch README.md; autoreconf -i; "
        f"./configure CC=clang CFLAGS='{optimisation} {FLAGS}'; ")
    result = subprocess.run(["sh", "-ec", f"{steps}make -j{os.cpu_count()} fuzzers"], cwd=folder, env=environment,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode:
        sys.exit(result.stdout[-4000:])


def literals(pattern):
    return {text for script in SCRIPTS for text in re.findall(pattern, script.read_bytes())}


def section_of(path, name):
    return subprocess.check_output(["objcopy", "-O", "binary", "-j", name, path, "/dev/stdout"])


def compiled(folder):
    for level in "02":
        subprocess.run(["cc", f"-O{level}", "-gdwarf-4", TOP / "testsuite/fixtures/arithmetic.c",
                        "-o", folder / "seed"], check=True)
        yield folder / "seed"


def locations(folder):
    """Yields a few DWARF expressions that use rare operations, and those in a compiled fixture's .debug_info."""
    yield from map(bytes.fromhex, ["00 f3 01 55 9f", "01 55 93 04 76 08 a8 0c 9f 93 04", "00 91 70 06 12 1e e0"])
    for program in compiled(folder):
        listing = subprocess.check_output(["readelf", "--debug-dump=info", program], text=True)
        for block in re.findall(r"\d+ byte block: ([0-9a-f ]+)", listing):
            yield bytes([0, *(int(byte, 16) for byte in block.split())])


def metadata(folder):
    for script in sorted(TOP.glob("examples/*.stp")):
        code = subprocess.check_output([SPILE, "-r", "6.1", "-p3", script], text=True).partition("spile_metadata[]")[2]
        yield "\0".join(re.findall(r'^\t"(.*)" "\\0"', code, re.M)).encode()


def jit_files(folder):
    """Yields a perf map, and a jitdump that loads a function and moves it."""
    yield b"1000 40 first\n0x1020 80 second one\r\n1000 10 third\n"
    yield (struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0, 1, 0, 0)
           + struct.pack("<IIQII4Q", 0, 62, 10, 1, 1, 0x1000, 0x1000, 0x40, 1) + b"first\0"
           + struct.pack("<IIQII5Q", 1, 64, 90, 1, 1, 0x1080, 0x1000, 0x1080, 0x40, 1))


def captures(folder):
    """Yields whole captures, and the contents of a piece that has every kind of record, once for each report."""
    records = STREAMS["one_of_each"]()
    yield from (path.read_bytes() for path in TOP.glob("testsuite/released/*/*.spile"))
    yield CAPTURES["capture"](*records)
    # These are two packed items of one record: a switch with every field, and a mark with a text.
    packed = bytes.fromhex("43 3f 90 4e 01 07 08 02 02 02  0b 40 10 02 68 69")
    for report in range(6):
        yield bytes([report]) + CAPTURES["entries"](*records)
        yield bytes([report]) + CAPTURES["entries"](*records[:-1]) + packed
    yield b"\5" + CAPTURES["entries"](records[0]) + packed
    # With stack_needs 128, the reports are made from the timed events.
    timed = [STREAMS["event"](STREAMS["timed_item"](kind, 1000 * (turn * 16 + kind + 1), 7 + turn % 2, 8 - turn % 2,
                                                    turn % 2, 1, stack=1, text="a\0b"))
             for turn in range(2) for kind in STREAMS["Timed"] if kind != STREAMS["Timed"].STOP]
    for report in range(5):
        yield bytes([report]) + CAPTURES["entries"](STREAMS["script"](stack_needs=128), *records[1:10], *timed,
                                                    records[-1])


SEEDS = {
    "script": lambda folder: (re.sub(rb"(?m)^(#|//).*\n", b"", script.read_bytes()) for script in SCRIPTS),
    "format": lambda folder: (b"\x2a\0\0\0\0\0\0\x80\x40" + text for text in literals(rb'printf\("(.*?)"')),
    "regex": lambda folder: (text + b"\nabc123" for text in literals(rb'[=!]~ "(.*?)"')),
    "location": locations,
    "unwinder": lambda folder: (bytes(range(1, 129)) + section_of(path, ".eh_frame") for path in compiled(folder)),
    "metadata": metadata,
    "names": lambda folder: (name + b"\0" + name for name in re.findall(
        rb'"([^"\n]+)": ', (TOP / "testsuite/translate/test_cxx_names.py").read_bytes())),
    "go_table": lambda folder: map(GO_TABLES["go_data"], GO_TABLES["MAGICS"]),
    "jit_files": jit_files,
    "capture": captures,
}


def fuzz(folder, target, seconds):
    corpus = folder / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target](corpus)):
        (corpus / f"seed{number}").write_bytes(seed)
    (corpus / "seed").unlink(missing_ok=True)
    result = subprocess.run(
        [folder / "bin/fuzz", corpus, *HERE.glob(f"kept/{target}"),
         f"-max_total_time={seconds}" if seconds else "-runs=0",
         f"-artifact_prefix={folder}/{target}-", "-close_fd_mask=3", "-timeout=60", "-max_len=4096",
         "-print_final_stats=1"],
        env={**os.environ, "FUZZ_TARGET": target}, capture_output=True, text=True, errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", result.stderr)
    report = re.sub(r"(?m)^(#\d+\t|INFO).*\n", "", result.stderr)[:6000]
    print(f"{target}: FAILED\n{report}" if result.returncode else
          f"{target}: {runs[0]} inputs, none failed", flush=True)
    return not result.returncode


def main():
    folder, seconds = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    folder.mkdir(exist_ok=True)
    # A replay is over in seconds, so nearly all of its time is the compiler's.
    build(folder, "-O1" if seconds else "-O0")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda target: fuzz(folder, target, seconds), sys.argv[3:] or SEEDS))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
