#!/usr/bin/env python3
"""Print gold rows for the Kotlin and Java sources in DIR, from their bytecode: `kotlin_oracle.py DIR [EXTRA...]`.

An EXTRA is one of:

    NAME.jar       a library: a path, or a file of $KOTLIN_HOME/lib or /usr/share/java
    exclude=GLOB   sources to leave out
    option=FLAG    an argument for the Kotlin compiler
    FOLDER         a module within DIR, which sees those before it, internal members included (default: all of DIR)

The sources are compiled from a copy in which an annotation numbers each definition. The annotation leads from a JVM
method back to its source, however the compiler renamed it. The parser says where calls are written, and each is
paired with the instructions that have its line and its name.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

Row = dict[str, Any]
Place = tuple[str, int]
# The numbers of the definitions of which any one is right: empty outside the corpus, None if it is not known.
Target = tuple[int, ...] | None

HERE = Path(__file__).resolve().parent
EXTERNAL: Target = ()
FUNCTIONS = {"function", "method", "declaration", "constructor"}
ANNOTATION = """package lodemap;
import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface Def { int value(); }
"""
JVM_OPTIONS = ["-Xmx4g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]  # for short runs
KOTLINC_OPTIONS = [
    "-nowarn",
    "-no-stdlib",
    "-jvm-target=17",  # String templates then call no `append`.
    "-jvm-default=no-compatibility",  # An interface's methods stay in it, with no `DefaultImpls`.
    "-Xno-inline",  # Only functions with reified type parameters are still inlined.
    "-Xno-optimize",  # Unreachable calls stay.
]
# Methods of the JVM that Kotlin knows under other names.
KOTLIN_NAMES = {
    ("java/lang/String", "valueOf"): "toString",
    ("java/lang/String", "charAt"): "get",
    ("java/lang/CharSequence", "charAt"): "get",
    ("java/util/List", "remove"): "removeAt",
    ("kotlin/jvm/internal/Intrinsics", "compare"): "compareTo",
}


def kotlin_lib() -> Path:
    if "KOTLIN_HOME" not in os.environ:
        raise SystemExit("set KOTLIN_HOME to the folder that holds lib/kotlin-compiler.jar")
    return Path(os.environ["KOTLIN_HOME"]) / "lib"


def java(*arguments: str | Path) -> list[str | Path]:
    return ["java", *JVM_OPTIONS, "-cp", kotlin_lib() / "kotlin-compiler.jar", *arguments]


def facts(*arguments: str | Path) -> list[Row]:
    output = subprocess.run(java(HERE / "KotlinFacts.java", *arguments), stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def kotlinc(*arguments: str | Path) -> list[str | Path]:
    return java("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-kotlin-home", kotlin_lib().parent, *arguments)


def compiler_versions() -> str:
    banner = subprocess.run(kotlinc("-version"), capture_output=True, text=True, stdin=subprocess.DEVNULL).stderr
    found = re.search(r"kotlinc-jvm (\S+) \(JRE ([\d.]+)", banner)
    if not found:
        raise SystemExit(f"the Kotlin compiler does not run:\n{banner}")
    return f"kotlinc {found[1]}, javac {found[2]}"


def find_jar(name: str) -> str:
    for folder in (kotlin_lib(), Path("/usr/share/java"), Path.cwd()):
        if (folder / name).is_file():
            return str(folder / name)
    raise SystemExit(f"cannot find {name}")


class Project:
    def __init__(self, root: Path, extras: list[str]) -> None:
        def values(key: str) -> list[str]:
            return [extra.removeprefix(key) for extra in extras if extra.startswith(key)]

        plain = [extra for extra in extras if not extra.startswith(("exclude=", "option="))]
        folders = [name for name in plain if not name.endswith(".jar")] or ["."]
        self.root = root
        self.jars = [find_jar(name) for name in ["kotlin-stdlib.jar", *plain] if name.endswith(".jar")]
        self.options = values("option=")
        self.modules = [self.find_sources(folder, ["*module-info.java", *values("exclude=")]) for folder in folders]
        self.paths = [path for module in self.modules for path in module]

    def find_sources(self, folder: str, excluded: list[str]) -> list[str]:
        files = [*(self.root / folder).rglob("*.kt"), *(self.root / folder).rglob("*.java")]
        if not files:
            raise SystemExit(f"no Kotlin or Java source in {self.root / folder}")
        paths = sorted(file.relative_to(self.root).as_posix() for file in files)
        return [path for path in paths if not any(fnmatch(path, glob) for glob in excluded)]

    def compile(self, copy: Path, classes: Path) -> None:
        """Compile the annotated sources in `copy`. kotlinc reads the Java files but leaves them to javac."""

        def run(*command: str | Path) -> None:
            if subprocess.run(command, cwd=copy, stdout=sys.stderr).returncode:
                raise SystemExit("the sources do not compile: add a library, or exclude the files that need it")

        (copy / "Def.java").write_text(ANNOTATION)
        run("javac", "-d", classes, "Def.java")
        places = ["-d", str(classes), "-cp", os.pathsep.join([str(classes), *self.jars])]
        for number, paths in enumerate(self.modules):
            if any(path.endswith(".kt") for path in paths):
                module = ["-module-name", f"m{number}", f"-Xfriend-paths={classes}", *multiplatform_options(paths)]
                run(*kotlinc(*places, *KOTLINC_OPTIONS, *module, *self.options, *paths))
            if java_paths := [path for path in paths if path.endswith(".java")]:
                run("javac", *places, "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", *java_paths)


def multiplatform_options(paths: list[str]) -> list[str]:
    shared = [path for path in paths if {"commonMain", "commonTest"} & set(path.split("/"))]
    return ["-Xmulti-platform", f"-Xcommon-sources={','.join(shared)}"] if shared else []


def spans(definition: Row, place: Place) -> bool:
    return bool(definition["path"] == place[0] and definition["start_line"] <= place[1] <= definition["end_line"])


class Sources:
    """What the parser found."""

    def __init__(self, rows: list[Row]) -> None:
        self.files = {row["path"]: row for row in rows if row["type"] == "file"}
        self.defs = {row["number"]: row for row in rows if row["type"] == "def"}
        self.sites = [row for row in rows if row["type"] == "site"]
        self.variables = {name for file in self.files.values() for name in file["variables"]}
        self.callables = {d["name"] for d in self.defs.values() if d["kind"] != "property"}
        # A type alias holds beyond its file, and a name that is no alias here finds no instruction.
        self.aliases: dict[str, set[str]] = defaultdict(set)
        for file in self.files.values():
            for alias, name in file["aliases"].items():
                self.aliases[alias].add(name)
        self.defs_in: dict[str, list[Row]] = defaultdict(list)
        for definition in self.defs.values():
            self.defs_in[definition["path"]].append(definition)

    def around(self, place: Place, name: str) -> list[Row]:
        """The definitions of `name` that span a line, from the outermost in."""
        return [d for d in self.defs_in[place[0]] if d["name"] == name and spans(d, place)]

    def id(self, number: int) -> str:
        return "{path}:{line}:{name}".format_map(self.defs[number])

    def def_row(self, definition: Row) -> Row:
        row = {"type": "def", "id": self.id(definition["number"])}
        fields = {key: definition[key] for key in ("kind", "name", "path", "line", "start_line", "end_line")}
        flags = {"caller": definition["kind"] in FUNCTIONS, "active": True}
        if definition["kind"] != "constructor":
            return row | fields | flags
        owners = self.around((definition["path"], definition["line"]), definition["name"])
        owner = [d for d in owners if d["kind"] == "class"][-1]
        return row | fields | flags | {"kind": "method", "constructs": self.id(owner["number"])}


def source_name(jvm_name: str) -> str:
    """Undo `access$f`, `f$default`, the `f$module` of internal members and the `f-hash` of value classes."""
    return re.split(r"[$-]", jvm_name.removeprefix("access$"))[0]


def simple_name(class_name: str) -> str:
    return re.split(r"[/$]", class_name)[-1].lstrip("0123456789")


def constructs(call: Row) -> bool:
    return bool(call["name"] == "<init>" or call["name"].startswith("constructor-impl"))


class Hierarchy:
    """The compiled classes and their supertypes, for finding the definition that an instruction names."""

    def __init__(self, rows: list[Row], sources: Sources) -> None:
        self.classes = {row["name"]: row for row in rows}
        self.own = [row for row in rows if not row["library"]]
        self.sources = sources
        self.methods = {(row["name"], m["name"], m["descriptor"]): m for row in rows for m in row["methods"]}

    def parents(self, name: str) -> list[str]:
        row = self.classes.get(name)
        return [parent for parent in [row["superclass"], *row["interfaces"]] if parent] if row else []

    def ancestors(self, name: str) -> set[str]:
        return {each for parent in self.parents(name) for each in self.lineage(parent)}

    def lineage(self, name: str) -> set[str]:
        return {name, *self.ancestors(name)}

    def narrowest(self, names: set[str]) -> list[str]:
        return sorted(names - {ancestor for name in names for ancestor in self.ancestors(name)})

    def is_interface(self, name: str) -> bool:
        return bool(self.classes.get(name, {}).get("interface"))

    def class_target(self, name: str) -> Target:
        number = self.classes.get(name, {}).get("def")
        return EXTERNAL if number is None else (number,)

    def declarers(self, owners: set[str], name: str, descriptor: str) -> list[str]:
        """Those of `owners` whose method is not overridden in another. As in the JVM, a class beats an interface."""
        nearest = self.narrowest({owner for owner in owners if (owner, name, descriptor) in self.methods})
        return [owner for owner in nearest if not self.is_interface(owner)] or nearest

    def resolve(self, call: Row) -> Target:
        if constructs(call):
            return self.class_target(call["owner"])
        return self.resolve_among(self.lineage(call["owner"]), call)

    def resolve_among(self, owners: set[str], call: Row) -> Target:
        targets = [self.definition(owner, call) for owner in self.declarers(owners, call["name"], call["descriptor"])]
        if None in targets or (EXTERNAL in targets and any(targets)):
            return None
        return tuple(sorted({number for target in targets for number in target or ()}))

    def definition(self, owner: str, call: Row) -> Target:
        method = self.methods[owner, call["name"], call["descriptor"]]
        if self.classes[owner]["library"]:
            return EXTERNAL
        if method["def"] is not None:
            return (method["def"],)
        if forwarded := self.forwarded_call(method):
            receiver = self.receiver(call, forwarded)
            return self.resolve(forwarded | {"owner": receiver}) if receiver else None
        if method["name"].endswith("$default"):
            return self.inlined_default(owner, method)
        # The compiler wrote the method: for `by`, or as a member of a data class or an enum.
        return self.resolve_among(self.ancestors(owner), call)

    def receiver(self, call: Row, forwarded: Row) -> str | None:
        """A bridge and an `f$default` are inherited, and pass the call on to any override that the receiver has."""
        if call["name"] == forwarded["name"]:
            return str(call["owner"] if forwarded["owner"] in self.ancestors(call["owner"]) else forwarded["owner"])
        if not call["name"].endswith("$default") or not self.is_overridden(forwarded):
            return str(forwarded["owner"])
        types = {each for each in call.get("receiver_types", []) if forwarded["owner"] in self.lineage(each)}
        narrowest = self.narrowest(types)
        return narrowest[0] if len(narrowest) == 1 else None

    def forwarded_call(self, method: Row) -> Row | None:
        """The call for which a bridge, an `access$f` or an `f$default` exists."""
        if not method["synthetic"] or method["def"] is not None or "$lambda" in method["name"]:
            return None
        calls = [call for call in method["calls"] if call["kind"] in ("invoke", "delegate")]
        named = [call for call in calls if source_name(call["name"]) == source_name(method["name"])]
        return named[-1] if named and (named[-1]["name"], named[-1]["descriptor"]) != signature(method) else None

    def inlined_default(self, owner: str, method: Row) -> Target:
        """The `f$default` of an inline function holds a copy of the body instead of a call."""
        name = method["name"].removesuffix("$default")
        found = {m["def"] for m in self.classes[owner]["methods"] if m["name"] == name and m["def"] is not None}
        return tuple(found) if len(found) == 1 else None

    def is_overridden(self, call: Row) -> bool:
        return any(
            (row["name"], *signature(call)) in self.methods and call["owner"] in self.ancestors(row["name"])
            for row in self.own
        )

    def file_of(self, class_name: str, file_name: str) -> str | None:
        """A class names its source file without the folder."""
        package = class_name.rpartition("/")[0].replace("/", ".")
        files = self.sources.files.values()
        paths = {f["path"] for f in files if f["package"] == package and PurePosixPath(f["path"]).name == file_name}
        outermost = self.classes.get(class_name.partition("$")[0])
        if not outermost or outermost["library"]:
            return None
        if len(paths) > 1:
            marked = [each["def"] for each in [outermost, *outermost["methods"]] if each["def"] is not None]
            paths &= {self.sources.defs[number]["path"] for number in marked}
        return paths.pop() if len(paths) == 1 else None


def signature(method: Row) -> tuple[str, str]:
    return method["name"], method["descriptor"]


class Lines:
    """Where the lines of one class were written.

    Inlined code gets line numbers beyond the end of the file, which the source map (JSR 45) leads back to the inline
    function. So the calls of an inlined body are credited to that function, never to its caller.
    """

    def __init__(self, row: Row, hierarchy: Hierarchy) -> None:
        self.path = hierarchy.file_of(row["name"], row["source"])
        self.mapped: dict[int, Place | None] = {}
        stratum = (row["smap"] or "").partition("*S KotlinDebug")[0]
        files = {
            number: hierarchy.file_of(class_name, name)
            for number, name, class_name in re.findall(r"^\+ (\d+) (.+)\n(.+)$", stratum, re.MULTILINE)
        }
        for start, file, count, output in re.findall(r"^(\d+)#(\d+)(?:,(\d+))?:(\d+)$", stratum, re.MULTILINE):
            for offset in range(int(count or 1)):
                path = files[file]
                self.mapped[int(output) + offset] = (path, int(start) + offset) if path else None

    def place(self, line: int) -> Place | None:
        """None for a library's code, and for code without a line."""
        return self.mapped.get(line, (self.path, line) if self.path and line else None)


