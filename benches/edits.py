#!/usr/bin/env python3
"""Edit real projects, and let their compiler judge: does `impact --check` stop the edits that fail, and no others?

`make` is the slow half. It writes a project's edits to GOLD/NAME.jsonl, each as a patch with the judge's verdict.
`score` replays all the files in GOLD against $LODEMAP, and needs no judge. It reads the repositories where `make` did.

The judges are pyright's language server, `tsc --noEmit`, `cargo check --all-targets`, `go vet` and `javac`, from the
PATH, with the project's dependencies already downloaded. An edit fails if the judge reports an error that it did not
report before.

There are two sorts of edit. A `half-commit` is a seeded half of the source files that a real commit changed, applied
to its parent; the latest commits that change 2 to 12 such files are taken. The other kinds are mutations. Their places
are drawn with a seed from the definitions that `lodemap export` lists, and from the imports and calls that regular
expressions find. No edge of the graph is read: a definition is a candidate if its name is written somewhere else, and
a call if the project defines something of that name. Of each kind, edits are made until N fail or N + 1 are judged.
Those that the judge accepts are kept, and those with a syntax error are dropped.

  stopped  share of the failing edits for which the check has a certain item
  alarms   accepted edits for which it has one

Only items in the files that the judge reads are counted.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from statistics import median

from driver import Json
from history import SUFFIXES, Clone, describe
from judges import Judge, Pyright, Report
from mutations import MUTATIONS, Edit
from sources import Project

HALF_COMMIT = "half-commit"
FILES_IN_A_COMMIT = range(2, 13)
COMMITS_SEARCHED = 400
SKIPS_IN_A_ROW = 3  # then the history is too old for the tools or the dependencies at hand
ERRORS_KEPT = 5
SYNTAX_ERROR = re.compile(
    r"error: (Expected (expression|indented|parameter)|Unexpected indent|Unindent|Non-default argument)"
    r"|error TS1(0\d\d|1[0-4]\d):"
    r"|error: (expected|unexpected|mismatched closing|illegal start|\S+ expected$)"
    r"|\.go:\d+:\d+: (syntax error|expected |missing ','|mixed named)"
)


@dataclass
class Case:
    """A line of a gold file, after the first, which says where the project is."""

    kind: str
    place: str
    base: str
    patch: str
    errors: list[str]  # the first new ones, and none if the judge accepts the edit
    seconds: float
    processor_seconds: float


@dataclass
class Outcome:
    language: str
    case: Case
    items: list[Json]
    seconds: float


class Maker:
    """Edits are drafted in a clone of their own, so that the judge sees only finished ones."""

    def __init__(self, draft: Clone, judge: Judge, last: str) -> None:
        self.draft = draft
        self.judge = judge
        self.last = last

    def mutations(self, wanted: int, kinds: str) -> Iterator[Case]:
        before = self.report(self.last)
        if before.errors and self.judge.tool.stops_early:
            raise SystemExit("\n".join(["the project fails without an edit:", *before.errors[:ERRORS_KEPT]]))
        project = Project(self.draft, self.judge.language, self.judge.within)
        for mutation, languages in MUTATIONS.items():
            kind = mutation.__name__.replace("_", "-")
            if project.language not in languages or not re.search(kinds, kind):
                continue
            project.random.seed(kind)
            failing = 0
            for edit in islice(distinct(mutation(project)), wanted + 1):
                case = self.case(kind, edit.place, self.last, self.patch(edit), before)
                if malformed := next(filter(SYNTAX_ERROR.search, case.errors), None):
                    print(f"dropped {kind} {edit.place}: {malformed}")
                    continue
                yield case
                failing += bool(case.errors)
                if failing == wanted:
                    break

    def half_commits(self) -> Iterator[Case]:
        skipped = 0
        for commit in self.draft.commits(self.last, *self.judge.within, depth=COMMITS_SEARCHED):
            paths = [path for path in commit.paths if path.endswith(SUFFIXES[self.judge.language])]
            if len(paths) not in FILES_IN_A_COMMIT:
                continue
            before = self.report(commit.parent)
            if before.errors and self.judge.tool.stops_early:
                print(f"skipped {commit.id[:10]}, whose parent fails: {before.errors[0]}")
                skipped += 1
                if skipped == SKIPS_IN_A_ROW:
                    return
                continue
            skipped = 0
            half = random.Random(commit.id).sample(paths, len(paths) // 2)
            self.draft.reset(commit.parent)
            self.draft.git("restore", "--staged", "--worktree", f"--source={commit.id}", "--", *half)
            place = f"{commit.id[:10]} {commit.subject[:60]}"
            yield self.case(HALF_COMMIT, place, commit.parent, self.draft.take_patch(), before)

    def patch(self, edit: Edit) -> str:
        for path, text in edit.texts.items():
            file = self.draft.root / path
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(text.encode(errors="surrogateescape"))
        self.draft.git("add", "--force", "--", *edit.texts)
        return self.draft.take_patch()

    def case(self, kind: str, place: str, base: str, patch: str, before: Report) -> Case:
        after = self.report(base, patch)
        errors = after.errors_since(before)[:ERRORS_KEPT]
        return Case(kind, place, base, patch, errors, round(after.seconds, 3), round(after.processor_seconds, 3))

    def report(self, base: str, patch: str = "") -> Report:
        self.judge.clone.reset(base)
        if patch:
            self.judge.clone.apply(patch)
        return self.judge.report()


def distinct(edits: Iterator[Edit]) -> Iterator[Edit]:
    places = set()
    for edit in edits:
        if edit.place not in places:
            places.add(edit.place)
            yield edit


def make(args: argparse.Namespace) -> int:
    repository = args.repository.resolve()
    args.gold.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="lodemap-edits-") as drafts,
        tempfile.TemporaryDirectory(prefix="lodemap-edits-") as judged,
    ):
        draft = Clone(repository, Path(drafts))
        clone = Clone(repository, Path(judged).resolve())
        last = draft.git("rev-parse", f"{args.at}^{{commit}}").strip()
        draft.reset(last)
        clone.reset(last)
        judge = (Pyright if args.language == "python" else Judge)(clone, args.language, args.within, args.options)
        maker = Maker(draft, judge, last)
        with closing(judge), (args.gold / f"{args.name or repository.name}.jsonl").open("w", buffering=1) as gold:
            header = {"repository": str(repository), "language": args.language, "within": args.within}
            print(json.dumps(header | {"judge": judge.tool.command, "options": args.options}), file=gold)
            mutations = maker.mutations(args.each, args.kind) if args.each else iter(())
            for cases in (mutations, islice(maker.half_commits(), args.halves)):
                for case in cases:
                    print(json.dumps(asdict(case)), file=gold)
                    print(f"{case.kind} {case.place}: {case.errors[0] if case.errors else 'accepted'}", flush=True)
    return 0


def replay(gold: Path, language: str | None, kinds: str) -> Iterator[Outcome]:
    header, *rows = map(json.loads, gold.read_text().splitlines())
    if language not in (None, header["language"]):
        return
    with tempfile.TemporaryDirectory(prefix="lodemap-edits-") as scratch:
        clone = Clone(Path(header["repository"]), Path(scratch))
        cached = None
        for case in (Case(**row) for row in rows if re.search(kinds, row["kind"])):
            clone.reset(case.base)
            if case.base != cached:
                # The judge, too, had seen the tree before the edit.
                clone.output("export", "--format", "jsonl")
                cached = case.base
            clone.apply(case.patch)
            verdict = clone.check()
            judged = set(clone.files(*header["within"]))
            items = [item for item in verdict.items if item["path"] in judged]
            yield Outcome(header["language"], case, items, verdict.seconds)


def show(project: str, outcome: Outcome, lines: int) -> None:
    case = outcome.case
    if bool(case.errors) == bool(outcome.items):
        return
    print(f"{'miss' if case.errors else 'alarm'}: {project} {case.kind} {case.place}")
    print(*(f"  {reason}" for reason in case.errors[:1] or map(describe, outcome.items)), sep="\n")
    changed = re.findall(r"(?m)^(?!--- )[-+].*", case.patch)
    for line in changed[:lines]:
        print(f"    {line[:160].encode(errors='replace').decode()}")
    if len(changed) > lines:
        print(f"    and {len(changed) - lines} more lines")


def stopped(outcomes: list[Outcome]) -> list[bool]:
    return [bool(outcome.items) for outcome in outcomes if outcome.case.errors]


def alarms(outcomes: list[Outcome]) -> list[bool]:
    return [bool(outcome.items) for outcome in outcomes if not outcome.case.errors]


def fraction(marks: list[bool]) -> str:
    return f"{sum(marks)}/{len(marks)}" if marks else "-"


def share(marks: list[bool]) -> float:
    return sum(marks) / len(marks) if marks else 1


def percent(marks: list[bool]) -> str:
    return f"{share(marks):.0%}" if marks else "-"


def grouped(outcomes: list[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return dict(sorted(groups.items()))


def print_table(outcomes: list[Outcome]) -> None:
    columns = grouped(outcomes, lambda outcome: outcome.language) | {"all": outcomes}

    def print_row(title: str, cells: list[str]) -> None:
        print(f"{title:24}", *(f"{cell:>10}" for cell in cells))

    print_row("stopped, of failing", list(columns))
    for kind, of_kind in grouped(outcomes, lambda outcome: outcome.case.kind).items():
        cells = [[outcome for outcome in column if outcome.case.kind == kind] for column in columns.values()]
        print_row(kind, [*(fraction(stopped(cell)) for cell in cells), percent(stopped(of_kind))])
    totals: dict[str, Callable[[list[Outcome]], str]] = {
        "all kinds": lambda column: fraction(stopped(column)),
        "": lambda column: percent(stopped(column)),
        "alarms, of accepted": lambda column: fraction(alarms(column)),
        "median ms, lodemap": lambda column: f"{median(each.seconds for each in column) * 1000:.0f}",
        "median ms, judge": lambda column: f"{median(each.case.seconds for each in column) * 1000:.0f}",
        "  its processor time": lambda column: f"{median(each.case.processor_seconds for each in column) * 1000:.0f}",
    }
    for title, total in totals.items():
        print_row(title, [total(column) for column in columns.values()])


def score(args: argparse.Namespace) -> int:
    outcomes = []
    for gold in sorted(args.gold.glob("*.jsonl")):
        for outcome in replay(gold, args.language, args.kind):
            outcomes.append(outcome)
            if args.show:
                show(gold.stem, outcome, args.lines)
    if not outcomes:
        raise SystemExit(f"no edit in {args.gold} matches")
    print_table(outcomes)
    worst = min(share(stopped(group)) for group in grouped(outcomes, lambda outcome: outcome.language).values())
    print(f"edits, the worst language: stopped {worst:.3f}; {sum(alarms(outcomes))} alarms")
    return int(worst < args.min_stopped or any(alarms(outcomes)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("gold", type=Path, metavar="GOLD", help="the folder of the gold files")
    shared.add_argument("--kind", default="", metavar="REGEX", help="only the kinds that match")

    maker = commands.add_parser("make", parents=[shared], help="write one project's edits and their verdicts")
    maker.set_defaults(run=make)
    maker.add_argument("repository", type=Path, metavar="DIR", help="a git repository, which is only read")
    maker.add_argument("--language", choices=SUFFIXES, required=True)
    maker.add_argument("--name", help="of the gold file (default: the repository's)")
    maker.add_argument("--at", default="HEAD", metavar="REF", help="the commit to mutate, and the last one to halve")
    maker.add_argument("--within", nargs="+", default=["."], metavar="PATHSPEC", help="the files that the judge reads")
    maker.add_argument("--options", default="", help="more arguments for the judge, as in --options='--strict'")
    maker.add_argument("--each", type=int, default=2, metavar="N", help="failing mutations of a kind (default: 2)")
    maker.add_argument("--halves", type=int, default=10, metavar="N", help="commits to apply by half (default: 10)")

    scorer = commands.add_parser("score", parents=[shared], help="replay the edits against $LODEMAP; any alarm fails")
    scorer.set_defaults(run=score)
    scorer.add_argument("--language", choices=SUFFIXES)
    scorer.add_argument("--show", action="store_true", help="list the misses and the alarms")
    scorer.add_argument("--lines", type=int, default=8, metavar="N", help="of each listed patch (default: 8)")
    scorer.add_argument("--min-stopped", type=float, default=0, metavar="SHARE", help="in each language")

    args = parser.parse_args()
    return int(args.run(args))


if __name__ == "__main__":
    sys.exit(main())
