# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates scripts whose handlers meet on their globals, in all the ways that the locks tell apart.

A script has a few features, such as a counter or a table of start times. Each has globals of its own, and gives
statements to the events' handlers and to the timers'. Most features keep to their usual pattern, since one stray use
can change how a global is locked, and the rest stray on purpose. The scripts keep to the rules of atomicity/model.py.

An event has three variables: `fd` has 6 values, `count` 40 and `offset` 1,000.
"""

import random
import re
from dataclasses import dataclass

SYSTEM_CALLS = ["syscall.pread", "syscall.pwrite", "syscall.preadv", "syscall.pwritev"]
TRACEPOINT = 'kernel.trace("kmalloc")'
TRACEPOINT_VARIABLES = {"fd": "$call_site", "count": "$bytes_req", "offset": "$bytes_alloc"}
TEXT_OF = '''function text_of(n) {
    if (n % 7 == 0) return "";
    if (n % 7 == 1) return sprintf("%0200d", n);
    return n % 7 == 2 ? sprintf("%022d", n) : sprintf("s%d", n);
}'''
FUNCTIONS = {
    "text_of": TEXT_OF,
    "bucket": "function bucket(n) { return n / 100; }",
    "own_key": "function own_key() { return tid() * 10 + cpu(); }",
}
# Small multiples of a large Fibonacci number all fall in one stripe.
SAME_STRIPE = 75025
NUMBER_KEYS = ["tid()", "tid()", "cpu()", "fd", "count", "offset % 5", "offset % 500", "k", "k", "3", "bucket(offset)",
               "own_key()", "(count < 20 ? fd : tid())", f"count * {SAME_STRIPE}"]
STRING_KEYS = ["text_k", "text_k", "text_of(count)", "text_of(tid())", '"fixed"', 'sprintf("%d", fd)',
               '(text_of(fd) . "x")']
AMOUNTS = ["1", "count", "offset", "fd - 103", "tid()"]
# A number from here on stands once in a script, so its C shows whether that statement was copied.
FIRST_MARK = 424000
# These change the locals that keys are made of, so that a key which was worked out too early is wrong.
CHANGES_OF_LOCALS = ["k++;", "k = offset % 4;", "if (count < 9) k = fd;", 'text_k .= "+";', "text_k = text_of(fd);"]


@dataclass
class Table:
    name: str
    keys: list  # the expressions at which it is usually used

    def is_string(self, index):
        return self.keys[index] in STRING_KEYS

    def variables(self, prefix):
        return [f"{'text_' * self.is_string(index)}{prefix}{index}" for index in range(len(self.keys))]


class Generator:
    def __init__(self, seed, in_guest):
        self.seed, self.random, self.in_guest = seed, random.Random(seed), in_guest
        self.globals, self.functions = [], []
        self.begin, self.end = [], []
        # Each of these is a function that makes a statement.
        self.usual, self.periodic = [], []
        self.once_a_hit = []
        self.conditions = []
        self.shared_keys = self.new_keys()
        self.outlet = None
        self.is_quiet = self.chance(0.4)
        self.labels = 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def rarely(self):
        return f"offset % {self.pick(11, 37, 97)} == {self.random.randrange(11)}"

    # Globals

    def declare(self, stem, suffix=""):
        name = f"{stem}{len(self.globals)}"
        self.globals.append(name + suffix)
        return name

    def scalar(self, stem, initial=""):
        name = self.declare(stem, initial)
        self.end.append(self.show(name))
        return name

    def new_keys(self):
        return [self.pick(*STRING_KEYS if self.chance(0.3) else NUMBER_KEYS) for _ in range(self.pick(1, 1, 1, 2))]

    def table(self, stem, suffix="", keys=None):
        table = Table(self.declare(stem, suffix), keys or (self.shared_keys if self.chance(0.5) else self.new_keys()))
        keys = ", ".join('"first"' if table.is_string(index) else "3" for index in range(len(table.keys)))
        value = {"stat": "<<< 5", "text": '= "five"'}.get(stem, "= 5")
        self.begin.append(f"{table.name}[{keys}] {value};" + f" delete {table.name};" * self.chance(0.5))
        self.end.append(self.listing(table, whole=True))
        self.periodic.append(lambda: self.listing(table) + self.pick("", f" delete {table.name};"))
        return table

    def keys_for(self, table, strays=0.1):
        return [self.pick(*STRING_KEYS if table.is_string(index) else NUMBER_KEYS) if self.chance(strays) else key
                for index, key in enumerate(table.keys)]

    def function(self, parameters, body):
        name = f"use{len(self.functions)}"
        self.functions.append(f"function {name}({parameters}) {{ {body.replace('SELF', name)} }}")
        return name

    def at(self, table, form, strays=0.1, once=False):
        """Fills in KEY and AMOUNT, in place or through the parameters of one function or two."""
        keys, amount = ", ".join(self.keys_for(table, strays)), self.pick(*AMOUNTS)
        if re.search(r"\b(next|fd|count|offset|k|text_k)\b", form) or self.chance(0.7):
            return form.replace("KEY", keys).replace("AMOUNT", f"({amount})")
        parameters = ", ".join(table.variables("p"))
        body = form.replace("KEY", parameters).replace("AMOUNT", "amount")
        for _ in range(self.pick(1, 1, 2)):
            change = self.pick("", "", "", 'text_p0 .= "f"; ' if table.is_string(0) else "p0 = p0 % 3; ")
            recursion = f" if (amount > 990) SELF({parameters}, amount - 9);" * (not once and self.chance(0.05))
            name = self.function(f"{parameters}, amount", change + body + recursion)
            body = f"{name}({parameters}, amount);"
        return f"{name}({keys}, {amount});"

    # Reading

    def values_of(self, place):
        """Returns a format and its arguments."""
        if not place.startswith("stat"):
            return "%s" if place.startswith("text") else "%d", place
        reader = self.pick("@min", "@max", "@avg")
        return "%d %d", f"@sum({place}), @count({place}) ? {reader}({place}) * 10000 + @count({place}) : 0"

    def show(self, place):
        form, values = self.values_of(place)
        self.labels += 1
        return f'printf("read {self.labels}: {form}\\n", {values});'

    def observe(self, number):
        """Makes a number that an event read count: it is printed, or else it changes a global that is."""
        if not self.is_quiet and self.chance(0.6):
            return self.show(f"({number})")
        if not self.outlet:
            name = self.declare(self.pick("sum", "stat", "checksum", "checksum"))
            if name.startswith("checksum"):
                self.outlet = f"{name}[cpu()] = ({name}[cpu()] * 31 + VALUE) % 1000003;"
                self.end.append(self.listing(Table(name, ["cpu()"]), whole=True))
            else:
                self.outlet = f"{name} {'+=' if name.startswith('sum') else '<<<'} VALUE;"
                self.end.append(self.show(name))
            self.begin.append(self.outlet.replace("VALUE", "1").replace("cpu()", "0"))
        return f"{{ value = {number}; {self.outlet.replace('VALUE', 'value')} }}"

    def listing(self, table, whole=False):
        names = table.variables(f"{table.name}_")
        is_aggregate = table.name.startswith("stat")
        marked, after, sign = list(names), "", self.pick("+", "-")
        is_slice = not whole and len(names) == 2 and self.chance(0.25)
        if is_slice:
            after = "[*, " + ('"fixed"' if table.is_string(1) else self.pick("1", "3", "102")) + "]"
        sort = self.pick(None, None, "key", "value")
        if sort == "key":
            marked[self.random.randrange(len(names))] += sign
        elif sort == "value":
            after += (self.pick("", " @sum", " @max") if is_aggregate else "") + sign
        if not whole and not is_slice and self.chance(0.35):
            after += f" limit {self.pick(1, 3, 10, 33)}"
        label = ",".join("%s" if table.is_string(index) else "%d" for index in range(len(names)))
        form, values = self.values_of(f"{table.name}[{', '.join(names)}]")
        return (f"foreach ([{', '.join(marked)}] in {table.name}{after}) "
                f'printf("[{label}] {table.name} {form}\\n", {", ".join(names)}, {values});')

    def number_in(self, place):
        if place.startswith("stat"):
            return f"{self.pick('@count', '@sum')}({place})"
        return f"strlen({place})" if place.startswith("text") else place

    def total_of(self, table):
        names = ", ".join(table.variables(f"{table.name}_"))
        return (f"{{ total = 0; foreach ([{names}] in {table.name}) "
                f"total += {self.number_in(f'{table.name}[{names}]')}; {self.observe('total')} }}")

    def slice_of(self, table):
        keys = self.keys_for(table)
        keys[self.random.randrange(len(keys))] = "*"
        return ", ".join(keys)

    def maybe_stray(self, table):
        """Now and then, has an event read or delete in an array that events otherwise only add to."""
        name = table.name
        stray = self.pick(
            lambda: self.at(table, self.observe(self.number_in(f"{name}[KEY]"))),
            lambda: self.at(table, self.observe(f"[KEY] in {name}")),
            lambda: self.at(table, f"delete {name}[KEY];"),
            lambda: f"if ({self.rarely()}) delete {name}[{self.slice_of(table)}];",
            lambda: f"if ({self.rarely()}) delete {name};",
            lambda: f"if ({self.rarely()}) {self.observe(f'[{self.slice_of(table)}] in {name}')}",
            lambda: f"if ({self.rarely()}) {self.total_of(table)}",
            lambda: f"if ({self.rarely()}) {self.listing(table)}")
        if self.chance(0.35):
            self.usual.append(stray)

    def change(self, place, amount):
        if place.startswith("stat"):
            return f"{place} <<< {amount};"
        return self.pick(f"{place}++;", f"++{place};", f"{place}--;", f"{place} += {amount};", f"{place} -= {amount};",
                         f"{place} = {place} + {amount};")

    # Features

    def counter(self):
        name = self.scalar(self.pick("hits", "hits", "stat"))
        self.begin.append(self.change(name, 7))
        self.usual += [lambda: self.change(name, self.pick(*AMOUNTS))] * 2
        self.periodic.append(lambda: self.show(name) + self.pick("", f" delete {name};"))
        if self.chance(0.35):
            uses = [self.number_in(name), *([] if name.startswith("stat") else [f"{name}++", f"({name} += 2)"])]
            self.usual.append(lambda: self.pick("", f"if ({self.rarely()}) ") + self.pick(
                self.observe(self.pick(*uses)), f"delete {name};"))

    def tally(self):
        table = self.table(self.pick("tally", "tally", "stat"))
        self.usual += [lambda: self.at(table, self.change(f"{table.name}[KEY]", "AMOUNT"), strays=0.3)] * 2
        self.maybe_stray(table)

    def wide_tally(self):
        """The array has more elements than a CPU has deltas, so the deltas keep making way for each other."""
        table = self.table("wide", keys=["k"])
        change = self.change(f"{table.name}[(offset + j * 97) % 600]", "count")
        self.usual += [lambda: f"for (j = 0; j < 6; j++) {change}"] * 2
        self.periodic[-1] = lambda: self.show(f"{table.name}[7]")

    def flag(self):
        name = self.scalar("active", " = 1")
        self.conditions.append(name)
        self.usual.append(lambda: self.pick(f"if (!{name} && count < 30) next;", self.observe(name)))
        self.periodic.append(lambda: f"{name} = !{name};")
        if self.chance(0.4):
            self.usual.append(lambda: f"if ({self.rarely()}) {name} = count % 4 != 0;")

    def pairing(self):
        """One event notes a value in one array or two, and another takes it out."""
        table = self.table("start")
        start, note, take = table.name, "", ""
        if self.chance(0.5):
            text = self.table("text", keys=table.keys).name
            note = f" {text}[KEY] {self.pick('=', '.=')} text_of(AMOUNT);"
            take = f" {self.observe(f'strlen({text}[KEY])')} delete {text}[KEY];"
        self.usual += [
            lambda: self.at(table, f"{{ {start}[KEY] = AMOUNT;{note} }}"),
            lambda: self.at(table, self.pick(f"if ([KEY] in {start})", f"if ({start}[KEY])", "") + (
                f" {{ {self.observe(f'{start}[KEY]')} delete {start}[KEY];{take} }}"))]
        self.maybe_stray(table)

    def depth(self):
        """The value of a change is used, and an element that comes to 0 goes."""
        table = self.table("depth")
        place = f"{table.name}[KEY]"
        self.usual += [lambda: self.at(table, self.pick(f"{place}++;", self.observe(f"++{place}"))),
                       lambda: self.at(table, f"if (--{place} <= 0) delete {place};")]

    def maximum(self):
        name = self.scalar("most")
        raises = self.function("v", f"if (v <= {name}) return 0; {name} = v; return 1;")
        self.usual += [lambda: self.pick(
            f"if (offset > {name}) {name} = offset;",
            f"if (offset <= {name}) next; {name} = offset;",
            f"{raises}(offset);",
            f"if (count % 2 && {raises}(offset)) {self.observe(name)} else {self.observe(f'{raises}(count) + {name}')}",
            f"if (offset > {name}) {{ {self.observe(name)} {name} = offset; }}",
            f"{{ k++; if (offset > {name}) {name} = offset; {self.observe('k')} }}",
            f"if (offset <= {name}) {self.observe(name)} else {name} = offset;")] * 2
        self.periodic.append(lambda: f"{self.show(name)} {name} = 0;")

    def late_maximum(self):
        """The test for a new record comes after an effect, and the translator may move it ahead."""
        name = self.scalar("most")

        def body(amount):
            self.labels += 1
            effect = self.observe(f"{self.pick('t', amount, amount, amount)} + {FIRST_MARK + self.labels}")
            between = self.pick("", "", "u = t; t = t + 1;", f"if (t % 50 == 0) {name} = 0;",
                                'if (t < 99) error("early");')
            return (f"t = {amount} - 1; {effect} {between} t = t + {amount}; if (t > {name}) {name} = t; "
                    f"{self.observe('u')}")

        def statement():
            if self.chance(0.5):
                return f"try {{ {body('offset')} }} catch {{ {self.observe('t')} }}"
            function = self.function("v", body("v"))
            # The function may call cpu(), and in a guest the begin probe can move between CPUs.
            self.begin += [f"{function}(500);"] * (not self.in_guest)
            return f"try {{ {function}(offset); }} catch {{ }}"

        self.usual += [statement, lambda: body("offset").replace('error("early")', "next")]
        self.periodic.append(lambda: f"{self.show(name)} {name} = 0;")

    def maxima(self):
        table = self.table("peak")
        place = f"{table.name}[KEY]"
        self.usual += [lambda: self.at(table, f"if (AMOUNT > {place}) {place} = AMOUNT;")] * 2
        self.maybe_stray(table)

    def interning(self):
        table, last = self.table("ids"), self.scalar("last")
        place, back = f"{table.name}[KEY]", ""
        if self.chance(0.5):
            back = f" {self.table('owner', keys=['k']).name}[{last} % 500] = tid();"
        self.usual += [lambda: self.at(table, f"{{ if (!([KEY] in {table.name})) {{ {place} = ++{last};{back} }} "
                                              f"{self.pick('', self.observe(place))} }}")] * 2

    def transfer(self):
        """The sum of two globals stays the same."""
        left, right = self.scalar("left", " = 1000"), self.scalar("right")
        guard = self.pick("", "", f"if ({left} >= count) ")
        self.usual += [lambda: f"{guard}{{ {left} -= count; {right} += count; }}",
                       lambda: f"{{ {right} -= 19; {left} += 19; }}"]
        self.periodic.append(lambda: self.show(f"({left} + {right})") + " " + self.show(left))
        if self.chance(0.4):
            self.usual.append(lambda: self.observe(f"{left} + {right}"))

    def accounts(self):
        """A hit uses two keys of one array."""
        table = self.table("balance")

        def move():
            source, target = (f"{table.name}[{', '.join(self.keys_for(table, strays))}]" for strays in (0, 1))
            return self.pick(f"{{ {source} -= count; {target} += count; }}",
                             f"if ({source} > -50) {{ {source} -= count; {target} += count; }}",
                             f"{{ held = {source}; {source} = {target} + 1; {target} = held; }}")

        self.usual += [move, move]
        self.periodic.append(lambda: self.total_of(table))

    def rows(self, stem="cells"):
        """Each thread fills a row of its own, and timers or events delete whole rows and columns."""
        table = self.table(stem, keys=["tid()", self.new_keys()[0]])
        name, row = table.name, self.pick(1, 3, 5)
        self.usual += [lambda: self.at(table, f"{name}[KEY] {'=' if stem == 'cells' else '<<<'} AMOUNT;", strays=0),
                       lambda: self.at(table, f"delete {name}[KEY];", strays=0)]
        self.periodic[-1] = lambda: (f"{self.show(f'([{row}, *] in {name})')} delete {name}[{row}, *]; "
                                     f"{self.listing(table)}")
        if stem != "cells":
            self.usual.append(lambda: f"if ({self.rarely()}) delete {name}[{self.slice_of(table)}];")

    def rows_of_aggregates(self):
        self.rows("stat")

    def neighbours(self):
        """A hit uses many keys, or one that would fail if it were worked out before the test that guards it."""
        name, step = self.table("near", keys=["k"]).name, self.pick(1, SAME_STRIPE)

        def use(index):
            place = f"{name}[{self.pick('k', 'fd')} + {index * step}]"
            return self.pick(f"{place} = count;", f"delete {place};", self.observe(place))

        self.usual += [lambda: " ".join(map(use, range(self.pick(2, 2, 3, 4, 6)))),
                       lambda: f"{{ {name}[k] = fd; if (count % 4) {name}[12 / (count % 4)] = offset; }}"]

    def indirection(self):
        """A key comes from a global, so it cannot be known before the locks are held."""
        links, turn = self.table("link", keys=[self.pick("fd", "tid()", "k")]), self.scalar("turn")
        name = self.table(self.pick("target", "stat"), keys=["k"]).name
        self.usual += [
            lambda: self.at(links, f"{links.name}[KEY] = AMOUNT % 9;"),
            lambda: self.at(links, self.change(f"{name}[{links.name}[KEY]]", "AMOUNT")),
            lambda: self.pick(f"k = {links.name}[fd];", f"k = {turn} % 4;") + " " + self.change(f"{name}[k]", "count")]
        self.periodic.append(lambda: f"{turn}++;")

    def sized(self, assigns=False):
        table = self.table("sized" if assigns else self.pick("sized", "stat"), f"[{self.pick(2, 5, 20)}]")
        name, refused = table.name, self.scalar("refused")
        self.begin.append(f"{refused} = 0;")
        note = f'text_full .= " {name}"; ' * self.in_guest

        def add():
            form = f"{name}[KEY] = AMOUNT;" if assigns else self.change(f"{name}[KEY]", "AMOUNT")
            attempt = self.at(table, form, once=True)
            if not self.in_guest and self.chance(0.15):
                return attempt
            reaction = self.pick(f"{refused}++;", "next;", self.observe("strlen(text_error)"))
            return f"try {{ {attempt} }} catch (text_error) {{ {note}{reaction} }}"

        self.once_a_hit.append(add)
        if assigns or self.chance(0.4):
            self.usual.append(lambda: self.at(table, f"delete {name}[KEY];"))

    def sized_with_deletions(self):
        self.sized(assigns=True)

    def wrapping(self):
        table = self.table(self.pick("recent", "stat"), f"%[{self.pick(2, 5, 20)}]")
        self.usual += [lambda: self.at(table, self.change(f"{table.name}[KEY]", "AMOUNT"))] * 2
        self.maybe_stray(table)

    # Handlers

    def failure(self):
        """In a guest, only a hit that prints can be replayed, and so no error is left uncaught."""
        return "next;" if self.in_guest else self.pick('error("on purpose");', "if (7 / (fd - fd)) next;")

    def in_control_flow(self, statement):
        if self.chance(0.7):
            return statement
        return self.pick(
            f"if (count % 3) {{ {statement} }}",
            f"if ({self.pick('fd < 104', *self.conditions)}) {{ {statement} }} else {{ {self.pick(*self.usual)()} }}",
            f"for (i = 0; i < count % 4; i++) {{ {statement} {self.pick('', 'k++;')} }}",
            f'try {{ {statement} if (count < 9) error("caught"); k = 1; }} catch {{ {self.pick(*self.usual)()} }}',
            f"{statement} if ({self.rarely()}) {self.failure()}",
            f"if (count > 33) next; {statement}",
            f"{statement} if (count > 25) next;",
            f"for (i = 0; i < 3; i++) {{ if (i == fd % 3) continue; {statement} if (i == count % 3) break; }}",
            " else ".join(f"if (count % 12 == {arm}) {{ {self.pick(*self.usual)()} }}"
                          for arm in range(self.pick(2, 3, 10))) + f" else {{ {statement} }}",
            f"{self.pick(*CHANGES_OF_LOCALS)} {statement}")

    def filler(self):
        """Makes a handler so large that it is outlined, and that its paths are not followed."""
        return f"if (count == 7) {{ {'k = (k + k + k + k + k + k + k + k + 1) % 7; ' * 160}{self.observe('k')} }}"

    def event_handler(self, points, makers):
        statements = [self.in_control_flow(make()) for make in makers]
        for make in self.once_a_hit:
            if self.chance(0.6):
                statements.insert(self.random.randint(0, len(statements)), make())
        if self.chance(0.03):
            statements.insert(self.random.randint(0, len(statements)), self.filler())
        statements[:0] = [f"k = {self.pick('tid()', 'fd', 'count % 6', 'cpu() + 1')};",
                          f"text_k = text_of({self.pick('fd', 'count')});"]
        has_condition = self.conditions and len(points) == 1 and self.chance(0.15)
        condition = f" if ({self.pick(*self.conditions)})" if has_condition else ""
        text = self.probe(points, condition, statements, "cpu(), tid(), fd, count, offset")
        if points == [TRACEPOINT]:
            return re.sub(r"(?<!@)\b(fd|count|offset)\b", lambda name: TRACEPOINT_VARIABLES[name[0]], text)
        return text

    def probe(self, points, condition, statements, event=None):
        """In a guest, each hit ends by printing its event, and the order of those lines is the serial order."""
        body = "".join(f"    {statement}\n" for statement in statements)
        if self.in_guest and event:
            trace = f'printf("@ {points[0]} %d %d %d %d %d%s\\n", {event}, text_full);'
            body = body.replace("next;", f"{{ {trace} next; }}") + f"    {trace}\n"
            body = '    text_full = "";\n' + "    if (pid() != target()) next;\n" * (points[0] in SYSTEM_CALLS) + body
        return f"probe {', '.join(points)}{condition} {{\n{body}}}"

    def deal(self, makers, count):
        """Shares out statements so that each is made at least once, and no handler is left with none."""
        makers = self.random.sample(makers, len(makers))
        return [makers[index::count] or [self.pick(*makers)] for index in range(count)]

    def script(self, locks_everything):
        features = [self.counter, self.counter, self.tally, self.wide_tally, self.flag, self.pairing, self.pairing,
                    self.depth, self.maximum, self.late_maximum, self.maxima, self.interning, self.transfer,
                    self.accounts, self.rows, self.rows_of_aggregates, self.neighbours, self.indirection, self.sized,
                    self.sized_with_deletions, self.wrapping]
        # The first feature goes by the seed, so that a few dozen seeds in a row have them all.
        others = self.random.sample(features, self.pick(0, 1, 1, 2, 2, 3))
        for feature in [features[self.seed % len(features)], *others]:
            feature()
        if not self.usual:
            self.counter()
        events = [[point] for point in SYSTEM_CALLS + [TRACEPOINT] * (not self.in_guest)]
        if not self.in_guest and self.chance(0.2):
            events[:2] = [events[0] + events[1]]
        events = self.random.sample(events, self.pick(1, 2, 3, 4, 4))
        probes = [self.event_handler(*each) for each in zip(events, self.deal(self.usual, len(events)))]
        for index, makers in enumerate(self.deal(self.periodic, self.pick(0, 1, 1, 1, 2))):
            probes.append(self.probe([f"timer.ms({20 + index})"], "", [make() for make in makers], "cpu(), 0, 0, 0, 0"))
        if locks_everything:
            probes.append(self.probe(["timer.ms(50)"], "", self.end))
        probes += [self.probe(["begin"], "", self.begin, "0, 0, 0, 0, 0"),
                   self.probe(["end"], "", self.end, "0, 0, 0, 0, 0")]
        text = "\n".join([*self.functions, *probes, ""])
        return "\n".join([f"global {', '.join(self.globals)}",
                          *(code for name, code in FUNCTIONS.items() if f"{name}(" in text), text])


def generated_script(seed, in_guest=False, locks_everything=False):
    """With `locks_everything`, one more timer reads every global, so that none that is written can do without a lock.

    A run that skips hits needs that. A skipped hit keeps what it did to a global with no lock before it came to wait.
    """
    return Generator(seed, in_guest).script(locks_everything)
