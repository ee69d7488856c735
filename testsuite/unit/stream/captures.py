# SPDX-License-Identifier: GPL-2.0-or-later
"""Saves made-up records as a capture of runtime/user/capture/format.h."""

import ctypes
from struct import pack, unpack_from

from unit.stream.streams import Added, record, script

HEADER = b"\x89SPILE\r\n\x1a\n" + pack("<HI", 0x0102, 1)
ENTRY_RECORD = b"\x80"
GREATEST_RATIO = 256
NEEDS_PROFILES, NEEDS_TIMELINE = 16, 128


def profiling_script(*formats, needs=NEEDS_PROFILES):
    """The SCRIPT of a module whose capture may be given --report."""
    return record(Added.SCRIPT, script(*formats)[16:], b"stack_needs=%d\0" % needs)


def checksum(data, seed=0):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    function.restype = ctypes.c_uint64
    return function(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


def compressed(data):
    room = ctypes.create_string_buffer(2 * len(data) + 1024)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(room, ctypes.c_size_t(len(room)), data,
                                                     ctypes.c_size_t(len(data)), 1)
    return room.raw[:size]


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + varint(number >> 7)


def entries(*records):
    stream, packed, at = b"".join(records), [], 0
    while at < len(stream):
        size, kind = unpack_from("<II", stream, at)
        packed.append(ENTRY_RECORD + varint(kind) + varint(size - 16) + stream[at + 16:at + size])
        at += size
    return b"".join(packed)


def of_pieces(*all_contents, ratio=GREATEST_RATIO):
    saved = HEADER
    for contents in all_contents:
        stored = compressed(contents).ljust(len(contents) // ratio + 1, b"\0")
        head = pack("<IIqQ", len(stored), len(contents), 0, checksum(stored))
        saved += head + pack("<Q", checksum(head, len(saved))) + stored
    return saved


def capture(*records):
    """A capture of one piece."""
    return of_pieces(entries(*records))
