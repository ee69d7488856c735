# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures what recording costs, and how soon a capture answers, beside perf. "cost" or "questions" chooses one."""

import sys
import tempfile
from pathlib import Path

from captures import PERF
from question_speed import measure_questions
from recording_cost import measure_recording
from tools import prepare_spile

PARTS = {"cost": measure_recording, "questions": measure_questions}


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(PARTS)}")
    if PERF:
        print(PERF.run("--version"))
    misses = []
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        record = prepare_spile(work, "record", "--example", "record")
        for part in sys.argv[1:] or PARTS:
            misses += PARTS[part](work, record)
            print(flush=True)
    if misses:
        sys.exit("These targets were missed:\n" + "\n".join(misses))


if __name__ == "__main__":
    main()
