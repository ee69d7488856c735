# SPDX-License-Identifier: GPL-2.0-or-later
"""The model allows overlapping hits what the language leaves open, and refuses the same to hits that do not overlap."""

import pytest

from atomicity.model import Hit, check_run

SCRIPT = """
global seen, sized[1]
probe add { seen[fd] += 1; seen[fd + 10] += 1; }
probe list { foreach ([key] in seen) printf("[%d]\\n", key); }
probe rank { foreach ([key] in seen- limit 2) printf("[%d]\\n", key); }
probe fill { try { sized[fd] += 1; } catch { } }
"""


def hits(overlap, *events):
    """Each event is a probe point, its `fd`, and the arrays that it finds full. Only the first two may overlap."""
    return [Hit(index + 1, 0 if overlap and index == 1 else index, point, index, 1, [fd, 0, 0], list(full))
            for index, (point, fd, *full) in enumerate(events)]


def listed(*keys):
    return [f"[{key}]" for key in keys]


@pytest.mark.parametrize("point, keys", [("list", [2, 1, 12, 11]), ("rank", [2, 12])])
def test_only_overlapping_hits_may_add_keys_in_either_order(point, keys):
    events = ("add", 1), ("add", 2), (point, 0)
    check_run(SCRIPT, hits(True, *events), listed(*keys))
    with pytest.raises(AssertionError, match=r"gave Entry\(keys=\(2,\).* before Entry\(keys=\(1,\)"):
        check_run(SCRIPT, hits(False, *events), listed(*keys))


@pytest.mark.parametrize("keys, message", [
    ([11, 1, 2, 12], r"gave Entry\(keys=\(11,\).* before Entry\(keys=\(1,\)"),
    ([2, 12, 1, 11, 1, 11, 2, 12], r"gave Entry\(keys=\(1,\).* before Entry\(keys=\(2,\)"),
    ([1, 11, 2], r"has yet to visit Entry\(keys=\(12,\)"),
], ids=["within_one_hit", "unlike_the_last_loop", "key_is_missing"])
def test_overlap_does_not_excuse_every_order(keys, message):
    with pytest.raises(AssertionError, match=message):
        check_run(SCRIPT, hits(True, ("add", 1), ("add", 2), ("list", 0), ("list", 0)), listed(*keys))


def test_only_an_overlapping_hit_may_take_the_last_room():
    events = ("fill", 1, "sized"), ("fill", 2)
    check_run(SCRIPT, hits(True, *events), [])
    with pytest.raises(AssertionError, match="sized overflowed while it held 0 keys of 1"):
        check_run(SCRIPT, hits(False, *events), [])


def test_sized_array_never_holds_more_than_its_size():
    with pytest.raises(AssertionError, match="sized took a new key while it held 1 keys of 1"):
        check_run(SCRIPT, hits(False, ("fill", 1), ("fill", 2)), [])
