# SPDX-License-Identifier: GPL-2.0-or-later
"""Parses the part of the language that the model knows. It shares nothing with the translator.

A node is a tuple of its kind and its parts, and model.py has a method for each kind.
"""

import json
import re
from dataclasses import dataclass, field

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[$@]?\w+|<<<|\+\+|--|&&|\|\||[-+*/%.=!<>]=|\S')
ASSIGNMENTS = ["=", "+=", "-=", "*=", "/=", "%=", ".=", "<<<"]
# From the loosest to the tightest.
BINARY = [["||"], ["&&"], ["in"], ["==", "!=", "<", "<=", ">", ">="], ["."], ["+", "-"], ["*", "/", "%"]]


@dataclass
class Script:
    globals: dict = field(default_factory=dict)  # name: (initial value or None, size or None, whether it wraps)
    arrays: set = field(default_factory=set)
    functions: dict = field(default_factory=dict)  # name: (parameters, body)
    probes: list = field(default_factory=list)  # (probe point, body)


class Parser:
    def __init__(self, text):
        self.tokens = TOKEN.findall(re.sub(r"^\s*(//|#).*", "", text, flags=re.M)) + [None]
        self.at = 0
        self.script = Script()

    def take(self):
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, *wanted):
        return self.take() if self.tokens[self.at] in wanted else None

    def expect(self, wanted):
        assert self.accept(wanted), f"the model expected {wanted} before {self.tokens[self.at:self.at + 8]}"

    def list_until(self, end, item):
        items = []
        while not self.accept(end):
            items.append(item())
            self.accept(",")
        return items

    def between(self, start, item, end):
        self.expect(start)
        inner = item()
        self.expect(end)
        return inner

    def array(self, name=None):
        self.script.arrays.add(name := name or self.take())
        return name

    def key(self):
        return None if self.accept("*") else self.expression()

    def primary(self):
        token = self.take()
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if token == "[":
            keys = self.list_until("]", self.key)
            self.expect("in")
            return "has", self.array(), keys
        if token[0] == '"' or token.isdigit():
            return "literal", json.loads(token)
        if self.accept("("):
            return "call", token, self.list_until(")", self.expression)
        if self.accept("["):
            return "element", self.array(token), self.list_until("]", self.key)
        return "variable", token

    def unary(self):
        if operator := self.accept("++", "--"):
            return "assign", operator[0] + "=", self.primary(), ("literal", 1)
        if operator := self.accept("!", "-"):
            return "binary", "==" if operator == "!" else "-", ("literal", 0), self.unary()
        place = self.primary()
        if operator := self.accept("++", "--"):
            return "postfix", operator[0] + "=", place
        return place

    def binary(self, level=0):
        if level == len(BINARY):
            return self.unary()
        left = self.binary(level + 1)
        while operator := self.accept(*BINARY[level]):
            left = ("has", self.array(), [left]) if operator == "in" else (
                "binary", operator, left, self.binary(level + 1))
        return left

    def expression(self):
        left = self.binary()
        if self.accept("?"):
            chosen = self.expression()
            self.expect(":")
            return "choice", left, chosen, self.expression()
        if operator := self.accept(*ASSIGNMENTS):
            return "assign", operator, left, self.expression()
        return left

    def foreach(self):
        """A sort is (the key's index or the reader of the value, whether it falls)."""
        self.expect("(")
        receiver = self.take() if self.tokens[self.at + 1] == "=" else None
        self.accept("=")
        self.expect("[")
        keys = self.list_until("]", lambda: (self.take(), self.accept("+", "-")))
        sort = next(((index, sign == "-") for index, (_, sign) in enumerate(keys) if sign), None)
        self.expect("in")
        array = self.array()
        pattern = self.list_until("]", self.key) if self.accept("[") else None
        reader = self.take() if self.tokens[self.at][0] == "@" else "@count"
        if sign := self.accept("+", "-"):
            sort = reader, sign == "-"
        limit = self.expression() if self.accept("limit") else None
        self.expect(")")
        return "foreach", receiver, [name for name, _ in keys], array, pattern, sort, limit, self.statement()

    def bare_statement(self):
        if self.accept("{"):
            return "block", self.list_until("}", self.statement)
        if self.accept("if"):
            condition, chosen = self.between("(", self.expression, ")"), self.statement()
            return "choice", condition, chosen, self.statement() if self.accept("else") else ("block", [])
        if self.accept("for"):
            first, condition = self.between("(", self.expression, ";"), self.expression()
            return "loop", first, condition, self.between(";", self.expression, ")"), self.statement()
        if self.accept("try"):
            body = self.statement()
            self.expect("catch")
            message = self.between("(", self.take, ")") if self.tokens[self.at] == "(" else None
            return "attempt", body, message, self.statement()
        if self.accept("foreach"):
            return self.foreach()
        if self.accept("delete"):
            return "delete", self.primary()
        if word := self.accept("break", "continue"):
            return "jump", word
        if self.accept("next"):
            return "leave", ("literal", 0)
        if self.accept("return"):
            return "leave", self.expression()
        return self.expression()

    def statement(self):
        statement = self.bare_statement()
        self.accept(";")
        return statement

    def declaration(self):
        name, wraps = self.take(), bool(self.accept("%"))
        size = int(self.between("[", self.take, "]")) if self.tokens[self.at] == "[" else None
        self.script.globals[name] = json.loads(self.take()) if self.accept("=") else None, size, wraps

    def probe(self):
        start = self.at
        while self.tokens[self.at] not in ("{", "if"):
            self.take()
        points = "".join(self.tokens[start:self.at]).split(",")
        # A probe's condition is read as an if around its handler.
        body = self.statement()
        self.script.probes += [(point, body) for point in points]

    def parse(self):
        while word := self.take():
            if word == "global":
                self.declaration()
                while self.accept(","):
                    self.declaration()
            elif word == "function":
                name = self.take()
                self.expect("(")
                self.script.functions[name] = self.list_until(")", self.take), self.statement()
            else:
                assert word == "probe", f"the model does not know {word}"
                self.probe()
        return self.script