@dataclass(eq=False)
class Instruction:
    place: Place
    name: str
    target: Target
    spellings: set[str] = field(default_factory=set)  # the names that a call of it may be written with
    fallback: str | None = None  # one more, if nothing else on the line has that name
    mention: bool = False
    paired: bool = False

    @property
    def invokes_value(self) -> bool:
        return "invoke" in self.spellings


class Bytecode:
    """Turns the calls in the class files into instructions that are placed and named as in the source."""

    def __init__(self, hierarchy: Hierarchy, sources: Sources) -> None:
        self.hierarchy = hierarchy
        self.sources = sources
        self.method_counts = Counter(method["def"] for row in hierarchy.own for method in row["methods"])

    def instructions(self) -> Iterator[Instruction]:
        for row in self.hierarchy.own:
            lines = Lines(row, self.hierarchy)
            is_reference = bool(re.fullmatch(r"kotlin/jvm/internal/\w*Reference\w*", row["superclass"]))
            for method in row["methods"]:
                for instruction in self.in_method(method, lines):
                    # The class of `::f` calls `f` on a line where no call is written.
                    yield replace(instruction, spellings=set(), fallback=None) if is_reference else instruction

    def in_method(self, method: Row, lines: Lines) -> Iterator[Instruction]:
        forwarded = self.hierarchy.forwarded_call(method)
        for call in method["calls"]:
            if call["kind"] == "inline":
                yield from self.inlined(call, lines)
            elif call is forwarded or not (place := lines.place(call["line"])):
                continue
            elif call["kind"] == "lambda":
                yield self.implementation(call["owner"], place)
            elif call["kind"] == "new" and self.is_anonymous(call["owner"]):
                yield from (self.implementation(parent, place) for parent in self.hierarchy.parents(call["owner"]))
            else:
                yield self.invocation(call, place, method)

    def is_anonymous(self, name: str) -> bool:
        row = self.hierarchy.classes.get(name)
        return bool(row and not row["library"] and row["def"] is None)

    def implementation(self, supertype: str, place: Place) -> Instruction:
        """`Runnable { }` and `new Runnable() { }` mention the type."""
        name = simple_name(supertype)
        return Instruction(place, name, self.hierarchy.class_target(supertype), fallback=name, mention=True)

    def inlined(self, call: Row, lines: Lines) -> Iterator[Instruction]:
        name = source_name(call["name"])
        body = lines.place(call["body_line"])
        callees = [d for d in self.sources.around(body, name) if d["kind"] in FUNCTIONS] if body else []
        # The callee's default arguments come between the call and the body.
        earlier = (lines.place(line) for line in call["earlier_lines"])
        place = next((each for each in earlier if not each or not any(spans(d, each) for d in callees)), None)
        if place and not body:
            yield Instruction(place, name, EXTERNAL, {name})
        elif place and len(callees) == 1:
            yield Instruction(place, name, (callees[0]["number"],), {name})

    def invocation(self, call: Row, place: Place, caller: Row) -> Instruction:
        target = self.hierarchy.resolve(call)
        definition = self.sources.defs[target[0]] if target else None
        jvm_name = simple_name(call["owner"]) if constructs(call) else source_name(call["name"])
        name = definition["name"] if definition else jvm_name
        # `@JvmStatic` and `@JvmOverloads` give one function several methods, which call each other.
        is_relay = target == (caller["def"],) and self.method_counts[caller["def"]] > 1
        if call["kind"] == "reference" or is_relay:
            return Instruction(place, name, target)
        is_accessor = bool(definition and definition["kind"] == "property")
        if place[0].endswith(".java"):
            spellings = {jvm_name if constructs(call) else call["name"]}
        else:
            spellings = set() if is_accessor else {name}
        if call["kind"] == "delegate":
            spellings |= {"this", "super"}
        fallback = KOTLIN_NAMES.get((call["owner"], call["name"]))
        return Instruction(place, name, target, spellings, fallback, mention=is_accessor)


