"""A project's source as mutations.py sees it: definitions from `lodemap export`, and all else from the text."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from history import SUFFIXES, Clone

T = TypeVar("T")

C_COMMENT = r"//[^\n]*|/\*.*?\*/"
DOUBLE_QUOTED = r'"(?:\\.|[^"\\])*"'
SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*'"
NOT_CODE = {
    "python": rf"#[^\n]*|\"{{3}}.*?\"{{3}}|'{{3}}.*?'{{3}}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}",
    "typescript": rf"{C_COMMENT}|`[^`]*`|{DOUBLE_QUOTED}|{SINGLE_QUOTED}",
    "rust": rf"{C_COMMENT}|r#\".*?\"#|{DOUBLE_QUOTED}|'(?:\\.|[^'\\])'",
    "go": rf"{C_COMMENT}|`[^`]*`|{DOUBLE_QUOTED}|{SINGLE_QUOTED}",
    "java": rf"{C_COMMENT}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}",
}
RECEIVER = re.compile(r"(&\s*('\w+ )?)?(mut )?(self|cls|this)\b")


@dataclass
class File:
    path: str
    text: str
    code: str  # the text with its comments and strings blanked, at the same offsets

    def replace(self, *changes: tuple[int, int, str]) -> dict[str, str]:
        """The file's new text, by its path. A change is a start, an end, and what to put between them."""
        text = self.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        return {self.path: text}

    def insert(self, offset: int, new: str) -> dict[str, str]:
        return self.replace((offset, offset, new))

    def find(self, pattern: str, start: int, end: int) -> re.Match[str] | None:
        return re.compile(pattern, re.MULTILINE).search(self.code, start, end)

    def matches(self, pattern: str) -> list[re.Match[str]]:
        """The matches in the text that start in code."""
        found = re.finditer(pattern, self.text, re.MULTILINE)
        return [match for match in found if self.code[match.start()] == match[0][0]]

    def closing(self, opening: int) -> int:
        depth = 0
        for bracket in re.compile(r"[()\[\]{}]").finditer(self.code, opening):
            depth += 1 if bracket[0] in "([{" else -1
            if depth == 0:
                return bracket.start()
        return len(self.code)

    def items(self, start: int, end: int) -> list["Span"]:
        """The parts of a list, between the commas that no bracket encloses."""
        commas = [start - 1]
        depth = 0
        for mark in re.compile(r"[-=]>|[()\[\]{}<>,]").finditer(self.code, start, end):
            depth += (mark[0] in "([{<") - (mark[0] in (")", "]", "}", ">"))
            if mark[0] == "," and depth == 0:
                commas.append(mark.start())
        bounds = zip(commas, [*commas[1:], end], strict=True)
        parts = (self.find(r"(?s)\S(.*\S)?", left + 1, right) for left, right in bounds)
        return [Span(part.start(), part.end(), self.text[part.start() : part.end()]) for part in parts if part]


@dataclass
class Span:
    start: int
    end: int
    text: str


@dataclass
class Symbol:
    id: str
    kind: str
    name: str
    file: File
    start: int  # of its first line, which may hold a decorator
    line_start: int  # of the line with its name
    name_start: int
    end: int

    @property
    def name_end(self) -> int:
        return self.name_start + len(self.name)

    @property
    def owner(self) -> str:
        return self.id.partition("::")[2].rpartition(".")[0].rpartition(".")[2]

    @property
    def modifiers(self) -> str:
        return self.file.code[self.line_start : self.name_start]

    @property
    def code(self) -> str:
        return self.file.code[self.start : self.end]

    def find(self, pattern: str) -> re.Match[str] | None:
        return self.file.find(pattern, self.name_start, self.end)


@dataclass
class Function:
    symbol: Symbol
    opening: int
    closing: int
    receiver: Span | None
    parameters: list[Span]
    body: int | None  # just after the brace or colon that opens it

    @property
    def result(self) -> str:
        """What is written between the parameters and the body."""
        return self.symbol.file.text[self.closing + 1 : self.body - 1].strip() if self.body else ""


