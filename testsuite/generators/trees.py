# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates random scripts that use the whole grammar. They parse, but need not make sense."""

import random

BINARY = "|| && | ^ & == != < <= > >= << >> >>> . + - * / %".split()
ASSIGNMENT = "= += -= *= /= %= &= |= ^= .= <<= >>= <<<".split()
LEAVES = ["x", "y$", "0", "-7", "0x7fffffffffffffff", "-9223372036854775808", '""', r'"a\n\"\377"', "$v", "$$vars",
          "$v$", "%{ 1 %}", '@var("v")', '@const("C")']


class Trees:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, forms, depth):
        """Picks a form, and replaces each of its E, K and S by an expression, a key and a statement."""
        parts = {"E": self.expression, "K": self.key, "S": self.statement}
        return " ".join(parts[word](depth - 1) if word in parts else word for word in self.random.choice(forms).split())

    def key(self, depth):
        return "*" if self.random.random() < 0.2 else self.expression(depth)

    def expression(self, depth):
        if depth <= 0:
            return self.random.choice(LEAVES)
        # Every operand has parentheses, so that the printer must choose which to keep.
        return "(" + self.fill([
            *[f"E {self.random.choice(BINARY)} E"] * 6, f"E {self.random.choice(ASSIGNMENT)} E",
            "- E", "+ E", "! E", "~ E", "++ ( E )", "( E ) --", "E ? E : E", "E in a", "[ K , K ] in a", 'E =~ "r"',
            "a[ K , K ]", "f()", "f( E , E )", 'sprintf("%d", E )', "@count( E )", "@variance( E , 3)",
            "@hist_linear( E , -1, 9, 2)[ E ]", '@cast( E , "t")->m[ E ]', "& $v->m", "f( E )->m$$", "@defined( E )",
            "@entry( E )", "x",
        ], depth) + ")"

    def statement(self, depth):
        if depth <= 0:
            return self.fill(["E ;", "next;", "break;", "continue;", "return;", "return E ;", "delete E ;", ";"], 3)
        return self.fill([
            "E ;", "{ S S S }", "if ( E ) S", "if ( E ) S else S", "while ( E ) S", "for ( E ;; E ) S", "for (; E ;) S",
            "foreach (v = [i-, j] in a[ K , K ] limit E ) S", "foreach (k in a @avg+) S",
            "foreach (k in @hist_log( E )) S", "try { S } catch { S }", "try { } catch (m) { S S }",
        ], depth)

    def script(self, functions):
        return "".join(f"function f{i}(a, b:string) {{ {self.statement(4)} }}\n" for i in range(functions))
