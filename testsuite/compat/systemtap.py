# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives the commands that run SystemTap 5.6, as scripts/fetch-peers unpacks it, for a kernel of scripts/fetch-kernel.

A kernel is named by its Debian suite. SystemTap only builds here: its modules run in a guest, by `staprun_command`.
"""

import functools
import os
import subprocess
import sys
from pathlib import Path

FETCH_PEERS = Path(__file__).resolve().parents[2] / "scripts/fetch-peers"
FETCHED = Path(os.environ.get("SPILE_KERNELS") or
               Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spile/guests"))


@functools.cache
def find_peers() -> Path:
    """Returns the folder that holds the peers, and fetches them if they are not there yet."""
    return Path(subprocess.check_output([FETCH_PEERS], text=True).strip())


def find_release(suite: str) -> str:
    try:
        return (FETCHED / suite / "release").read_text().strip()
    except FileNotFoundError:
        sys.exit(f"this needs the kernel of {suite}: run scripts/fetch-kernel --debug {suite}")


def as_if_installed(suite: str) -> list[str]:
    """Returns a prefix for a command, under which the fetched kernel and its debug files seem to be installed.

    SystemTap looks for them nowhere else. The mounts are in a namespace of the command's own.
    """
    debug = FETCHED / f"{suite}-debug/usr/lib"
    if Path(f"/usr/lib/debug/boot/vmlinux-{find_release(suite)}").exists():
        return []
    if not debug.exists():
        sys.exit(f"SystemTap needs the kernel's debug files: run scripts/fetch-kernel --debug {suite}")
    links, modules = find_peers() / "kernels" / suite, FETCHED / suite / "lib/modules"
    links.mkdir(parents=True, exist_ok=True)
    if modules.exists() and not (links / "modules").exists():
        (links / "modules").symlink_to(modules)
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec",
            f"mount -t overlay -o lowerdir={links}:{debug}:/usr/lib overlay /usr/lib; "
            f'mount --bind {debug}/debug/boot /boot; exec "$@"', "sh"]


def stap_command(suite: str, cache: Path | None = None) -> list[str]:
    """Returns the start of a command line of `stap`. The caller adds -p4 or less, so that no module is loaded.

    Without `cache`, SystemTap keeps its cache beside the peers, where it lasts from run to run.
    """
    data = find_peers() / "usr/share/systemtap"
    # A kernel of another Debian release is built with the compiler that was unpacked beside it.
    path = f"{FETCHED / suite}/usr/bin:{os.environ['PATH']}"
    return [*as_if_installed(suite), "env", "MAKEFLAGS=", f"PATH={path}",
            f"SYSTEMTAP_DIR={cache or find_peers() / 'cache'}", f"SYSTEMTAP_RUNTIME={data}/runtime",
            f"SYSTEMTAP_TAPSET={data}/tapset", str(find_peers() / "usr/bin/stap"), "-r", find_release(suite)]


def staprun_command() -> list[str]:
    """Returns the start of a command line of `staprun`, which is for a guest of `spile --vm`."""
    [stapio] = find_peers().glob("usr/lib*/systemtap/stapio")
    staprun = find_peers() / "usr/bin/staprun"
    return ["env", f"SYSTEMTAP_STAPIO={stapio}", f"SYSTEMTAP_STAPRUN={staprun}", str(staprun)]
