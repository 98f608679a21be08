"""The tokens of a C or C++ file as it is written, for what clang's tree leaves out: punctuation and disabled code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(
    r"""(?P<space>\\\r?\n|[^\S\n]+|/\*.*?\*/|//[^\n]*)
    |(?:u8|[uUL])?(?:R"(?P<fence>[^(\s]*)\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')
    |\d[\w.']*|\w+|::|->|.""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
TYPES = {"auto", "bool", "char", "double", "float", "int", "long", "short", "signed", "unsigned", "void"}
KEYWORDS = TYPES | {
    "_Alignas", "_Alignof", "_Generic", "_Static_assert", "__asm", "__asm__", "__attribute", "__attribute__",
    "__declspec", "__extension__", "__typeof", "__typeof__", "__volatile__", "alignas", "alignof", "and", "asm", "case",
    "catch", "const", "constexpr", "decltype", "defined", "delete", "do", "else", "for", "if", "new", "noexcept", "not",
    "operator", "or", "requires", "return", "sizeof", "static_assert", "switch", "this", "throw", "typeid", "typeof",
    "volatile", "while",
}  # fmt: skip
CLOSERS = {"(": ")", "{": "}", "<": ">"}


class Token(NamedTuple):
    text: str
    offset: int
    line: int
    directive: int  # the index of the `#` that opens its directive, else -1


class Outline(NamedTuple):
    """A definition or a declaration, as far as its tokens tell."""

    kind: str
    last: int  # the index of its last token
    has_body: bool


class Tokens:
    def __init__(self, source: bytes) -> None:
        self.all = list(scan(source.decode("latin-1")))  # one character a byte, as clang counts offsets
        self.index_at = {token.offset: index for index, token in enumerate(self.all)}

    def text(self, index: int) -> str:
        return self.all[index].text if 0 <= index < len(self.all) else ""

    def is_name(self, index: int) -> bool:
        return self.text(index).isidentifier() and self.text(index) not in KEYWORDS

    def closer(self, index: int) -> int:
        """The bracket that closes the one at `index`, or `index` itself if none does."""
        opener, depth = self.text(index), 0
        for at in range(index, len(self.all)):
            text = self.all[at].text
            if opener == "<" and text == ";":
                break
            depth += (text == opener) - (text == CLOSERS[opener])
            if depth == 0:
                return at
        return index

    def after_name(self, index: int) -> int:
        """The token after a name and its template arguments."""
        return self.closer(index + 1) + 1 if self.text(index + 1) == "<" else index + 1

    def last_name(self, index: int) -> int:
        """The `c` of an `a::b<T>::c` that starts at `index`."""
        while self.text(index) in ("::", "const", "struct", "class", "typename"):
            index += 1
        after = self.after_name(index)
        return self.last_name(after) if self.text(after) == "::" else index

    def is_called(self, index: int) -> bool:
        """Whether the function's name at `index` is followed by arguments, as in `f(`, `f<T>(` and `(f)(`."""
        if self.text(index - 1) == "(" and self.text(index + 1) == ")" and not self.is_name(index - 2):
            index += 1
        return self.text(self.after_name(index)) == "("

    def in_macro_body(self, index: int) -> bool:
        start = self.all[index].directive
        return start >= 0 and self.text(start + 1) == "define" and index > start + 2

    def outline(self, index: int) -> Outline | None:
        """What the name at `index` declares, by the shape of the code around it."""
        token, before, after = self.all[index], self.text(index - 1), self.text(index + 1)
        if token.directive >= 0:
            if before != "define" or index != token.directive + 2:
                return None
            last = index
            while last + 1 < len(self.all) and self.all[last + 1].directive == token.directive:
                last += 1
            return Outline("macro", last, has_body=False)
        if before in ("class", "struct") and after in ("{", ":", "final"):
            return Outline("class", index, has_body=False)
        if after != "(":
            return None
        end = self.closer(index + 1) + 1
        while self.text(end) in ("const", "noexcept", "override", "final"):
            end += 1
        if self.text(end) == ":" and self.is_name(end + 1) and self.text(end + 2) == "(":
            while self.text(end) not in ("{", ";", ""):
                end += 1
        if self.text(end) == "{":
            return Outline("function", self.closer(end), has_body=True)
        follows_type = self.is_name(index - 1) or before in TYPES or before in ("*", "&")
        if self.text(end) == ";" and follows_type and self.all[index - 1].directive < 0:
            return Outline("function", end, has_body=False)
        return None


def scan(source: str) -> Iterator[Token]:
    line, directive, count = 1, -1, 0
    for match in TOKEN.finditer(source):
        text = match[0]
        if text == "\n":
            directive = -1
        elif not match["space"]:
            if text == "#" and directive < 0:
                directive = count
            yield Token(text, match.start(), line, directive)
            count += 1
        line += text.count("\n")