class Pairing:
    """Gives each written call its instruction."""

    def __init__(self, sources: Sources, instructions: Iterable[Instruction]) -> None:
        self.sources = sources
        self.at: dict[Place, list[Instruction]] = defaultdict(list)
        for instruction in instructions:
            self.at[instruction.place].append(instruction)

    def rows(self) -> list[Row]:
        # A row has no column, so the calls of one name on one line need not be told apart.
        groups: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
        for site in self.sources.sites:
            groups[site["path"], site["line"], site["name"]].append(site)
        rows = [row for sites in groups.values() for row in self.pair(sites)]
        return sorted([*rows, *self.mentions()], key=lambda row: (row["path"], row["line"]))

    def pair(self, sites: list[Row]) -> Iterator[Row]:
        found = self.candidates(sites[0])
        if len({each.target for each in found}) > len(sites):
            # An operator or a property on the line calls another function of this name.
            yield from (self.site_row(site, "unknown") for site in sites)
            return
        # The compiler copies `finally` blocks and inlined bodies, so each target is served before any repeats.
        distinct = list({each.target: each for each in found}.values())
        ordered = distinct + [each for each in found if each not in distinct]
        for instruction in found:
            instruction.paired = True
        for site, instruction in zip(sites, ordered, strict=False):
            yield self.paired_row(site, instruction)
        for site in sites[len(ordered) :]:
            yield self.site_row(site, self.verdict_without_instruction(site))

    def candidates(self, site: Row) -> list[Instruction]:
        names = {site["name"], *self.sources.aliases.get(site["name"], ())}
        here = self.at.get((site["path"], site["line"]), [])
        nearby = [each for each in self.nearby(site) if names & {*each.spellings, each.fallback}]
        return (
            [each for each in here if site["name"] in each.spellings]
            or [each for each in here if names & each.spellings]
            or [each for each in here if each.fallback in names]
            or (nearby if len({each.target for each in nearby}) == 1 else [])
        )

    def nearby(self, site: Row) -> list[Instruction]:
        lines = range(site["first_line"], site["last_line"] + 1)
        return [each for line in lines for each in self.at.get((site["path"], line), [])]

    def verdict_without_instruction(self, site: Row) -> str:
        name = site["name"]
        if not name or (name in self.sources.variables and any(each.invokes_value for each in self.nearby(site))):
            return "variable"
        # An intrinsic such as `arrayOf`, or a library's function under a `@JvmName`, unless the corpus has the name.
        declared = name in self.sources.callables or name in self.sources.variables or name in self.sources.aliases
        return "unknown" if declared or name in ("this", "super", "invoke") else "external"

    def paired_row(self, site: Row, instruction: Instruction) -> Row:
        if site["name"] in ("this", "super"):
            site = site | {"name": instruction.name}
        if instruction.mention:
            site = site | {"form": "mention"}
        if instruction.target:
            return self.internal_row(site, instruction.target)
        if instruction.target is None:
            return self.site_row(site, "unknown")
        return self.site_row(site, "variable" if instruction.invokes_value else "external")

    def mentions(self) -> Iterator[Row]:
        """What the bytecode uses although no call spells it: properties, operators, references, delegation."""
        for (path, line), instructions in self.at.items():
            called = {each.target for each in instructions if each.paired}
            for target, name in {each.target: each.name for each in instructions}.items():
                if target and target not in called:
                    yield self.internal_row({"path": path, "line": line, "name": name, "form": "mention"}, target)

    def internal_row(self, site: Row, target: tuple[int, ...]) -> Row:
        form = "mention" if site["form"] == "mention" else self.sources.defs[target[0]]["form"]
        return self.site_row(site, "internal") | {"form": form, "targets": [self.sources.id(each) for each in target]}

    @staticmethod
    def site_row(site: Row, verdict: str) -> Row:
        return {"type": "site", **{key: site[key] for key in ("path", "line", "name", "form")}, "verdict": verdict}


def gold_rows(parsed: list[Row], compiled: list[Row]) -> Iterator[Row]:
    sources = Sources(parsed)
    yield from ({"type": "file", "path": path} for path in sources.files)
    yield from map(sources.def_row, sources.defs.values())
    yield from Pairing(sources, Bytecode(Hierarchy(compiled, sources), sources).instructions()).rows()


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        raise SystemExit(__doc__)
    project = Project(Path(sys.argv[1]).resolve(), sys.argv[2:])
    print(json.dumps({"type": "oracle", "name": compiler_versions()}))
    with tempfile.TemporaryDirectory() as scratch:
        copy, classes = Path(scratch) / "sources", Path(scratch) / "classes"
        parsed = facts("sources", project.root, copy, *project.paths)
        project.compile(copy, classes)
        compiled = facts("classes", classes, *project.jars)
    for row in gold_rows(parsed, compiled):
        print(json.dumps(row))


if __name__ == "__main__":
    main()
