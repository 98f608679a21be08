"""The seeded mutations of edits.py. Each yields edits that may break the project; the judge says which do."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from sources import File, Function, Project, Span, Symbol


@dataclass
class Edit:
    place: str
    texts: dict[str, str]  # by path


@dataclass
class Syntax:
    parameter: str  # a pattern with the groups `name` and `type`
    declaration: str  # of a parameter
    local: str  # a statement that stands in for a parameter, so that the body still compiles
    number: str
    string: str
    imports: str  # matches a whole statement, or one line of a Go block
    foreign_import: str


SYNTAX = {
    "python": Syntax(
        parameter=r"(?P<name>\w+)(: (?P<type>[^=]+?))?( ?=.*)?",
        declaration="{name}: {type}",
        local="{name} = [][0]",
        number="int",
        string="str",
        imports=r"^(from (?!__future__)\S+ import (\([^)]*\)|.*)|import .*)\n",
        foreign_import="import planted_package\n",
    ),
    "typescript": Syntax(
        parameter=r"(?P<name>\w+)\??: (?P<type>[^=]+?)( =.*)?",
        declaration="{name}: {type}",
        local="let {name}: {type} = undefined as any;",
        number="number",
        string="string",
        imports=r"^import [^'\"]*['\"].*\n",
        foreign_import="import { planted } from 'planted-package';\n",
    ),
    "rust": Syntax(
        parameter=r"(mut )?(?P<name>\w+): (?P<type>(?!.*\bimpl ).+)",
        declaration="{name}: {type}",
        local="let mut {name}: {type} = todo!();",
        number="u8",
        string="&str",
        imports=r"(?<!\]\n)^use [^;]*;\n",
        foreign_import="use planted_package::Planted;\n",
    ),
    "go": Syntax(
        parameter=r"(?P<name>[a-zA-Z]\w*) (?P<type>[^.].*)",
        declaration="{name} {type}",
        local="var {name} {type}; _ = {name}",
        number="int",
        string="string",
        imports=r'^\t(\w+ )?"[\w./-]+"\n',
        foreign_import='\t_ "example.com/planted"\n',
    ),
    "java": Syntax(
        parameter=r"(final )?(?P<type>[^@]*[^.]) (?P<name>\w+)",
        declaration="{type} {name}",
        local="{type} {name} = ({type}) (Object) null;",
        number="int",
        string="String",
        imports=r"^import [^;]*;\r?\n",
        foreign_import="import org.planted.Planted;\n",
    ),
}
FLEXIBLE = re.compile(r"^[*/]|\.\.\.|^\w+\?|=(?!>)")
CALL = r"(?<![\w.#@$])(\w+)\("
MEMBER_CALL = r"(?<=\.)(\w+)\("


def parameter_added(project: Project) -> Iterator[Edit]:
    for function in project.functions():
        yield with_parameter(project, function)


def parameter_removed(project: Project) -> Iterator[Edit]:
    for function, last, parts in last_parameters(project):
        symbol = function.symbol
        previous = function.parameters[-2] if len(function.parameters) > 1 else function.receiver
        if project.language == "go" and previous and " " not in previous.text:
            continue
        removal = (previous.end, last.end, "") if previous else (function.opening + 1, function.closing, "")
        yield Edit(symbol.id, symbol.file.replace(removal, stand_in(project, function, parts)))


def type_changed(project: Project) -> Iterator[Edit]:
    syntax = SYNTAX[project.language]
    for function, last, parts in last_parameters(project):
        is_guard = f"{parts['name']} is " in function.result
        if not parts["type"] or FLEXIBLE.search(last.text) or is_guard:
            continue
        is_number = re.fullmatch(r"u?int\d*|long|float\d*|double|number|[iuf](\d+|size)", parts["type"])
        other = syntax.string if is_number else syntax.number
        if project.language == "python":
            changes = [(last.start, last.end, f"{parts['name']}: {other}")]
        else:
            declaration = syntax.declaration.format(name="planted", type=other)
            changes = [(last.start, last.end, declaration), stand_in(project, function, parts)]
        yield Edit(function.symbol.id, function.symbol.file.replace(*changes))


def keyword_renamed(project: Project) -> Iterator[Edit]:
    code = "\n".join(file.code for file in project.files.values())
    for function in project.functions():
        symbol = function.symbol
        callee = symbol.owner if symbol.name == "__init__" else symbol.name
        for parameter in function.parameters:
            name = re.split(r"\W", parameter.text)[0]
            if name and re.search(rf"(?<!def )\b{callee}\([^()]*\b{name}=", code):
                # The keywords of the function's own calls stay.
                word = re.compile(rf"(?<![\w.]){name}\b")
                uses = word.finditer(symbol.file.code, function.opening, symbol.end)
                ends = [use.end() for use in uses if use.end() < function.closing or use.string[use.end()] != "="]
                yield Edit(f"{symbol.id} {name}", symbol.file.replace(*((end, end, "_planted") for end in ends)))
                break


def result_count(project: Project) -> Iterator[Edit]:
    for function in project.functions():
        symbol, result = function.symbol, function.result
        file = symbol.file
        assert function.body
        if project.language == "python":
            returns = re.compile(r"(?m)^ +return (.*)").finditer(file.code, function.body, symbol.end)
            starts = [each.start(1) for each in returns if len(file.items(*each.span(1))) > 1]
            written = (function.closing + 1, function.body - 1, " " + re.sub(r"(?i)(tuple\[)", r"\1int, ", result))
            if starts:
                yield Edit(symbol.id, file.replace(written, *((start, start, "0, ") for start in starts)))
            continue
        whole = (function.closing + 1, file.closing(function.body - 1))
        if project.language == "rust" and re.match(r"-> \(.+,", result):
            yield Edit(symbol.id, file.replace((*whole, f" -> (u8, {result[4:]} {{ todo!() ")))
        elif project.language == "go" and result and not re.match(r"\(\w+(, \w+)* ", result):
            results = result[1:-1] if result.startswith("(") else result
            body = f'_ = func() {result} {{{file.text[function.body : whole[1]]}}}\npanic("planted")\n'
            yield Edit(symbol.id, file.replace((*whole, f" ({results}, bool) {{\n{body}")))


def turned_async(project: Project) -> Iterator[Edit]:
    for function in project.functions():
        symbol = function.symbol
        assert function.body
        head = symbol.file.code[symbol.line_start : function.body]
        is_special = re.search(r"\b(async|const fn|constructor|get|set|Promise|asserts|is)\b|\b__", head)
        if is_special or "@" in symbol.file.code[symbol.start : symbol.line_start]:
            continue
        keyword = re.search(r"\b(def|fn|function) ", symbol.modifiers)
        if keyword:
            offset = symbol.line_start + keyword.start()
        else:
            arrow = re.compile(r" = ").match(symbol.file.code, symbol.name_end)
            offset = arrow.end() if arrow else symbol.name_start
        changes = [(offset, offset, "async ")]
        if project.language == "typescript" and (result := re.fullmatch(r"(?s):(.*?)(=>)?", function.result)):
            changes.append((function.closing + 1, function.body - 1, f": Promise<{result[1]}> {result[2] or ''} "))
        yield Edit(symbol.id, symbol.file.replace(*changes))


def member_added(project: Project) -> Iterator[Edit]:
    members = {
        "typescript": "planted(): void;",
        "rust": "fn planted(&self);",
        "go": "Planted()",
        "java": "void planted();",
    }
    bases = {base.owner for base, _ in project.overrides()}
    for symbol in project.used("class", "interface", "trait"):
        if project.language == "python":
            if decorator := symbol.find(r"^( +)@(abc\.)?abstractmethod\n"):
                member = f"{decorator[0]}{decorator[1]}def planted(self) -> None: ...\n\n"
                yield Edit(symbol.id, symbol.file.insert(decorator.start(), member))
        elif symbol.kind != "class":
            is_implemented = project.matches(rf"\b(implements|new) [\w, ]*\b{symbol.name}\b")
            if symbol.name in bases or is_implemented:
                yield from with_first_member(symbol, members[project.language])
        elif "abstract" in symbol.modifiers:
            yield from with_first_member(symbol, f"abstract {members[project.language]}")


def override_renamed(project: Project) -> Iterator[Edit]:
    for pair in project.shuffled(project.overrides()):
        yield renamed(project.random.choice(pair))


def override_reshaped(project: Project) -> Iterator[Edit]:
    for _, method in project.shuffled(project.overrides()):
        if function := project.function(method):
            yield with_parameter(project, function)


def field_added(project: Project) -> Iterator[Edit]:
    fields = {"typescript": "planted: number;", "rust": "pub planted: u8,", "go": "Planted int"}
    owners = {symbol.owner for symbol in project.symbols if symbol.kind == "field"}
    for symbol in project.used("class", "struct", "interface", "type"):
        if project.language == "python":
            is_record = re.search(r"@(\w+\.)?dataclass|NamedTuple\)|TypedDict\b", symbol.code)
            if is_record and (first := symbol.find(r"^    \w+: ")):
                yield Edit(symbol.id, symbol.file.insert(first.start(), "    planted: int\n"))
        elif symbol.kind != "class" and symbol.name in owners:
            yield from with_first_member(symbol, fields[project.language])


def field_removed(project: Project) -> Iterator[Edit]:
    for symbol in read_fields(project):
        if symbol.code.strip().count("\n") == 0 and not re.search(r"[{(]", symbol.modifiers.replace("pub(", "")):
            # Rust rejects a doc comment that is left with nothing to describe.
            before = re.sub(r"(?m)(^ *///.*\n)+\Z", "", symbol.file.text[: symbol.start])
            yield Edit(symbol.id, symbol.file.replace((len(before), symbol.end, "")))


def field_renamed(project: Project) -> Iterator[Edit]:
    return map(renamed, read_fields(project))


def variant_added(project: Project) -> Iterator[Edit]:
    for symbol in project.used("enum"):
        yield from with_first_member(symbol, "Planted,")


def visibility_narrowed(project: Project) -> Iterator[Edit]:
    for symbol in used_elsewhere(project, "function", "method", "field", "struct", "constant"):
        file = symbol.file
        written = file.find(r"\b(pub(\(.*?\))?|public|protected) ", symbol.line_start, symbol.name_start)
        if project.language == "go":
            yield from unexported(project, symbol)
        elif written:
            yield Edit(symbol.id, file.replace((*written.span(), "" if project.language == "rust" else "private ")))
        elif project.language == "typescript" and symbol.owner in project.names("class"):
            is_direct_member = symbol.id.partition("::")[2].count(".") == 1
            if is_direct_member and not symbol.modifiers.strip() and symbol.name != "constructor":
                yield Edit(symbol.id, file.insert(symbol.name_start, "private "))


def export_lost(project: Project) -> Iterator[Edit]:
    for symbol in used_elsewhere(project, "function", "class", "constant", "interface", "type"):
        if export := symbol.file.find(r"^export (?!default)", symbol.line_start, symbol.name_start):
            yield Edit(symbol.id, symbol.file.replace((*export.span(), "")))


def reexport_lost(project: Project) -> Iterator[Edit]:
    patterns = {
        "python": r"^from (?!__future__)\S+ import (\([^)]*\)|.*)\n",
        "typescript": r"^export (type )?(\*|\{[^}]*\}) from .*\n",
        "rust": r"(?<!\]\n)^pub(\(\w+\))? use [^;]*;\n",
    }
    for file, match in project.matches(patterns[project.language]):
        if project.language != "python" or file.path.endswith("__init__.py"):
            yield removed(file, match)


def mod_lost(project: Project) -> Iterator[Edit]:
    for file, match in project.matches(r"(?<!\]\n)^(pub(\(\w+\))? )?mod \w+;\n"):
        yield removed(file, match)


def function_moved(project: Project) -> Iterator[Edit]:
    """To a new file, from which the old one imports it. It takes the imports along, except in Go, where it has to
    leave those behind to miss anything."""
    for function in project.functions():
        symbol = function.symbol
        is_free = "static" in symbol.modifiers if project.language == "java" else not symbol.owner
        is_overloaded = project.definitions[symbol.name] > 1
        neighbours = {each.name for each in project.symbols if each.file is symbol.file and each.owner == symbol.owner}
        has_helpers = len(neighbours & set(re.findall(r"(?<![\w.])\w+", symbol.code))) > 1
        if is_free and not is_overloaded and (has_helpers or project.language == "go"):
            yield from moved(project, symbol)


def invented_import(project: Project) -> Iterator[Edit]:
    """A name or a package that the project lacks, next to one of its own that it imports."""
    folders = {part for path in project.files for part in PurePosixPath(path).parent.parts}
    patterns = {
        "python": (r"^from (\.[\w.]*) import ", "from {} import planted\n"),
        "typescript": (r"^import [^'\"]*['\"](\.[^'\"]*)", "import {{ planted }} from '{}';\n"),
        "rust": (r"(?<!\]\n)^use (crate(::[a-z_]+)*)::", "use {}::planted;\n"),
        "go": (r'^\t"(\w+\.[\w./-]+)"\n', '\t_ "{}/planted"\n'),
        "java": (r"^import ([a-z0-9.]+)\.[A-Z]", "import {}.Planted;\n"),
    }
    pattern, template = patterns[project.language]
    for file, match in project.matches(pattern):
        if project.language != "java" or folders.issuperset(match[1].split(".")):
            yield Edit(place(file, match), file.insert(match.start(), template.format(match[1])))


def invented_name(project: Project) -> Iterator[Edit]:
    for file, match in calls(project, CALL, "method" if project.language == "java" else "function"):
        yield Edit(place(file, match), file.insert(match.end(1), "Planted"))


def invented_member(project: Project) -> Iterator[Edit]:
    for file, match in calls(project, MEMBER_CALL, "method"):
        yield Edit(place(file, match), file.insert(match.end(1), "Planted"))


def invented_keyword(project: Project) -> Iterator[Edit]:
    """Outside Python, a field of a literal."""
    if project.language == "python":
        for file, match in calls(project, r"\b(\w+)\(", "function", "method", "class"):
            arguments = file.items(match.end(), file.closing(match.end() - 1))
            if arguments:
                yield Edit(place(file, match), file.insert(arguments[-1].end, ", planted=1"))
        return
    if project.language == "typescript":
        literals = calls(project, r"\b(\w+)\(\{", "function", "method", "class")
    else:
        literals = calls(project, r"\b(\w+) ?\{(?=\s*\w+: )", "struct")
    for file, match in literals:
        yield Edit(place(file, match), file.insert(match.end(), " planted: 1,"))


def import_removed(project: Project) -> Iterator[Edit]:
    for file, match in project.matches(SYNTAX[project.language].imports):
        if not file.path.endswith("__init__.py"):
            yield removed(file, match)


def unknown_package(project: Project) -> Iterator[Edit]:
    syntax = SYNTAX[project.language]
    for file, match in project.matches(syntax.imports):
        yield Edit(place(file, match), file.insert(match.start(), syntax.foreign_import))


ALL = tuple(SYNTAX)
MUTATIONS: dict[Callable[[Project], Iterator[Edit]], tuple[str, ...]] = {
    parameter_added: ALL,
    parameter_removed: ALL,
    keyword_renamed: ("python",),
    result_count: ("python", "rust", "go"),
    turned_async: ("python", "typescript", "rust"),
    member_added: ALL,
    override_renamed: ALL,
    override_reshaped: ALL,
    field_added: ("python", "typescript", "rust", "go"),
    field_removed: ALL,
    field_renamed: ALL,
    variant_added: ("typescript", "rust", "java"),
    type_changed: ALL,
    visibility_narrowed: ("typescript", "rust", "go", "java"),
    export_lost: ("typescript",),
    reexport_lost: ("python", "typescript", "rust"),
    mod_lost: ("rust",),
    function_moved: ALL,
    invented_import: ALL,
    invented_name: ALL,
    invented_member: ALL,
    invented_keyword: ("python", "typescript", "rust", "go"),
    import_removed: ALL,
    unknown_package: ALL,
}


def with_parameter(project: Project, function: Function) -> Edit:
    """The new parameter follows the required ones."""
    syntax = SYNTAX[project.language]
    symbol = function.symbol
    new = syntax.declaration.format(name="planted", type=syntax.number)
    if flexible := next((each for each in function.parameters if FLEXIBLE.search(each.text)), None):
        return Edit(symbol.id, symbol.file.insert(flexible.start, f"{new}, "))
    if last := function.parameters[-1] if function.parameters else function.receiver:
        return Edit(symbol.id, symbol.file.insert(last.end, f", {new}"))
    return Edit(symbol.id, symbol.file.insert(function.closing, new))


def last_parameters(project: Project) -> Iterator[tuple[Function, Span, re.Match[str]]]:
    for function in project.functions():
        # Nothing may come before a Java constructor's call of another.
        if function.parameters and function.symbol.name != function.symbol.owner:
            last = function.parameters[-1]
            if parts := re.fullmatch(SYNTAX[project.language].parameter, last.text):
                yield function, last, parts


def stand_in(project: Project, function: Function, parts: re.Match[str]) -> tuple[int, int, str]:
    assert function.body
    indentation = function.symbol.file.find(r"^[ \t]*(?=\S)", function.body, function.symbol.end)
    statement = SYNTAX[project.language].local.format(name=parts["name"], type=parts["type"])
    return function.body, function.body, f"\n{indentation[0] if indentation else ''}{statement}"


def with_first_member(symbol: Symbol, member: str) -> Iterator[Edit]:
    if brace := symbol.find(r"\{(?=[ \r]*$)"):
        yield Edit(symbol.id, symbol.file.insert(brace.end(), f"\n    {member}"))


def read_fields(project: Project) -> list[Symbol]:
    read = {word for file in project.files.values() for word in re.findall(r"\.(\w+)\b(?!\(| = )", file.code)}
    return [symbol for symbol in project.used("field") if symbol.name in read]


def used_elsewhere(project: Project, *kinds: str) -> list[Symbol]:
    symbols = project.used(*kinds)
    return [each for each in symbols if len(project.words[each.name]) > project.definitions[each.name]]


def calls(project: Project, pattern: str, *kinds: str) -> Iterator[tuple[File, re.Match[str]]]:
    """The matches whose first group is spelt like a symbol of these kinds, and is not its definition."""
    names = project.names(*kinds)
    definitions = {(symbol.file.path, symbol.name_start) for symbol in project.symbols}
    for file, match in project.matches(pattern):
        if match[1] in names and (file.path, match.start(1)) not in definitions:
            yield file, match


def unexported(project: Project, symbol: Symbol) -> Iterator[Edit]:
    """Go's way to narrow: the name starts in lower case, throughout its own package."""
    folder = PurePosixPath(symbol.file.path).parent
    users = [project.files[path] for path in project.words[symbol.name]]
    inside = [file for file in users if PurePosixPath(file.path).parent == folder]
    lower = symbol.name[0].lower() + symbol.name[1:]
    if symbol.owner or project.definitions[symbol.name] > 1 or lower in project.words or len(inside) == len(users):
        return
    texts: dict[str, str] = {}
    for file in inside:
        texts |= file.replace(*((*use.span(), lower) for use in re.finditer(rf"(?<![\w.]){symbol.name}\b", file.code)))
    yield Edit(symbol.id, texts)


