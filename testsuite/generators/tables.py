# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates cases of random operations on arrays and aggregates. A model in Python gives their expected output."""

import random
from fnmatch import fnmatchcase

from harness.cases import Case

WORDS = ["", "a", "b", "abc", "abcd", "abcdefghijk", "abcdefghijkl", "b" * 40]
STATISTICS = {
    "@count": len, "@sum": sum, "@min": min, "@max": max, "@avg": lambda values: int(sum(values) / len(values)),
}
WRAP_SIZE = 5


def log_bucket(value):
    return 64 + abs(value).bit_length() * (1 if value > 0 else -1)


class Tables:
    """The model. Each array is a dict, which keeps its keys in the order of insertion, as an array does."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arrays = {"numbers": {}, "texts": {}, "wrapping": {}, "stats": {}}
        self.code, self.lines = [], []

    def key(self, wild=0.0):
        parts = [self.random.randrange(-3, 4), self.random.choice(WORDS)]
        return tuple("*" if self.random.random() < wild else part for part in parts)

    @staticmethod
    def spell(key):
        return f'[{key[0]}, {"*" if key[1] == "*" else chr(34) + key[1] + chr(34)}]'

    @staticmethod
    def fits(key, pattern):
        return all(fnmatchcase(str(part), str(wanted)) for part, wanted in zip(key, pattern))

    def add(self, name, array):
        key, number, word = self.key(), self.random.randrange(-999, 999), self.random.choice(WORDS[:4])
        if name == "wrapping" and key not in array and len(array) == WRAP_SIZE:
            del array[next(iter(array))]
        update, value = {"stats": (f"<<< {number}", [number]), "texts": (f'.= "{word}"', word)}.get(
            name, (f"+= {number % 5}", number % 5))
        self.code.append(f"{name}{self.spell(key)} {update}")
        array[key] = array[key] + value if key in array else value

    def delete(self, name, array):
        pattern = self.key(wild=0.15)
        self.code.append(f"delete {name}{self.spell(pattern)}")
        for key in [key for key in array if self.fits(key, pattern)]:
            del array[key]

    def look(self, name, array):
        pattern, key = self.key(wild=0.3), self.key()
        element = f"{name}{self.spell(key)}"
        self.code.append(f'printdln(" ", {self.spell(pattern)} in {name}, '
                         f'{f"@sum({element})" if name == "stats" else element})')
        value = sum(array.get(key, [])) if name == "stats" else array.get(key, "" if name == "texts" else 0)
        self.lines.append(f"{int(any(self.fits(other, pattern) for other in array))} {value}")

    def loop(self, name, array):
        by, sign = self.random.choice([None, 0, 1, "value"]), self.random.choice("+-")
        limit, pattern = self.random.choice([0, 1, 3, 32, 33, 99]), self.key(wild=0.8)
        statistic = self.random.choice(list(STATISTICS)) if name == "stats" else ""
        value_of = (lambda key: STATISTICS[statistic](array[key])) if statistic else array.get
        keys = list(array)
        if by is not None:
            ranked = sorted(keys, key=value_of if by == "value" else lambda key: key[by], reverse=sign == "-")
            # With a limit of 32 or less, the runtime moves only that many elements to the front.
            keys = ranked if limit > 32 else ranked[:limit] + [key for key in keys if key not in ranked[:limit]]
            array.update([(key, array.pop(key)) for key in keys])
        marks = {by: sign}
        element = f"{statistic}({name}[i, s])"
        self.code.append(f"foreach ([i{marks.get(0, '')}, s{marks.get(1, '')}] in {name}{self.spell(pattern)} "
                         f"{statistic + sign if by == 'value' else ''} limit {limit}) print(i, s, {element}, \",\");"
                         'println(".")')
        self.lines.append("".join(f"{key[0]}{key[1]}{value_of(key)},"
                                  for key in keys[:limit] if self.fits(key, pattern)) + ".")

    def buckets(self, name, array):
        if name == "stats" and array:
            key = self.random.choice(list(array))
            self.code.append(f'foreach (n = b in @hist_log(stats{self.spell(key)})) if (n) printf("%d:%d ", b, n);'
                             'println(".")')
            found = [log_bucket(value) for value in array[key]]
            self.lines.append("".join(f"{bucket}:{found.count(bucket)} " for bucket in sorted(set(found))) + ".")


def generated_case(seed, folder, steps=500):
    tables = Tables(seed)
    for _ in range(steps):
        name = tables.random.choice(list(tables.arrays))
        action, = tables.random.choices([tables.add, tables.delete, tables.look, tables.loop, tables.buckets],
                                        [14, 2, 2, 2, 1])
        action(name, tables.arrays[name])
    probes = [f"probe begin {{\n{';'.join(tables.code[at:at + 20])}\n}}\n" for at in range(0, len(tables.code), 20)]
    return Case(folder / f"model_{seed}.stp", "any",
                stdout=[(False, line) for line in tables.lines], options=["-w"],
                text=f"global numbers, texts[56], wrapping%[{WRAP_SIZE}], stats\n{''.join(probes)}probe oneshot {{}}")
