#!/usr/bin/env python3
"""How many bytes the default text of an answer takes, on the history of real repositories.

Each of the last COMMITS first-parent commits that changed source code is applied to its parent, uncommitted, and
`impact` is asked about it. The look-ups are those that the commit's author might have made. They are about the first
function of the product whose body or signature it changed:

impact TARGET     what depends on the function
explore           the function
explore callers   its callers
explore FILE      the outline of its file
find NAME         its name
find --text       its name, as text
find WORDS        the commit's subject

Two rows give what the same look-ups cost without lodemap: `git grep -nw` for the name, and the function's whole file.

`north` is asked once a repository, without a task. Every request has the default budget, and is made in the root.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from history import SUFFIXES, Clone

SOURCE = [f"*{suffix}" for suffixes in SUFFIXES.values() for suffix in suffixes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="DIR", help="git repositories, which may be bare")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="write every request and its answer there")
    args = parser.parse_args()

    sizes: dict[str, list[int]] = defaultdict(list)
    transcript = []
    for repository in args.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            clone = Clone(repository, Path(scratch))
            for kind, request in requests(clone, args.commits):
                answer = clone.git(*request[1:]) if request[0] == "git" else clone.output(*request)
                sizes[kind].append(len(answer.encode()))
                transcript.append(f"=== {kind}, {sizes[kind][-1]} bytes: {' '.join(request)}\n{answer}")
    if args.keep:
        args.keep.write_text("".join(transcript), encoding="utf-8")

    print("| request | answers | mean | median | 90th percentile |\n|---|---|---|---|---|")
    for kind, found in sizes.items():
        figures = (len(found), statistics.mean(found), statistics.median(found), sorted(found)[len(found) * 9 // 10])
        print(f"| {kind} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")


def requests(clone: Clone, commits: int) -> Iterator[tuple[str, list[str]]]:
    """Each request after its kind. The clone is then in the state in which it is to be asked."""
    last = clone.git("rev-parse", "HEAD").strip()
    for commit in clone.commits(last, *SOURCE, depth=commits):
        clone.reset(commit.id)
        clone.git("reset", "--quiet", "--soft", commit.parent)
        yield "impact", ["impact"]
        changed = clone.ask("impact", "--limit", "0")["changed"]
        functions = (symbol for symbol in changed if symbol["kind"] in ("function", "method"))
        edited = (symbol for symbol in functions if symbol["change"] in ("body", "signature"))
        if function := next((symbol for symbol in edited if not symbol["test_code"]), None):
            yield "impact TARGET", ["impact", function["id"]]
            yield "explore", ["explore", function["id"]]
            yield "explore callers", ["explore", function["id"], "--view", "callers"]
            yield "explore FILE", ["explore", function["path"]]
            yield "find NAME", ["find", function["name"]]
            yield "find --text", ["find", "--text", function["name"]]
            yield "find WORDS", ["find", "--", commit.subject]
            yield "grep NAME", ["git", "grep", "-nwI", "-e", function["name"]]
            yield "the file", ["git", "show", f":{function['path']}"]
    clone.reset(last)
    yield "north", ["north"]


if __name__ == "__main__":
    main()
