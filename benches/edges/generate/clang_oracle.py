#!/usr/bin/env python3
"""Print gold rows for the C or C++ tree in DIR: `clang_oracle.py DIR [option=FLAG | exclude=GLOB]...`.

libclang says what each name means; the tokens as written say whether it is called there. Units and flags come from
DIR/compile_commands.json. Without one, every source file is a unit. Each `option` is one more flag for every unit.
"""

import ctypes
import json
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation, TranslationUnit

from c_tokens import Tokens

Row = dict[str, Any]
SOURCES = {".c", ".cc", ".cpp", ".cxx"}
CLASSES = {
    CursorKind.CLASS_DECL,
    CursorKind.CLASS_TEMPLATE,
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
    CursorKind.STRUCT_DECL,
    CursorKind.UNION_DECL,
}
FUNCTIONS = {
    CursorKind.CONSTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
    CursorKind.CXX_METHOD,
    CursorKind.DESTRUCTOR,
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
}
VARIABLES = {CursorKind.FIELD_DECL, CursorKind.PARM_DECL, CursorKind.VAR_DECL}
TYPE_NAMES = {CursorKind.TEMPLATE_REF, CursorKind.TYPE_REF}
FACTORIES = {"make_shared", "make_unique"}
OPERATOR = re.compile(r"operator\b|~")


class Unit(NamedTuple):
    file: Path
    directory: Path
    flags: list[str]


class Place(NamedTuple):
    path: str
    token: int


class Target(NamedTuple):
    """A declaration that a name refers to. Its rows are looked up at the end, as a later unit may define it."""

    place: Place | None
    name: str
    entity: str


class Site(NamedTuple):
    place: Place
    name: str
    form: str
    target: Target | str  # or the verdict, where there is no declaration to look up


@dataclass
class Declaration:
    row: Row
    entity: str
    is_definition: bool
    constructs: Target | None = None