def moved(project: Project, symbol: Symbol) -> Iterator[Edit]:
    file, name = symbol.file, symbol.name
    path = PurePosixPath(file.path)
    source = file.text[symbol.start : symbol.end]
    statements = file.matches(SYNTAX[project.language].imports)
    package = file.find(r"^package ([\w.]+).*\n", 0, symbol.start)
    if not statements:
        return
    imports = "".join(statement[0] for statement in statements)
    target = path.with_stem("planted")
    if project.language == "python":
        link = f"from .planted import {name}\n"
        text = f"from __future__ import annotations\n{imports}\n{source}"
    elif project.language == "typescript":
        link = f"import {{ {name} }} from './planted.js';\n"
        link += f"export {{ {name} }};\n" if "export" in symbol.modifiers else ""
        text = f"{imports}\nexport {source.removeprefix('export ')}"
    elif project.language == "rust":
        if symbol.modifiers[0].isspace() or re.search(r"use (self|super)::", imports):
            return
        visibility = re.match(r"(pub(\(crate\))? )?", symbol.modifiers)
        assert visibility
        link = f"mod planted;\n{visibility[0]}use self::planted::{name};\n"
        text = imports + re.sub(r"(?m)^(pub\S* )?(?=(\w+ )*fn )", "pub ", source, count=1)
        if path.stem not in ("lib", "main", "mod"):
            target = path.with_suffix("") / "planted.rs"
    elif project.language == "go":
        assert package
        link = ""
        text = f"{package[0]}\n{source}"
        target = path.with_stem("planted_test" if path.stem.endswith("_test") else "planted")
    else:
        if not package:
            return
        link = f"import static {package[1]}.Planted.{name};\n"
        text = f"{package[0]}{imports}\nclass Planted {{\n{source.replace('private ', '', 1)}}}\n"
        target = path.with_stem("Planted")
    first = statements[0].start()
    yield Edit(symbol.id, file.replace((first, first, link), (symbol.start, symbol.end, "")) | {str(target): text})


def renamed(symbol: Symbol) -> Edit:
    return Edit(symbol.id, symbol.file.insert(symbol.name_end, "Planted"))


def removed(file: File, match: re.Match[str]) -> Edit:
    return Edit(place(file, match), file.replace((*match.span(), "")))


def place(file: File, match: re.Match[str]) -> str:
    line = file.text.count("\n", 0, match.start()) + 1
    return f"{file.path}:{line}"
