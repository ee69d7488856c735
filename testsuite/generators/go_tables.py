# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes the table of a tiny Go program in each format, since one release of Go writes only its own."""

import struct

MAGICS = {"1.2": 0xfffffffb, "1.16": 0xfffffffa, "1.18": 0xfffffff0, "1.20": 0xfffffff1}
TEXT, DATA = 0x500000, 0x600000
# main.main is a no-op, an increment that is all of an inlined main.small, and a return. main.other only returns.
CODE = b"\x90\x48\xff\x00\xc3".ljust(32, b"\xcc") + b"\xc3".ljust(32, b"\xcc")

# Where each part is: the first two in the data, and the others in the table.
TREE, TABLE = 0x180, 0x200
FUNCTAB, FILES, RECORDS, NAMES, PC_VALUES, END = 0x60, 0xa0, 0x100, 0x200, 0x280, 0x300
TEXTS = b"\0main.main\0main.other\0main.small\0tiny.go\0"
# The index of the inlined call is -1, 0 and -1, for 1, 3 and 28 bytes.
INLINE_INDEXES = b"\0\x00\x01\x02\x03\x01\x1c\0"
WRAPPER_ID = 22


def go_data(release: str) -> bytes:
    """The program's data: its moduledata, its one inline tree and its table."""
    has_parts, has_offsets = release != "1.2", release in ("1.18", "1.20")
    entry, origin = ("I", 0) if has_offsets else ("Q", TEXT)
    data = bytearray(TABLE + END)

    def put(offset: int, layout: str, *values: int | bytes) -> None:
        struct.pack_into("<" + layout, data, offset, *values)

    def name(text: bytes) -> int:
        return TEXTS.index(text) + (0 if has_parts else NAMES)

    put(0, "Q", DATA + TABLE)
    put(8 * (20 if has_parts else 10), "3Q", TEXT, TEXT + len(CODE), TEXT)
    if has_offsets:
        put(8 * (40 if release == "1.20" else 38), "Q", DATA + TREE)
    put(TREE + (4 if release == "1.20" else 12), "2I", name(b"main.small"), 0)
    put(TABLE, "I4BQ", MAGICS[release], 0, 0, 1, 8, 2)
    if has_parts:
        put(TABLE + (32 if has_offsets else 24), "5Q", NAMES, FILES, NAMES, PC_VALUES, FUNCTAB)
    records = RECORDS - (FUNCTAB if has_parts else 0)
    put(TABLE + (FUNCTAB if has_parts else 16), "5" + entry, origin, records, origin + 32, records + 128, origin + 64)
    members = {"1.2": 8, "1.20": 10}.get(release, 9)
    for number, function in enumerate([b"main.main", b"main.other"]):
        words = [name(function), *[0] * 5, 0 if number else 3, *[0] * (members - 8), WRAPPER_ID if number else 5 << 24]
        words += [0, 0, 1 + (0 if has_parts else PC_VALUES)]
        record = struct.pack(f"<{entry}{len(words)}I", origin + 32 * number, *words)
        record += bytes(-len(record) % struct.calcsize(entry))
        funcdata = [0xffffffff if has_offsets else 0] * 5
        funcdata[3 if has_parts else 4] = 0 if has_offsets else DATA + TREE
        record += struct.pack("<5" + entry, *funcdata)
        put(TABLE + RECORDS + 128 * number, f"{len(record)}s", record)
    put(TABLE + NAMES, f"{len(TEXTS)}s", TEXTS)
    put(TABLE + PC_VALUES, f"{len(INLINE_INDEXES)}s", INLINE_INDEXES)
    return bytes(data)