class RangeList(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


@cache
def native(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """A function of libclang that the bindings lack, or wrap at a cost."""
    return ctypes.CFUNCTYPE(result, *parameters)((name, cindex.conf.lib))


def string(name: str, *handles: int) -> str:
    function = native(name, cindex._CXString, *[ctypes.c_void_p] * len(handles))
    return str(cindex._CXString.from_result(function(*handles)))


def name_of(cursor: Cursor) -> str:
    name = str(cursor.spelling)
    return name if name.startswith("operator") else name.partition("<")[0]


def is_constructor(cursor: Cursor) -> bool:
    if cursor.kind == CursorKind.FUNCTION_TEMPLATE:
        return name_of(cursor) == name_of(cursor.semantic_parent)
    return bool(cursor.kind == CursorKind.CONSTRUCTOR)


class Tree:
    def __init__(self, root: Path, excluded: list[str]) -> None:
        self.root = root
        self.excluded = excluded
        self.files: dict[str, Tokens] = {}
        self.declarations: dict[tuple[Place, str], Declaration] = {}
        self.forward_classes: dict[tuple[Place, str], str] = {}
        self.sites: set[Site] = set()
        self.explained: set[Place] = set()  # tokens that clang has bound, as a call or as anything else
        self.expansions: set[Place] = set()
        self.skipped: dict[str, set[int]] = defaultdict(set)  # the tokens that some unit's `#if` disables
        self.visited: set[tuple[Place, CursorKind, str, bool]] = set()
        self.directory = root
        self.paths: dict[int, str | None] = {}  # by the current unit's file handles

    def path_of(self, file: Path) -> str | None:
        file = file.resolve()
        if not file.is_relative_to(self.root):
            return None
        path = file.relative_to(self.root).as_posix()
        return None if any(fnmatch(path, glob) for glob in self.excluded) else path

    def add(self, unit: Unit) -> None:
        parsed = cindex.Index.create().parse(
            str(unit.file),
            [*unit.flags, "-w", f"-working-directory={unit.directory}"],
            options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
        )
        errors = [each for each in parsed.diagnostics if each.severity >= cindex.Diagnostic.Error]
        if errors:
            print(f"left out {unit.file}: {errors[0]}", file=sys.stderr)
            return
        self.directory, self.paths = unit.directory, {}
        for cursor in parsed.cursor.get_children():
            location = cursor.location
            if not location.is_in_system_header and (place := self.place(location)):
                key = (place, cursor.kind, cursor.spelling, cursor.is_definition())
                if key not in self.visited:
                    self.walk(cursor)
                    self.visited.add(key)
        skipped = native("clang_getAllSkippedRanges", ctypes.POINTER(RangeList), TranslationUnit)(parsed)
        for extent in skipped.contents.ranges[: skipped.contents.count]:
            if start := self.place(extent.start):
                tokens = self.files[start.path].all
                index, end = start.token, extent.end.offset
                while index < len(tokens) and tokens[index].offset < end:
                    self.skipped[start.path].add(index)
                    index += 1
        native("clang_disposeSourceRangeList", None, ctypes.POINTER(RangeList))(skipped)

    def place(self, location: SourceLocation) -> Place | None:
        """The token of the corpus at `location`: where a macro's argument is written, or where its body is expanded."""
        handle, offset = ctypes.c_void_p(), ctypes.c_uint()
        locate = native("clang_getFileLocation", None, SourceLocation, *[ctypes.c_void_p] * 4)
        locate(location, ctypes.byref(handle), None, None, ctypes.byref(offset))
        if not handle.value:
            return None
        if handle.value not in self.paths:
            self.paths[handle.value] = self.path_of(self.directory / string("clang_getFileName", handle.value))
        path = self.paths[handle.value]
        if path is None:
            return None
        if path not in self.files:
            self.files[path] = Tokens((self.root / path).read_bytes())
        index = self.files[path].index_at.get(offset.value)
        return None if index is None else Place(path, index)

    def target(self, cursor: Cursor) -> Target:
        entity = cursor.get_usr()
        if cursor.linkage != cindex.LinkageKind.EXTERNAL:  # its USR holds a file's name, but not the folder
            entity += str(self.place(cursor.canonical.location))
        return Target(self.place(cursor.location), name_of(cursor), entity)

    def walk(self, top: Cursor) -> None:
        pending = [top]
        while pending:
            cursor = pending.pop()
            children = list(cursor.get_children())
            if place := self.place(cursor.location):
                self.visit(cursor, place, children)
            pending += reversed(children)

    def visit(self, cursor: Cursor, place: Place, children: list[Cursor]) -> None:
        kind, tokens = cursor.kind, self.files[place.path]
        if kind.is_declaration() or kind in TYPE_NAMES or kind in (CursorKind.MEMBER_REF, CursorKind.MACRO_DEFINITION):
            self.explained.add(place)
        if kind in FUNCTIONS or kind in CLASSES:
            self.declare(cursor, place, children)
        elif kind == CursorKind.MACRO_DEFINITION:
            self.declare_macro(cursor, place)
        elif kind == CursorKind.MACRO_INSTANTIATION:
            self.expand(cursor, place)
        elif kind in (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR):
            self.refer(cursor, place, children)
        elif kind in (CursorKind.VAR_DECL, CursorKind.FIELD_DECL):
            after = tokens.text(place.token + 1)
            if after in ("(", "{") and tokens.text(place.token) == cursor.spelling:
                self.construct(cursor.type, place)
            elif any(child.kind == CursorKind.CALL_EXPR for child in children) and after != "=":
                self.construct(cursor.type, place, "mention")
        elif kind == CursorKind.CXX_NEW_EXPR:
            index = place.token + (2 if tokens.text(place.token) == "::" else 1)
            if tokens.text(index - 1) != "new":
                self.construct(cursor.type.get_pointee(), place, "mention")
                return
            if tokens.text(index) == "(":
                index = tokens.closer(index) + 1
            name = tokens.last_name(index)
            form = "mention" if tokens.text(tokens.after_name(name)) == "[" else "free"
            self.construct(cursor.type.get_pointee(), Place(place.path, name), form)
        elif kind == CursorKind.CXX_FUNCTIONAL_CAST_EXPR:
            self.construct_named(cursor, place)
        elif kind == CursorKind.CALL_EXPR:
            self.call(cursor, place, children)

    def declare(self, cursor: Cursor, place: Place, children: list[Cursor]) -> None:
        target = self.target(cursor)
        is_class = cursor.kind in CLASSES
        if is_class and not cursor.is_definition():
            self.forward_classes[place, target.name] = target.entity
            return
        if is_class and (cursor.is_anonymous() or not target.name.isidentifier()):
            return
        bodies = [child for child in children if child.kind in (CursorKind.COMPOUND_STMT, CursorKind.CXX_TRY_STMT)]
        body = self.place(bodies[0].location) if bodies else None
        kind = "class" if is_class else "method" if cursor.semantic_parent.kind in CLASSES else "function"
        row = self.row(kind, target.name, place, cursor.extent.start.line, cursor.extent.end.line)
        row["caller"] = body is not None and self.files[body.path].text(body.token) in ("{", "try")
        declaration = Declaration(row, target.entity, bool(bodies) or cursor.is_definition())
        if cursor.kind == CursorKind.DESTRUCTOR:  # its place is the `~`
            self.explained.add(Place(place.path, place.token + 1))
        if is_constructor(cursor):
            declaration.constructs = self.target(cursor.semantic_parent)
            self.initialise(children)
        if declaration.is_definition or (place, target.name) not in self.declarations:
            self.declarations[place, target.name] = declaration

    def declare_macro(self, cursor: Cursor, place: Place) -> None:
        if native("clang_Cursor_isMacroFunctionLike", ctypes.c_uint, Cursor)(cursor):
            row = self.row("macro", cursor.spelling, place, cursor.extent.start.line, cursor.extent.end.line)
            self.declarations[place, cursor.spelling] = Declaration(row, f"macro {row['id']}", is_definition=True)

    def row(self, kind: str, name: str, place: Place, start_line: int, end_line: int) -> Row:
        line = self.files[place.path].all[place.token].line
        return {
            "type": "def", "id": f"{place.path}:{line}:{name}", "kind": kind, "name": name, "path": place.path,
            "line": line, "start_line": min(start_line, line), "end_line": max(end_line, line),
            "caller": False, "active": True,
        }  # fmt: skip

    def add_site(self, place: Place, name: str, form: str, target: Target | str) -> None:
        self.sites.add(Site(place, name, form, target))
        if form != "mention":
            self.explained.add(place)

    def expand(self, cursor: Cursor, place: Place) -> None:
        self.expansions.add(place)
        tokens, macro = self.files[place.path], cursor.referenced
        if tokens.text(place.token + 1) != "(" or tokens.all[place.token].directive >= 0:
            return
        if macro is not None and (defined := self.place(macro.location)):
            self.add_site(place, cursor.spelling, "mention", Target(defined, cursor.spelling, ""))
            if (defined, cursor.spelling) in self.declarations:
                self.explained.add(place)
        elif macro is None or macro.location.is_in_system_header:
            self.add_site(place, cursor.spelling, "free", "external")

    def refer(self, cursor: Cursor, place: Place, children: list[Cursor]) -> None:
        tokens, referenced = self.files[place.path], cursor.referenced
        form = "method" if cursor.kind == CursorKind.MEMBER_REF_EXPR else "free"
        if referenced is None or referenced.kind == CursorKind.OVERLOADED_DECL_REF:
            if tokens.is_name(place.token) and tokens.is_called(place.token) and place not in self.expansions:
                self.add_site(place, tokens.text(place.token), form, "unknown")
            return
        name = name_of(referenced)
        is_written = tokens.text(place.token) == name and place not in self.expansions
        if referenced.kind in VARIABLES:
            if is_written and tokens.text(place.token + 1) == "(":
                self.add_site(place, name, form, "variable")
        elif referenced.kind == CursorKind.CONVERSION_FUNCTION and tokens.text(place.token) != "operator":
            return
        elif referenced.kind in FUNCTIONS:
            is_call = is_written and tokens.is_called(place.token) and not OPERATOR.match(name)
            # A unit's own definition settles which one is meant where several programs define a name.
            target = self.target(referenced.get_definition() or referenced)
            self.add_site(place, name, form if is_call else "mention", target)
            if name in FACTORIES and (made := [child for child in children if child.kind == CursorKind.TYPE_REF]):
                self.construct(made[0].type, place, "mention")

    def call(self, cursor: Cursor, place: Place, children: list[Cursor]) -> None:
        """The calls that no function's name stands for: of a constructor, or of a computed pointer."""
        callee = cursor.referenced
        if children and children[0].kind in (*TYPE_NAMES, CursorKind.NAMESPACE_REF):
            self.construct_named(cursor, place)
        elif callee is not None and callee.kind == CursorKind.CONSTRUCTOR:
            if self.files[place.path].text(place.token) == "{":
                self.construct(cursor.type, place, "mention")
        elif children and (callee is None or callee.kind in VARIABLES):
            pointee = children[0].type.get_canonical().get_pointee()
            if pointee.kind == cindex.TypeKind.FUNCTIONPROTO and place not in self.expansions:
                self.pointer_call(children[0], place)

    def pointer_call(self, callee: Cursor, place: Place) -> None:
        while callee.kind == CursorKind.UNEXPOSED_EXPR and (inner := next(callee.get_children(), None)):
            callee = inner
        if callee.kind in (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR):
            return
        names = [each.referenced for each in callee.walk_preorder() if each.kind.is_expression() and each.referenced]
        if not names or names[0].kind not in FUNCTIONS:
            self.sites.add(Site(place, name_of(names[0]) if names else "", "free", "variable"))

    def initialise(self, children: list[Cursor]) -> None:
        """A constructor's member and base initialisers. libclang lists only those that are written."""
        for before, child in pairwise(children):
            if before.kind == CursorKind.MEMBER_REF:
                if place := self.place(before.location):
                    form = "mention" if place in self.expansions else "free"
                    self.construct(before.referenced.type, place, form)
            elif before.kind in TYPE_NAMES and child.kind.is_expression() and (place := self.place(child.location)):
                self.construct_named(child, place)

    def construct_named(self, cursor: Cursor, place: Place) -> None:
        """`T(...)` or `T{...}`."""
        tokens = self.files[place.path]
        if place in self.expansions:
            self.construct(cursor.type, place, "mention")
            return
        name = tokens.last_name(place.token)
        is_written = tokens.text(tokens.after_name(name)) in ("(", "{")
        self.construct(cursor.type, Place(place.path, name), "free" if is_written else "mention")

    def construct(self, made: cindex.Type, place: Place, form: str = "free") -> None:
        declaration = made.get_canonical().get_declaration()
        if declaration.kind in CLASSES:
            self.add_site(place, name_of(declaration), form, self.target(declaration))

    def add_unbound(self) -> None:
        """Read from the tokens what clang has not bound: disabled code, macros' bodies and dependent calls."""
        for path, tokens in self.files.items():
            body_end = -1
            for index, token in enumerate(tokens.all):
                place = Place(path, index)
                if not tokens.is_name(index) or place in self.explained:
                    continue
                outline = tokens.outline(index) if index in self.skipped[path] else None
                if outline and (index > body_end or outline.kind == "macro"):
                    row = self.row(outline.kind, token.text, place, token.line, tokens.all[outline.last].line)
                    row |= {"caller": outline.has_body, "active": False}
                    self.declarations[place, token.text] = Declaration(row, f"disabled {row['id']}", is_definition=True)
                    body_end = outline.last if outline.has_body else body_end
                    if outline.has_body or outline.kind != "function":  # else it may be a call, as in `a * f(x);`
                        continue
                if tokens.text(index + 1) == "(" and (token.directive < 0 or tokens.in_macro_body(index)):
                    form = "method" if tokens.text(index - 1) in (".", "->") else "free"
                    self.add_site(place, token.text, form, "unknown")


class Entities:
    """The declarations of a whole tree, grouped by what they declare."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.parts: dict[str, list[Declaration]] = defaultdict(list)
        for _, declaration in sorted(tree.declarations.items()):
            self.parts[declaration.entity].append(declaration)

    def ids(self, target: Target) -> list[str]:
        """The definition, then the declarations."""
        # An instance of a template has a USR of its own, but the place of the template.
        key = (target.place or Place("", 0), target.name)
        own = self.tree.declarations.get(key)
        parts = self.parts[own.entity if own else self.tree.forward_classes.get(key, target.entity)]
        definitions = [own] if own and own.is_definition else [part for part in parts if part.is_definition]
        if not definitions and not target.place:  # a library's function that another unit happens to declare
            return []
        declarations = [part for part in parts if not part.is_definition]
        return list(dict.fromkeys(part.row["id"] for part in definitions + declarations))

    def definitions(self) -> Iterator[Row]:
        rows: dict[str, Row] = {}
        for _, declaration in sorted(self.tree.declarations.items()):
            row = declaration.row
            if declaration.constructs and (classes := self.ids(declaration.constructs)):
                row["constructs"] = classes[0]
            if row["id"] not in rows or (row["caller"] and rows[row["id"]]["kind"] != "class"):
                rows[row["id"]] = row
        yield from rows.values()

    def sites(self) -> Iterator[Row]:
        rows: dict[tuple[str, int, str], Row] = {}
        for place, name, form, target in self.tree.sites:
            line = self.tree.files[place.path].all[place.token].line
            row: Row = {"type": "site", "path": place.path, "line": line, "name": name, "form": form}
            if isinstance(target, str):
                row["verdict"] = target
            elif targets := self.ids(target):
                row |= {"verdict": "internal", "targets": targets}
            elif form == "mention":
                continue
            else:
                row["verdict"] = "unknown" if target.place else "external"
            rows[place.path, place.token, json.dumps(row)] = row
        yield from (row for _, row in sorted(rows.items()))


def units(root: Path) -> list[Unit]:
    database = root / "compile_commands.json"
    if not database.exists():
        return [Unit(file, root, []) for file in sorted(root.rglob("*")) if file.suffix in SOURCES]
    found: dict[Path, Unit] = {}
    for entry in json.loads(database.read_bytes()):
        directory = Path(entry["directory"])
        file = directory / entry["file"]
        _, *arguments = entry.get("arguments") or shlex.split(entry["command"])
        flags = [
            flag
            for before, flag in pairwise(["", *arguments])
            if before != "-o" and flag not in ("-c", "-o") and directory / flag != file
        ]
        if file.suffix in SOURCES:
            found.setdefault(file, Unit(file, directory, flags))
    return sorted(found.values())


def rows(root: Path, extras: list[str]) -> Iterator[Row]:
    settings: dict[str, list[str]] = {"option": [], "exclude": []}
    for extra in extras:
        key, _, value = extra.partition("=")
        if key not in settings:
            raise SystemExit(f"{extra} is neither option=FLAG nor exclude=GLOB")
        settings[key].append(value)
    yield {"type": "oracle", "name": string("clang_getClangVersion")}
    tree = Tree(root, settings["exclude"])
    for unit in units(root):
        if tree.path_of(unit.file):
            tree.add(unit._replace(flags=unit.flags + settings["option"]))
    tree.add_unbound()
    yield from ({"type": "file", "path": path} for path in sorted(tree.files))
    entities = Entities(tree)
    yield from entities.definitions()
    yield from entities.sites()


if __name__ == "__main__":
    for gold_row in rows(Path(sys.argv[1]).resolve(), sys.argv[2:]):
        print(json.dumps(gold_row))
