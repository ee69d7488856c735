# SPDX-License-Identifier: GPL-2.0-or-later
"""The model with one lock: an interpreter that replays a run's hits one at a time, and must print what the run did.

It has no type inference, so a script keeps to these rules:

- The name of a string, or of an array of strings, starts with `text`, and an aggregate's with `stat`.
- A `probe` with a condition has one probe point.
- Each printf prints one whole line, with only %d and %s.
- A foreach whose order matters starts its body by printing its keys, as in `[1,a] ...`. One with a limit must.
- Only a `for` loop has a break or a continue.
- A hit tries at most once to add a key to each sized array.
"""

import operator
from dataclasses import dataclass

from atomicity.arrays import Array, ScriptError
from atomicity.syntax import Parser

# The tracepoint kmalloc has its variables in the same words as the system calls have theirs.
EVENT_VARIABLES = [("fd", "$call_site"), ("count", "$bytes_req"), ("offset", "$bytes_alloc")]
LONGEST_STRING = 511
LINES_OF_CONTEXT = 5


def divide(dividend, divisor):
    if not divisor:
        raise ScriptError("division by 0")
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "%": lambda a, b: a - b * divide(a, b),
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    ".": lambda a, b: (a + b)[:LONGEST_STRING], "": lambda old, new: new, "<<": lambda values, new: (*values, new),
}
READERS = {"@count": len, "@sum": sum, "@min": min, "@max": max, "@avg": lambda all: divide(sum(all), len(all))}


@dataclass
class Hit:
    ticket: int  # its place in the serial order, from 1
    began: int  # the hits with tickets up to this had ended when it began
    point: str
    cpu: int
    tid: int
    arguments: list  # fd, count and offset
    overflows: list  # the names of the arrays that it found full
    failed: bool = False


class Leave(Exception):
    """Carries the value of a return, or ends the hit."""


class Jump(Exception):
    """A break or a continue."""


def empty_value(name):
    return "" if name.startswith("text") else () if name.startswith("stat") else 0


def prints_its_keys(body):
    while body[0] == "block":
        body = body[1][0]
    return body[:2] == ("call", "printf") and body[2][0][1].startswith("[")


