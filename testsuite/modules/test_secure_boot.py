# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests --check, --make-key and signing, on a kernel that enforces signatures. secure_boot.sh has the steps."""

import re
import shlex
import shutil

import pytest

from harness.batch import Batch
from harness.kernels import MAIN, release_of
from harness.support import BIN, FIXTURES, refuse, succeed

OTHERS_KEYS = {"DKMS's": ("/var/lib/dkms/mok.key", "/var/lib/dkms/mok.pub"),
               "Ubuntu's": ("/var/lib/shim-signed/mok/MOK.priv", "/var/lib/shim-signed/mok/MOK.der"),
               "akmods'": ("/etc/pki/akmods/private/private_key.priv", "/etc/pki/akmods/certs/public_key.der")}
# The steps of secure_boot.sh in their order, each with its arguments.
STEPS = {
    "open": [key for key, _ in OTHERS_KEYS.values()], "not_root": [BIN], "no_capability": [], "no_headers": [],
    "enforced": [], **{f"key{number}": paths for number, paths in enumerate(OTHERS_KEYS.values())},
    "locked": OTHERS_KEYS["DKMS's"], "make_key": [], "unenrolled": [], "enrolled": [], "twice": [], "built": [],
    "disabled": [],
}


@pytest.fixture(scope="module")
def step(tmp_path_factory, warm):
    warm(MAIN)
    batch = Batch(MAIN, tmp_path_factory.mktemp("secure-boot"))
    build = ["spile", "-r", MAIN, "-p4"]
    for name in "trusted", "stranger":
        succeed("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", "-keyout",
                f"{name}.pem", "-outform", "DER", "-out", f"{name}.der", cwd=batch.folder)
    shutil.copy(FIXTURES / "enrol.stp", batch.folder)
    succeed(*build, "-g", "-m", "enrol", "--sign", "trusted.pem", "trusted.der", "enrol.stp", cwd=batch.folder)
    succeed(*build, "-m", "stranger", "--sign", "stranger.pem", "stranger.der", "-e", "probe end {}", cwd=batch.folder)
    succeed(*build, "-m", "unsigned", "-e", "probe end {}", cwd=batch.folder)
    for name, arguments in STEPS.items():
        command = ["exec", "sh", FIXTURES / "secure_boot.sh", name, *arguments]
        batch.add(name, lambda: [shlex.join(map(str, command))])
    return batch.run().outcome


@pytest.mark.slow
@pytest.mark.guest
@pytest.mark.shares("secure-boot")
class TestInGuest:
    def test_check_passes_a_machine_that_needs_no_signatures(self, step):
        assert (step("open").status, step("open").stdout) == (0, (
            f"kernel    ok: {release_of(MAIN)}\nbuilding  ok: modules can be built\n"
            "types     ok: the debug package is installed\nsigning   ok: not needed\nThis machine can be traced.\n"))

    @pytest.mark.parametrize("name, cause", [
        ("not_root", "needs root: run it with sudo"), ("no_capability", "lacks CAP_SYS_MODULE"),
        ("enforced", "the running kernel refuses unsigned modules: run 'spile --make-key', or use --sign KEY CERT"),
        ("locked", "kernel lockdown refuses unsigned modules, and DKMS's key is not enrolled: "
                   "run 'mokutil --import /var/lib/dkms/mok.pub' and reboot"),
        ("disabled", "kernel.modules_disabled=1")])
    def test_refusal_names_its_cause(self, step, name, cause):
        first = step(name).stderr.splitlines()[0]
        assert cause in first and "--vm" in first
        assert "ran" not in step(name).stdout.split()

    @pytest.mark.parametrize("name, line", [
        ("no_headers", f"building  NO: the headers of kernel {release_of(MAIN)} are not installed: "
                       "install linux-headers-"),
        ("enforced", "signing   NO: the running kernel refuses unsigned modules: run 'spile --make-key'"),
        ("unenrolled", "signing   NO: kernel lockdown refuses unsigned modules, and Spile's key is not enrolled: "
                       "run 'mokutil --import /var/lib/spile/mok.der'"),
        ("disabled", "kernel    NO: modules are disabled")])
    def test_check_says_what_to_do(self, step, name, line):
        assert line in step(name).stdout and step(name).stdout.count(" NO: ") == 1
        assert step(name).stdout.endswith("This machine cannot be traced until that is put right.\n")
        assert step(name).status == 1

    def test_built_modules_need_a_trusted_signature(self, step):
        _, unsigned, stranger = step("enforced").stderr.splitlines()
        assert "refuses unsigned modules: use --sign KEY CERT" in unsigned
        assert "does not trust the key that the module is signed with" in stranger

    @pytest.mark.parametrize("number, owner", list(enumerate(OTHERS_KEYS)))
    def test_enrolled_key_is_used_unasked(self, step, number, owner):
        assert step(f"key{number}").stdout == "ran\n"
        assert f"signing with {owner} key, {OTHERS_KEYS[owner][0]}" in step(f"key{number}").stderr

    def test_own_key_is_roots_alone_and_is_never_replaced(self, step):
        assert re.fullmatch(r"Made the key .*\n\n +sudo mokutil --import /var/lib/spile/mok.der\n\n.*\n"
                            r"700 root\n600 root\n", step("make_key").stdout)
        assert step("unenrolled").stdout.startswith("There already is the key") and step("unenrolled").stderr == ""
        assert "--make-key needs root" in step("not_root").stderr

    def test_own_key_is_used_once_it_is_enrolled(self, step):
        assert step("enrolled").stdout.endswith(
            "signing   ok: with Spile's key, /var/lib/spile/mok.key\nThis machine can be traced.\nran\n")

    def test_signed_script_runs_twice_at_once(self, step):
        assert (step("twice").stdout, step("twice").stderr) == ("began\nbegan\n", "")

    def test_module_that_root_only_builds_is_signed_too(self, step):
        assert step("built").stdout == "later.ko\nran\n"


@pytest.mark.parametrize("arguments", ["--check --vm", "--check script.stp", "--make-key -r 6.1", "--check --make-key"])
def test_check_and_make_key_take_no_other_arguments(arguments):
    refuse("--check and --make-key each stand alone", "spile", *arguments.split())
