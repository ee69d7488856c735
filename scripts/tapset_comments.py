# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads the documentation in the comments of tapset/.

Each file that has public definitions is a family. After its SPDX line, it opens with a comment in this form:

    // Title
    //
    // An introduction, in Markdown.
    //
    // Example: A sentence on what the script does, which names `-g` if the script needs that.
    //
    //<tab>The script.
    //
    // Variables:
    // - `count`, `name:string`: What these variables of the family's aliases mean.

The comment directly above each public definition is that definition's entry. Which variables an alias has is read
from its code, and each of them must be explained under "Variables:".
"""

import re
from dataclasses import dataclass
from pathlib import Path

from script_style import scripts_under
from script_syntax import outline_of

HEADER = re.compile(r"SPDX[^\n]*\n(?P<title>[^\n]+)\n\n(?P<introduction>.+?)\n\nExample: (?P<purpose>.+?)\n\n"
                    r"(?P<example>\t.+?)(?:\n\nVariables:\n(?P<glossary>.+))?", re.DOTALL)
# A name that starts with two underscores is private, except in the groups that SystemTap's users reach into.
PRIVATE_NAME = re.compile(r"__(?!(ip|tcp|get|file|bio)_)")

Words = list[str]


class DocumentationError(Exception):
    pass


@dataclass
class Entry:
    """`kind` is the word that starts the definition. `variables` are an alias's, with ":string" after a string."""
    kind: str
    name: str
    signature: str
    text: str
    variables: list[str]


@dataclass
class Family:
    path: Path
    title: str
    introduction: str
    purpose: str
    example: str
    glossary: str
    entries: list[Entry]


def uncommented(lines: list[str]) -> str:
    return "\n".join(line.removeprefix("//").removeprefix(" ") for line in lines)


def comment_above(lines: list[str], line_number: int) -> str:
    first = line_number - 1
    while first and lines[first - 1].startswith("//"):
        first -= 1
    return uncommented(lines[first:line_number - 1])


def take_list(words: Words, closer: str) -> tuple[list[Words], Words]:
    """Splits words at their outermost commas, as far as `closer`. Also returns the words after that."""
    items: list[Words] = [[]]
    depth = 0
    for index, word in enumerate(words):
        if not depth and word == closer:
            return items, words[index + 1:]
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if not depth and word == ",":
            items.append([])
        else:
            items[-1].append(word)
    return items, []


class Aliases:
    """Works out which variables the aliases of one file set, through its macros and the aliases that they rest on."""

    def __init__(self, definitions: list[Words]) -> None:
        self.macros = {"@" + words[1]: words[2:] for words in definitions if words[0] == "@define"}
        self.aliases = {name: words for words in definitions if (name := alias_name(words))}

    def expanded(self, words: Words) -> Words:
        result = []
        while words:
            word, *words = words
            if macro := self.macros.get(word):
                start = macro.index("%(")
                parameters = ["@" + name for name in macro[1:start:2]]
                arguments, words = take_list(words[1:], ")") if parameters else ([], words)
                bound = dict(zip(parameters, arguments))
                result += self.expanded([part for inner in macro[start + 1:-1] for part in bound.get(inner, [inner])])
            else:
                result.append(word)
        return result

    def variables(self, name: str) -> list[str]:
        if name not in self.aliases:
            return []
        words = self.aliases[name]
        equals = next(index for index, word in enumerate(words) if word in ("=", "+="))
        points, body = take_list(self.expanded(words[equals + 1:]), "{")
        first, *others = [self.variables("".join(point).rstrip("?!")) for point in points]
        inherited = [variable for variable in first if all(variable in other for other in others)]
        assigned = [word for word, following in zip(body, body[1:]) if following == "=" and word.isidentifier()]
        return list(dict.fromkeys(inherited + assigned))

    def is_number_or_text(self, name: str, variable: str) -> bool:
        """Such a variable is listed as a number, which it is unless a script uses it as a string."""
        return f" {variable} = __number_or_text " in " ".join(self.expanded(self.aliases[name]))


def alias_name(words: Words) -> str | None:
    found = re.match(r"probe ([\w. ]+) \+?= ", " ".join(words))
    return found[1].replace(" ", "") if found else None


def public_names(words: Words, path: Path) -> list[str]:
    """Only a .stpm file's macros can be used from other files."""
    if words[0] == "probe":
        names = [name] if (name := alias_name(words)) else []
    elif words[0] == "global":
        names = [item[0] for item in take_list(words[1:], ";")[0]]
    else:
        names = words[1:2] if words[0] == "function" or words[0] == "@define" and path.suffix == ".stpm" else []
    return [name for name in names if not PRIVATE_NAME.match(name)]


def signature_of(words: Words, name: str) -> str:
    if words[0] == "function":
        return "".join(words[1:words.index(")") + 1]).replace(",", ", ")
    if words[0] == "@define":
        return "@" + "".join(words[1:words.index("%(")]).replace(",", ", ")
    return " ".join(words) if words[0] == "global" else f"probe {name}"


def read_family(path: Path) -> Family | None:
    """Returns None for a file that has no public definition."""
    lines = path.read_text().split("\n")
    definitions = [(tokens[0].line, [token.text for token in tokens])
                   for tokens in outline_of("\n".join(lines)).definitions]
    public = [(line, words, names) for line, words in definitions if (names := public_names(words, path))]
    if not public:
        return None
    header = HEADER.fullmatch(uncommented(lines[:lines.index("")]))
    if not header:
        raise DocumentationError(f"{path}: the opening comment needs a title, an introduction and an example")
    glossary = header["glossary"] or ""
    explained = {term.removesuffix(":string"): term for terms in re.findall(r"(?ms)^- (`.*?`):\s", glossary)
                 for term in re.findall(r"`(.*?)`", terms)}
    aliases = Aliases([words for _, words in definitions])
    entries = []
    for line, words, (name, *other_names) in public:
        text = comment_above(lines, line)
        if other_names or not text.endswith("."):
            raise DocumentationError(f"{path}:{line}: {name} needs a comment of its own, in full sentences")
        variables = [variable for variable in (aliases.variables(name) if words[0] == "probe" else [])
                     if variable in explained or not variable.startswith("__")]
        if unexplained := [variable for variable in variables if variable not in explained]:
            raise DocumentationError(f"{path}:{line}: explain {', '.join(unexplained)} under 'Variables:'")
        typed = [each if aliases.is_number_or_text(name, each) else explained[each] for each in variables]
        entries.append(Entry(words[0], name, signature_of(words, name), text, typed))
    if unused := set(explained.values()).difference(*(entry.variables for entry in entries)):
        raise DocumentationError(f"{path}: no alias sets {', '.join(sorted(unused))}")
    example = re.sub(r"(?m)^\t", "", header["example"]) + "\n"
    return Family(path, header["title"], header["introduction"], header["purpose"], example, glossary, entries)


def read_families(folder: Path) -> list[Family]:
    return [family for path in scripts_under(folder) if (family := read_family(path))]
