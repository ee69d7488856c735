# SPDX-License-Identifier: GPL-2.0-or-later
"""The model's arrays. They allow a run all that the language leaves open, and nothing else.

Two things are open, and both concern only hits that overlap in time:

- The keys that they add may come in either order in a foreach. So the model keeps a partial order. It checks the order
  that a loop printed against that, and from then on holds the run to the order that it showed.
- A sized array is full by what it holds at that instant, which includes the keys of hits that have yet to end. So the
  model takes the run's word on an overflow. Where that differs from its own count, overlapping hits must explain it.
"""

from dataclasses import dataclass

# With a limit of up to this many, a sort moves only that many elements, to the front.
MOST_PICKED = 32


class ScriptError(Exception):
    """An error of the script's, which it can catch."""


@dataclass(eq=False)
class Entry:
    keys: tuple
    value: object
    rank: int  # entries of one rank were added between the same two loops, and no loop has shown their order
    began: int  # the key was added by a hit that began after this many tickets
    ticket: int  # and no later than at this ticket
    is_contested: bool = False  # a second hit may have been the one that added it

    def was_added_before(self, other):
        return self.ticket <= other.began or self.ticket == other.ticket and not other.is_contested


class Array:
    def __init__(self, name, size, wraps):
        self.name, self.size, self.wraps = name, size, wraps
        self.entries = {}  # in one of the orders that are allowed
        self.new_rank = 0
        self.changes = []  # (hit, by how much it changed the count), for a sized array
        self.disputes = []  # (hit, the model's count, whether the run overflowed)

    def matching(self, pattern):
        if None not in pattern:
            return [self.entries[pattern]] if pattern in self.entries else []
        return [entry for entry in self.entries.values()
                if all(wanted in (None, key) for key, wanted in zip(entry.keys, pattern))]

    def remove(self, hit, entries):
        self.changes.append((hit, -len(entries)))
        for entry in entries:
            del self.entries[entry.keys]

    def make_room(self, hit):
        is_full = len(self.entries) >= self.size
        if self.wraps:
            return self.remove(hit, list(self.entries.values())[:is_full])
        overflowed = self.name in hit.overflows
        if overflowed != is_full:
            self.disputes.append((hit, len(self.entries), overflowed))
        if overflowed:
            hit.overflows.remove(self.name)
            raise ScriptError(f"Array overflow, check size limit ({self.size})")

    def find_or_add(self, hit, keys, empty, commutes):
        """If the change `commutes`, hits may make it at the same time, and any of them may have added the key."""
        if entry := self.entries.get(keys):
            if commutes and not self.wraps and hit.began < entry.ticket < hit.ticket:
                entry.began, entry.is_contested = min(entry.began, hit.began), True
            return entry
        if self.size:
            self.make_room(hit)
            self.changes.append((hit, 1))
        # The order of a wrapping array decides what it holds, so none of that order is open.
        began = hit.ticket - 1 if self.wraps else hit.began
        self.entries[keys] = Entry(keys, empty, self.new_rank, began, hit.ticket)
        return self.entries[keys]

    def check_overflows(self):
        for hit, count, overflowed in self.disputes:
            # The model has counted the earlier hits' changes and not the later ones'. The run may have had the reverse.
            unsure = [-change if other.ticket < hit.ticket else change for other, change in self.changes
                      if other is not hit and other.began < hit.ticket and hit.began < other.ticket]
            most, least = (count + sum(bound(change, 0) for change in unsure) for bound in (max, min))
            assert most >= self.size if overflowed else least < self.size, (
                f"{self.name} {'overflowed' if overflowed else 'took a new key'} while it held {count} keys of "
                f"{self.size}, in {hit}")

    def walk(self, pattern, sort_key, falls, limit, visited_by_run):
        """Yields the entries that a foreach visits. `visited_by_run` picks the next, or is None if the run hides it."""
        ranked = list(self.entries.values())
        if sort_key:
            ranked.sort(key=sort_key, reverse=falls)
        place = {entry: (sort_key and sort_key(entry), entry.rank) for entry in ranked}
        wanted = set(self.matching(pattern)) if pattern else place
        left, visited = [entry for entry in ranked if entry in wanted], []
        assert limit is None or visited_by_run and not pattern, "the model cannot follow this loop's limit"
        while left and (limit is None or len(visited) < limit):
            entry = visited_by_run(left) if visited_by_run else left[0]
            for passed in left[:left.index(entry)]:
                assert place[passed] == place[entry] and not passed.was_added_before(entry), (
                    f"a foreach over {self.name} gave {entry} before {passed}")
            left.remove(entry)
            visited.append(entry)
            yield entry

        if limit is not None and limit <= MOST_PICKED:
            ranked = list(self.entries.values())
            place = {entry: entry.rank for entry in ranked}
        shown = {entry: index for index, entry in enumerate(visited)} if visited_by_run and not pattern else {}
        self.reorder([*shown, *(entry for entry in ranked if entry not in shown)], place | shown, shown)

    def reorder(self, entries, place, shown):
        self.entries = {entry.keys: entry for entry in entries}
        for before, entry in zip([None, *entries], entries):
            self.new_rank += not before or before in shown or place[before] != place[entry]
            entry.rank = self.new_rank
        self.new_rank += 1
