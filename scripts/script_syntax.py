# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds where the definitions and the statements of a script begin, as it is written.

The translator's parser sees a script only after its macros are expanded and its conditionals are chosen, so it cannot
judge the layout of a macro's body or of a branch that is left out. This reader follows translator/syntax/lexer.l and
the statement rules of parser.y, and builds no expressions. It only needs to know where one ends.

A statement needs no semicolon, and the grammar lets an expression run on as far as it can. So an expression ends at
the first token that follows a complete operand and cannot continue it. A macro's use counts as one operand, with
whatever its arguments hold.
"""

import re
from dataclasses import dataclass, field

TOKEN = re.compile(r"""
    (?P<space>     \s+ )
  | (?P<comment>   (?:\#|//)[^\n]* | /\*.*?\*/ )
  | (?P<embedded>  %\{.*?%\} )
  | (?P<string>    "(?:[^"\\\n]|\\.)*" )
  | (?P<name>      @?[A-Za-z_][\w$]* )
  | (?P<value>     \d\w* | [$@](?:\d+|\#) | \$(?!\$(?![\w$]))[A-Za-z_$][\w$]* )
  | (?P<operator>  %[(?:)] | <<< | >>> | <<= | >>= | [-+*/%&|^.<>=!]= | [=!]~ | << | >> | && | \|\| | \+\+ | -- | ->
                   | \$\$ | . )
""", re.VERBOSE | re.DOTALL)
CLOSER_OF = {"(": ")", "[": "]", "{": "}", "%(": "%)"}
END = ""
ENDS_STATEMENTS = ("}", "%:", "%)", END)
STARTS_DEFINITION = ("probe", "function", "global", "private", "@define")
STEPS = ("++", "--")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    line: int
    offset: int


@dataclass(frozen=True)
class LineStart:
    """A token that should begin a line, after `depth` tabs. `what` names it in a message."""
    token: Token
    depth: int
    what: str


@dataclass
class Outline:
    """`definitions` has the tokens of each function, probe, declaration of globals and macro."""
    definitions: list[list[Token]] = field(default_factory=list)
    line_starts: list[LineStart] = field(default_factory=list)


class ScriptError(Exception):
    def __init__(self, token: Token, expected: str) -> None:
        super().__init__(f"expected {expected}, found " + (f"'{token.text}'" if token.text else "the end of the file"))
        self.line = token.line


def tokenize(text: str) -> list[Token]:
    """Leaves out white space and comments, and adds an END token."""
    tokens, line = [], 1
    for found in TOKEN.finditer(text):
        if found.lastgroup not in ("space", "comment"):
            tokens.append(Token(str(found.lastgroup), found[0], line, found.start()))
        line += found[0].count("\n")
    return [*tokens, Token("operator", END, tokens[-1].line if tokens else 1, len(text))]


class Reader:
    def __init__(self, text: str) -> None:
        self.tokens = tokenize(text)
        self.position = 0
        self.outline = Outline()

    def peek(self, distance: int = 0) -> Token:
        return self.tokens[max(0, min(self.position + distance, len(self.tokens) - 1))]

    def at(self, *texts: str) -> bool:
        return self.peek().text in texts

    def accept(self, *texts: str) -> bool:
        found = self.at(*texts)
        self.position += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise ScriptError(self.peek(), f"'{text}'")

    def begins_line(self, depth: int, what: str) -> None:
        self.outline.line_starts.append(LineStart(self.peek(), depth, what))

    def skip(self) -> None:
        """Passes one token or, from an opening bracket, everything through its closing one."""
        closer = CLOSER_OF.get(self.peek().text)
        self.position += 1
        if closer:
            self.skip_through(closer)

    def skip_through(self, text: str) -> None:
        while not self.at(text, END):
            self.skip()
        self.expect(text)

    def continues_operand(self) -> bool:
        token, previous = self.peek(), self.peek(-1)
        if token.line == previous.line and {token.text[:1], previous.text[:1]} == {"@", '"'}:
            # A macro's parameter may stand for a string, which is then joined to the one beside it.
            return True
        if token.kind != "operator":
            return token.text == "in" or token.kind == previous.kind == "string"
        if token.text == "(":
            return previous.kind == "name" and self.peek(-2).text != "->"
        if token.text in STEPS:
            return previous.text not in STEPS
        if token.text == "!":
            # In a macro that holds probe points, this is the mark after one of them.
            return self.peek(1).text in (",", "%)")
        return token.text not in ("~", "{", "%(")

    def expression(self) -> None:
        is_complete = False
        while not self.at(";", *ENDS_STATEMENTS) and (not is_complete or self.continues_operand()):
            if not self.at(*STEPS, "$", "$$"):
                is_operand = self.peek().kind != "operator" and (not self.at("in") or not is_complete)
                is_complete = is_operand or self.at("(", "[", "%(")
            self.skip()

    def statements(self, depth: int) -> None:
        while not self.at(*ENDS_STATEMENTS):
            self.statement(depth)

    def block(self, depth: int) -> None:
        self.expect("{")
        if not self.at("}"):
            self.statements(depth + 1)
            self.begins_line(depth, "the '}' of a block")
        self.expect("}")

    def body(self, depth: int) -> None:
        if self.at("{"):
            self.block(depth)
        else:
            self.statement(depth + 1)

    def if_statement(self, depth: int) -> None:
        self.skip()
        is_braced = self.at("{")
        self.body(depth)
        if self.at("else") and not is_braced:
            self.begins_line(depth, "'else'")
        if self.accept("else"):
            if self.accept("if"):
                self.if_statement(depth)
            else:
                self.body(depth)

    def statement(self, depth: int) -> None:
        self.begins_line(depth, "a statement")
        if self.at("{"):
            self.block(depth)
        elif self.accept("if"):
            self.if_statement(depth)
        elif self.accept("while", "for", "foreach"):
            self.skip()
            self.body(depth)
        elif self.accept("try"):
            self.block(depth)
            self.expect("catch")
            if self.at("("):
                self.skip()
            self.block(depth)
        elif self.accept("%("):
            self.skip_through("%?")
            self.statements(depth)
            if self.accept("%:"):
                self.statements(depth)
            self.expect("%)")
        else:
            if not self.accept("next", "break", "continue"):
                self.accept("return", "delete")
                self.expression()
            self.accept(";")

    def macro(self) -> None:
        while not self.at("%(", END):
            self.skip()
        opener, starts = self.peek(), self.outline.line_starts
        count_before = len(starts)
        self.expect("%(")
        self.statements(1)
        if len(starts) <= count_before + 1 and self.peek().line == opener.line:
            # One expression or simple statement may share the line of its macro's name.
            del starts[count_before:]
        else:
            self.begins_line(0, "the '%)' of a macro")
        self.expect("%)")

    def routine_body(self) -> None:
        if self.peek(1).text != "}":
            self.begins_line(0, "the '{' of a function or a probe")
        self.block(0)

    def rest_of_definition(self) -> None:
        """Where a probe point starts or goes on, a keyword is a part of it, and braces hold alternatives."""
        while not self.at("%(", *ENDS_STATEMENTS):
            previous = self.peek(-1).text
            if self.at(*STARTS_DEFINITION) and previous not in (".", "private", ",", "=", "+=", "probe"):
                return
            if self.at("{") and previous not in (".", ",", "=", "+=", "probe"):
                self.routine_body()
                if self.accept(","):
                    self.routine_body()
                return
            self.skip()

    def read(self) -> Outline:
        while not self.at(END):
            first = self.position
            if self.accept("%("):
                self.skip_through("%?")
            elif self.at(*STARTS_DEFINITION):
                self.begins_line(0, "a definition")
                if self.accept("@define"):
                    self.macro()
                else:
                    self.skip()
                    self.rest_of_definition()
                self.outline.definitions.append(self.tokens[first:self.position])
            elif self.at("%:", "%)") or self.peek().kind == "embedded":
                self.skip()
            else:
                raise ScriptError(self.peek(), "a definition")
        return self.outline


def outline_of(text: str) -> Outline:
    """Raises ScriptError if the brackets or the definitions make no sense."""
    return Reader(text).read()
