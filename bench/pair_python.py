# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs pair.c, as a library, below 20 Python frames. It takes pair.c's arguments, and has one more KIND, "gil"."""

import ctypes
import os
import sys
import threading
import time


def compete() -> None:
    while True:
        pass


def wait_for_gil() -> None:
    """Leaves the GIL to a rival thread for long enough that it must be asked to give it back."""
    if not rival.is_alive():
        rival.start()
    time.sleep(0.002)


def descend(depth: int) -> None:
    if depth:
        return descend(depth - 1)
    status = library.pair_run((ctypes.c_char_p * 4)(*map(str.encode, sys.argv[1:])),
                              ctypes.CFUNCTYPE(None)(wait_for_gil))
    # pydump reports the threads that are there when it is stopped.
    os.system("spile-mark done; sleep 0.5")
    os._exit(status)


rival = threading.Thread(target=compete, daemon=True)
sys.setswitchinterval(0.001)
# A PyDLL keeps the GIL during a call, so a sample finds a Python stack that holds it.
library = ctypes.PyDLL("./pair.so")
library.pair_split()
descend(18)
