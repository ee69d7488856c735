# SPDX-License-Identifier: GPL-2.0-or-later
"""debug_kernel.py [PATTERN...]: runs the kernel cases and the bundled scripts on a checking kernel.

CHECKING is "memory", which is the default, "newest" or "realtime".

Any report from the kernel is a failure. So is other output than a case expects, unless EXPLAINED says why: these
kernels are far slower than those that the cases were written for, and lack most drivers.
"""

import fnmatch
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guests import GUESTS, boot, checking_kernel, reports_in

from kernel import test_kernel
from harness.batch import step_line
from harness.cases import Case
from harness.support import TOP

LOAD = "sh -c 'ls -l /usr >/dev/null; /usr/bin/python3 -SEc \"import time; time.sleep(0.3)\"; sync'"
EXPLAINED = {
    "tapset_disk": "it needs vfat, ext4 and a RAM disk",
}
PYDUMP = """started=/dev/shm/python_started; mkfifo $started
/usr/bin/python3 -SEuc 'import time; print(); time.sleep(300)' >$started & read -r _ <$started
spile-run $MODULE -w -o /dev/null -x $!; status=$?; kill $!; exit $status"""
SIGNING = """echo 1 >/sys/module/module/parameters/sig_enforce
spile-run $MODULE; spile-run signed.ko; spile-run stranger.ko"""


def example_case(path):
    arguments = {"periods": ["syscall.read", "syscall.read.return"], "funccount": ["vfs_*"],
                 "funclatency": ["vfs_*"]}.get(path.stem, [])
    capture = "--record /dev/shm/record.spile" if path.stem == "record" else ""
    return Case(Path(f"bundled_{path.stem.replace('-', '_')}.stp"), text=path.read_text(),
                options=["-g", "-DSTP_NO_OVERLOAD", *arguments], run=f"-w -o /dev/null {capture} --exec {LOAD}",
                shell=PYDUMP.splitlines() if path.stem == "pydump" else [])


def signing_case(tree):
    """This case must run last, since a kernel cannot stop enforcing signatures."""
    def sign(name, key, certificate):
        return f"spile -r {tree} -p4 -m {name} --sign {key} {certificate} -e 'probe oneshot {{ println(\"ran\") }}'"

    case = Case(Path("signing.stp"), build=[
        sign("signed", f"{tree}/certs/signing_key.pem", f"{tree}/certs/signing_key.x509"),
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger -keyout key.pem -outform DER -out key.der",
        sign("stranger", "key.pem", "key.der")], text="probe oneshot {}", shell=SIGNING.splitlines())
    case.status, case.stdout = 1, [(False, "ran")]
    case.stderr = [(True, ".* refuses unsigned modules: use --sign .*"), (True, ".* does not trust the key .*")]
    return case


def run_share(tree, cases, folder):
    """Runs some of the cases in one guest. Returns, by name, each one's verdict and whether that is a failure."""
    test_kernel.build_programs(folder)
    verdicts, steps = {}, []
    for case in cases:
        if re.search(r"(^|[ ;|])(spile|stap) ", "\n".join(case.shell), re.M):
            verdicts[case.name] = "skipped: it builds in the guest, which takes too long there", False
            continue
        try:
            (folder / f"{case.name}.sh").write_text("\n".join([*test_kernel.prepare_case(case, tree, folder), ""]))
            steps.append(step_line(case.name) + f"dmesg -c >{case.name}.log")
        except AssertionError as error:
            verdicts[case.name] = "skipped: " + re.sub(r".*error: ", "", str(error).splitlines()[0]), False
    verdicts[f"the guest in {folder}"] = boot(tree, folder, steps)
    for case in cases:
        verdicts[case.name] = verdicts.get(case.name) or judge(case, folder)
    return verdicts


def judge(case, folder):
    status, stdout, stderr, log = (folder / f"{case.name}.{end}" for end in ("status", "out", "err", "log"))
    if not log.exists():
        return "FAILED: the guest never finished it", True
    if reports := reports_in(log.read_text()):
        return f"FAILED: {reports[0]}; see {log}", True
    code = int(status.read_text().split()[0])
    try:
        case.check(code, stdout.read_text(errors="replace"), stderr.read_text(errors="replace"))
    except AssertionError:
        if case.name in EXPLAINED:
            return f"gave other output: {EXPLAINED[case.name]}", False
        return f"FAILED: other output, and status {code}; see {stdout} and {stderr.name}", True
    return "passed", False


def main():
    tree = checking_kernel(os.environ.get("CHECKING", "memory"))
    cases = [*(case.on(tree) for case in test_kernel.CASES if not case.name.startswith("gdb_")),
             *map(example_case, sorted((TOP / "examples").rglob("*.stp"))), signing_case(tree)]
    cases = [case for case in cases if any(fnmatch.fnmatch(case.name, pattern) for pattern in sys.argv[1:] or ["*"])]
    with ThreadPoolExecutor(GUESTS) as pool:
        shares = pool.map(lambda number: run_share(tree, cases[number::GUESTS], Path(tempfile.mkdtemp("-checking"))),
                          range(GUESTS))
        verdicts = {name: verdict for share in shares for name, verdict in share.items()}
    for name, (verdict, _) in sorted(verdicts.items()):
        if verdict != "passed":
            print(f"{name}: {verdict}")
    kinds = [re.split("[:,]", verdict)[0] for name, (verdict, _) in verdicts.items() if " " not in name]
    print(", ".join(f"{kinds.count(kind)} {kind}" for kind in sorted(set(kinds))))
    sys.exit(any(failed for _, failed in verdicts.values()))


if __name__ == "__main__":
    main()
