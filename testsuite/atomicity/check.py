# SPDX-License-Identifier: GPL-2.0-or-later
"""check.py [SEED | FIRST-LAST | FILE.stp]...: runs scripts on threads, and compares each run with the model.

A seed stands for the script that it generates. A file must keep to the rules in model.py, and runs calm and rough.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from atomicity.threads import HITS_ON_EACH_CPU, Conditions, Machine, translate
from generators.handlers import generated_script


def seeded(seed):
    """Returns the seed's script, the conditions of its run, and its name. Every third run is rough."""
    is_rough = seed % 3 == 2
    return generated_script(seed, locks_everything=is_rough), Conditions(seed, is_rough), f"seed-{seed}"


def check_script(machine, text, conditions, name):
    """Returns the hits that ran, and the model. A failure's message has the script."""
    try:
        return machine.check(text, translate(text, conditions.is_rough).c, conditions, name)
    except (AssertionError, subprocess.TimeoutExpired) as error:
        raise AssertionError(f"{name} fails, with {conditions}:\n\n{text}\n{error}") from None


def scripts_for(word):
    if word.endswith(".stp"):
        return [(Path(word).read_text(), Conditions(0, is_rough), Path(word).stem) for is_rough in (False, True)]
    first, _, last = word.partition("-")
    return [seeded(seed) for seed in range(int(first), int(last or first) + 1)]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("scripts", nargs="+")
    parser.add_argument("--hits", type=int, default=HITS_ON_EACH_CPU, help="on each CPU")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the scripts, their C and their programs there")
    parser.add_argument("--model-only", action="store_true", help="silence ThreadSanitizer, to see what a race does")
    options = parser.parse_args()
    scripts, failures = [script for word in options.scripts for script in scripts_for(word)], []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary).resolve()
        folder.mkdir(exist_ok=True)
        machine = Machine(folder).compile()
        for text, conditions, name in scripts:
            conditions.hits, conditions.reports_races = options.hits, not options.model_only
            (folder / f"{name}.stp").write_text(text)
            try:
                hits, model = check_script(machine, text, conditions, name)
                print(f"{name}: {len(hits)} hits and {len(model.lines)} lines agree with the model", flush=True)
            except AssertionError as error:
                print(error, flush=True)
                failures.append(name)
            if not options.keep:
                (folder / name).unlink(missing_ok=True)
    print(f"{len(scripts) - len(failures)} passed, {len(failures)} failed", *failures)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