class Project:
    def __init__(self, clone: Clone, language: str, within: list[str]) -> None:
        self.language = language
        self.random = random.Random(0)
        self.files: dict[str, File] = {}
        self.words: dict[str, Counter[str]] = defaultdict(Counter)  # how often each file has a word
        for path in clone.files(*within):
            if path.endswith(SUFFIXES[language]):
                text = (clone.root / path).read_bytes().decode(errors="surrogateescape")
                code = re.sub(NOT_CODE[language], blank, text, flags=re.DOTALL)
                self.files[path] = File(path, text, code)
                for word in re.findall(r"\w+", code):
                    self.words[word][path] += 1
        self.symbols = list(self.read_symbols(clone))
        self.definitions = Counter(symbol.name for symbol in self.symbols)

    def read_symbols(self, clone: Clone) -> Iterator[Symbol]:
        offsets = {
            path: [0, *accumulate(len(line) + 1 for line in file.text.split("\n"))] for path, file in self.files.items()
        }
        for row in map(json.loads, clone.output("export", "--format", "jsonl").splitlines()):
            if row["type"] != "symbol" or row["kind"] == "file" or row["path"] not in self.files:
                continue
            file = self.files[row["path"]]
            lines = offsets[file.path]
            line_start = lines[row["line"] - 1]
            if name := file.find(rf"(?<![\w#]){re.escape(row['name'])}\b", line_start, lines[row["line"]]):
                start = lines[row["start_line"] - 1]
                end = lines[row["end_line"]]
                yield Symbol(row["id"], row["kind"], row["name"], file, start, line_start, name.start(), end)

    def shuffled(self, things: Iterable[T]) -> list[T]:
        pool = list(things)
        self.random.shuffle(pool)
        return pool

    def names(self, *kinds: str) -> set[str]:
        return {symbol.name for symbol in self.symbols if symbol.kind in kinds}

    def used(self, *kinds: str) -> list[Symbol]:
        """The symbols whose name is written more often than it is defined, in a seeded order."""
        symbols = (symbol for symbol in self.symbols if symbol.kind in kinds)
        return self.shuffled(each for each in symbols if self.words[each.name].total() > self.definitions[each.name])

    def functions(self) -> list[Function]:
        """The used functions that have a body and take no part in overriding."""
        overriding = {symbol.id for pair in self.overrides() for symbol in pair}
        symbols = (symbol for symbol in self.used("function", "method") if symbol.id not in overriding)
        plain = (each for each in symbols if "@Override" not in each.code and " for " not in self.impl_header(each))
        return [function for function in map(self.function, plain) if function and function.body]

    def function(self, symbol: Symbol) -> Function | None:
        file = symbol.file
        head = re.compile(r"\w+\s*(=\s*(async\s*)?)?(<[^()]*>)?\(").match(file.code, symbol.name_start)
        if not head:
            return None
        closing = file.closing(head.end() - 1)
        parameters = file.items(head.end(), closing)
        receiver = parameters.pop(0) if parameters and RECEIVER.match(parameters[0].text) else None
        body = file.find(r":(?=[ \r]*$)" if self.language == "python" else r"\{(?=[ \r]*$)", closing, symbol.end)
        if body and self.language == "typescript":
            # The brace may belong to a type, or to an expression that an arrow function returns.
            is_last = file.code[file.closing(body.start()) + 1 : symbol.end].strip() in ("", ";", ",")
            body = body if is_last else None
        return Function(symbol, head.end() - 1, closing, receiver, parameters, body.end() if body else None)

    def impl_header(self, symbol: Symbol) -> str:
        if self.language != "rust" or symbol.kind != "method":
            return ""
        headers = re.findall(r"(?m)^ *(?:pub\S* )?(?:impl|trait)\b[^{]*", symbol.file.code[: symbol.start])
        return headers[-1] if headers else ""

    def overrides(self) -> list[tuple[Symbol, Symbol]]:
        """Pairs of a base's method and a namesake in a type whose header names that base. In Go, in any type."""
        types = [symbol for symbol in self.symbols if symbol.kind in ("class", "interface", "trait")]
        headers = {each.name: re.split(r"\{|:\s*\n", each.file.code[each.name_end : each.end])[0] for each in types}
        namesakes = defaultdict(list)
        for symbol in self.symbols:
            if symbol.kind == "method" and not symbol.name.startswith(("__", "constructor")):
                namesakes[symbol.name].append(symbol)

        def extends(method: Symbol, base: Symbol) -> bool:
            if self.language == "go":
                return method.owner not in headers
            header = self.impl_header(method) or headers.get(method.owner, "")
            return base.owner in re.findall(r"\w+", header) and base.owner != method.owner

        bases = (base for methods in namesakes.values() for base in methods if base.owner in headers)
        return [(base, method) for base in bases for method in namesakes[base.name] if extends(method, base)]

    def matches(self, pattern: str) -> list[tuple[File, re.Match[str]]]:
        return self.shuffled((file, match) for file in self.files.values() for match in file.matches(pattern))


def blank(match: re.Match[str]) -> str:
    """A string becomes tildes, so that it still counts as an item of a list. A comment becomes spaces."""
    return re.sub(r"[^\n]", " " if match[0][0] in "#/" else "~", match[0])