class Model:
    def __init__(self, text, lines):
        self.script = Parser(text).parse()
        self.lines, self.lines_done = lines, 0
        self.arrays = {name: Array(name, size, wraps) for name, (_, size, wraps) in self.script.globals.items()
                       if name in self.script.arrays}
        self.globals = {name: empty_value(name) if initial is None else initial
                        for name, (initial, _, _) in self.script.globals.items()}
        self.hit, self.locals = None, {}

    def run(self, node):
        return getattr(self, node[0])(*node[1:])

    def keys(self, nodes):
        return tuple(node and self.run(node) for node in nodes)

    def scope_of(self, name):
        return self.globals if name in self.globals else self.locals

    def next_line(self):
        return self.lines[self.lines_done] if self.lines_done < len(self.lines) else "(no more output)"

    # Expressions

    def literal(self, value):
        return value

    def variable(self, name):
        return self.scope_of(name).get(name, empty_value(name))

    def element(self, name, keys):
        entry = self.arrays[name].entries.get(self.keys(keys))
        return entry.value if entry else empty_value(name)

    def has(self, name, keys):
        return int(bool(self.arrays[name].matching(self.keys(keys))))

    def binary(self, sign, left, right):
        if sign == "&&":
            return int(bool(self.run(left) and self.run(right)))
        if sign == "||":
            return int(bool(self.run(left) or self.run(right)))
        return OPERATORS[sign](self.run(left), self.run(right))

    def assign(self, sign, place, source):
        name, keys = place[1], place[0] == "element" and self.keys(place[2])
        operand, change = self.run(source), OPERATORS[sign[:-1]]
        if not keys:
            self.scope_of(name)[name] = value = change(self.variable(name), operand)
            return value
        commutes = sign in ("+=", "-=", "<<<") or source[:3] == ("binary", "+", place)
        entry = self.arrays[name].find_or_add(self.hit, keys, empty_value(name), commutes)
        entry.value = change(entry.value, operand)
        return entry.value

    def postfix(self, sign, place):
        return self.assign(sign, place, ("literal", 1)) - (1 if sign == "+=" else -1)

    def call(self, name, arguments):
        values = self.keys(arguments)
        if name in READERS:
            if not values[0] and name not in ("@count", "@sum"):
                raise ScriptError("empty aggregate")
            return READERS[name](values[0])
        if name not in self.script.functions:
            return getattr(self, f"call_{name}")(*values)
        (parameters, body), callers_locals = self.script.functions[name], self.locals
        self.locals = dict(zip(parameters, values))
        try:
            self.run(body)
        except Leave as leave:
            return leave.args[0]
        finally:
            self.locals = callers_locals

    def call_cpu(self):
        return self.hit.cpu

    def call_tid(self):
        return self.hit.tid

    def call_pid(self):
        """Only the target's hits are replayed."""
        return 0

    call_target = call_pid

    def call_strlen(self, text):
        return len(text)

    def call_error(self, message):
        raise ScriptError(message)

    def call_sprintf(self, form, *values):
        return form % values

    def call_printf(self, form, *values):
        line = (form % values).removesuffix("\n")
        assert line == self.next_line(), f"the run printed\n\t{self.next_line()}\nand the model\n\t{line}"
        self.lines_done += 1

    # Statements

    def block(self, statements):
        for statement in statements:
            self.run(statement)

    def choice(self, condition, chosen, other):
        return self.run(chosen if self.run(condition) else other)

    def loop(self, first, condition, step, body):
        self.run(first)
        while self.run(condition):
            try:
                self.run(body)
            except Jump as jump:
                if jump.args == ("break",):
                    return
            self.run(step)

    def jump(self, word):
        raise Jump(word)

    def attempt(self, body, message, handler):
        try:
            self.run(body)
        except ScriptError as error:
            self.locals[message] = error.args[0]
            self.run(handler)

    def leave(self, value):
        raise Leave(self.run(value))

    def delete(self, place):
        name = place[1]
        if array := self.arrays.get(name):
            array.remove(self.hit, array.matching(self.keys(place[2]) if place[0] == "element" else (None,)))
        else:
            self.scope_of(name)[name] = empty_value(name)

    def visited_by_run(self, entries):
        label = self.next_line().partition("]")[0]
        entry = next((entry for entry in entries if "[" + ",".join(map(str, entry.keys)) == label), None)
        assert entry, f"the run printed\n\t{self.next_line()}\nand the model has yet to visit {entries[0]}"
        return entry

    def foreach(self, receiver, names, array, pattern, sort, limit, body):
        by, falls = sort or (None, False)

        def sort_key(entry):
            if isinstance(by, int):
                return entry.keys[by]
            return READERS[by](entry.value) if array.startswith("stat") else entry.value

        for entry in self.arrays[array].walk(pattern and self.keys(pattern), sort and sort_key, falls,
                                             limit and self.run(limit), prints_its_keys(body) and self.visited_by_run):
            self.locals.update(zip([receiver, *names], [entry.value, *entry.keys]))
            self.run(body)

    # The run

    def replay(self, hit):
        self.hit, failed = hit, False
        self.locals = {name: value for names, value in zip(EVENT_VARIABLES, hit.arguments) for name in names}
        try:
            self.run(dict(self.script.probes)[hit.point])
        except Leave:
            pass
        except ScriptError:
            failed = True
        assert failed == hit.failed, f"in the model, the hit {'fails' if failed else 'does not fail'}"
        assert not hit.overflows, f"in the model, the hit adds no key to {hit.overflows}"


def check_run(text, hits, lines):
    """Raises an AssertionError unless the hits, run one at a time, print these lines. Returns the model."""
    model, hits = Model(text, lines), sorted(hits, key=lambda hit: hit.ticket)
    for hit in hits:
        try:
            model.replay(hit)
        except AssertionError as error:
            beside = [other for other in hits if other.began < hit.ticket and hit.began < other.ticket]
            raise AssertionError("\n".join([
                f"the run differs from the model: {error}", f"in {hit}", "after the lines",
                *(f"\t{line}" for line in lines[:model.lines_done][-LINES_OF_CONTEXT:]), "and beside",
                *(f"\t{other}" for other in beside[-LINES_OF_CONTEXT:] if other is not hit)])) from None
    assert model.lines_done == len(lines), f"the run differs from the model: it also printed {model.next_line()}"
    for array in model.arrays.values():
        array.check_overflows()
    return model
