#!/usr/bin/env python3
"""Fits the weights by which `north` ranks and judges, to tasks in the form that locate.py reads. Needs numpy.

The features are those that `$LODEMAP north --explain --json` reports. An issue is asked whole and by its first line.
Tasks are asked again of an unrelated project, which gives the off-topic examples. Tasks that are marked off-topic, and
those of `--choose`, are only scored.

The candidates depend a little on the weights, so after a change to the features, write, rebuild and fit again.
"""

import argparse
import os
import pickle
import random
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import locate
from locate import Json

Array = NDArray[np.floating]
Weights = dict[str, tuple[float, float]]  # for a short task, and for a long one
WEIGHTS = Path(__file__).parent.parent / "crates/relevance/weights.txt"
ENTRY = re.compile(r"^([\w.]+) +(-?[\d.]+)(?: +(-?[\d.]+))?", re.MULTILINE)
UNFITTED = ("edited", "label")
# What holds each weight near 0, and its two values near each other.
RIDGE = 0.15
SLOPE_RIDGE = 0.4
# What finding the function counts for, beside finding its file.
PLACE_WEIGHT = 1.5
# A candidate with less chance adds nothing to the curvature but time.
NEGLIGIBLE = 1e-5
FIRST_LINE_WEIGHT = 0.5
# Tasks with history are four times as many, and would otherwise set the weights for those without.
HISTORY_WEIGHT = 1 / 3
# A third of the examples are off-topic, and far fewer real tasks are.
OFF_TOPIC_WEIGHT = 0.25
# Past this many examples, a repository counts by the root of their number, so that no one project sets the weights.
FULL_EXAMPLES = 70


@dataclass
class Example:
    task: Json
    first_line: bool
    crossed: bool
    focus: list[Json]
    features: dict[str, Array]
    judged: dict[str, float]

    def marks(self) -> Array:
        """For each candidate: is it a place that the fix changed, and is it in such a file?"""
        functions = self.task["functions"]
        in_file = [entry["path"] in self.task["files"] for entry in self.focus]
        is_place = [
            any(locate.is_function(entry, gold) for gold in functions)
            if functions
            else here and entry["kind"] not in ("function", "method")
            for entry, here in zip(self.focus, in_file, strict=True)
        ]
        return np.array([is_place, in_file], dtype=float)

    def length(self, limits: Weights) -> float:
        """From 0 for a short task to 1 for a long one."""
        short, long = np.log1p([limits["limit.short"][0], limits["limit.long"][0]])
        return float(np.clip((self.judged["topic.terms"] - short) / (long - short), 0, 1))

    def matrix(self, names: list[str]) -> Array:
        return np.array([self.features.get(name, []) for name in names], dtype=np.float32).T

    def scores(self, names: list[str], weights: Weights) -> Array:
        length = self.length(weights)
        return np.asarray(self.matrix(names) @ [np.interp(length, [0, 1], weights[name]) for name in names])


def crossed(tasks: list[Json]) -> list[Json]:
    """Tasks asked of another repository in their language."""
    chooser = random.Random(0)
    hosts = {task["repo"]: task for task in tasks}
    result: list[Json] = []
    for task in tasks:
        others = [host for repo, host in hosts.items() if repo != task["repo"] and host["language"] == task["language"]]
        if task["files"] and others and (not task.get("has_history") or chooser.random() < HISTORY_WEIGHT):
            result.append(
                chooser.choice(others) | {"id": task["id"], "text": task["text"], "files": [], "functions": []}
            )
    return result


def measure(tasks: list[Json]) -> list[Example]:
    questions = defaultdict(list)
    for is_crossed, group in enumerate((tasks, crossed(tasks))):
        for task in group:
            first_line = task["text"].splitlines()[0]
            questions[task["corpus"]].append((task, False, bool(is_crossed)))
            if first_line != task["text"] and not task.get("has_history"):
                questions[task["corpus"]].append((task | {"text": first_line}, True, bool(is_crossed)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [example for examples in pool.map(ask, questions.values()) for example in examples]


def ask(questions: list[tuple[Json, bool, bool]]) -> list[Example]:
    # An off-topic task has no right candidate to learn from.
    tasks = [
        task | {"options": ["--explain", "--budget=1", f"--limit={int(crossed)}"]} for task, _, crossed in questions
    ]
    examples = []
    for question, answer in zip(questions, locate.north(tasks), strict=True):
        rows = [entry.pop("features") for entry in answer["focus"]]
        features = {name: np.array([row[name] for row in rows], np.float32) for name in (rows[0] if rows else ())}
        focus = [{key: row[key] for key in ("id", "path", "kind", "start_line", "end_line")} for row in answer["focus"]]
        examples.append(Example(*question, focus, features, answer["features"]))
    return examples


class Ranker:
    """A softmax over each task's candidates, fitted to give the changed places and their files the most chance."""

    def __init__(self, examples: list[Example], names: list[str], old: Weights) -> None:
        real = [example for example in examples if example.task["files"] and example.focus]
        sizes = [len(example.focus) for example in real]
        self.names = names
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owner = np.repeat(np.arange(len(real)), sizes)
        # What is fitted is each weight's mean and its slope.
        rows = np.concatenate([example.matrix(names) for example in real])
        lengths = np.array([example.length(old) - 0.5 for example in real], np.float32)
        self.rows = np.hstack([rows, rows * lengths[self.owner, None]])
        self.start = np.array([np.mean(old[name]) for name in names] + [np.diff(old[name])[0] for name in names])
        self.ridge = np.repeat([RIDGE, SLOPE_RIDGE], len(names))

        self.marks = np.concatenate([example.marks() for example in real], axis=1)
        _, repo, counts = np.unique([example.task["repo"] for example in real], return_inverse=True, return_counts=True)
        shares = np.array([FIRST_LINE_WEIGHT if example.first_line else 1.0 for example in real])
        shares *= [HISTORY_WEIGHT if example.task.get("has_history") else 1.0 for example in real]
        self.shares = np.outer([PLACE_WEIGHT, 1], shares * np.sqrt(np.minimum(1, FULL_EXAMPLES / counts[repo])))

    def fit(self) -> Weights:
        weights = self.start.copy()
        for _ in range(40):
            step = self.newton_step(weights)
            weights += step / max(1.0, np.abs(step).max() / 2)
            if np.abs(step).max() < 0.01:
                break
        means, slopes = weights.reshape(2, -1)
        return dict(zip(self.names, zip(means - slopes / 2, means + slopes / 2, strict=True), strict=True))

    def newton_step(self, weights: Array) -> Array:
        scores = (self.rows @ weights.astype(np.float32)).astype(float)
        chances = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.owner])
        chances /= np.add.reduceat(chances, self.starts)[self.owner]
        found = np.add.reduceat(chances * self.marks, self.starts, axis=1)
        shares = self.shares * (found > 0)
        wanted = chances * (self.marks * (shares / np.maximum(found, 1e-300))[:, self.owner]).sum(axis=0)
        given = chances * shares.sum(axis=0)[self.owner]
        gradient = self.rows.T @ (wanted - given).astype(np.float32) - self.ridge * weights

        kept = given > NEGLIGIBLE
        rows, given = self.rows[kept], given[kept]
        _, starts = np.unique(self.owner[kept], return_index=True)
        sums = np.add.reduceat(rows * given[:, None], starts)
        curvature = (rows.T * given) @ rows - (sums.T / np.add.reduceat(given, starts)) @ sums
        return np.linalg.solve(curvature + np.diag(self.ridge), gradient)


def logistic(rows: Array, outcomes: Array, shares: Array) -> Array:
    weights = np.zeros(rows.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * (shares * chances * (1 - chances))) @ rows + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (shares * (outcomes - chances)) - RIDGE * weights)
    return weights


def answer(example: Example, names: list[str], weights: Weights) -> Json:
    """The row that locate.py would make of the answer, with the verdict's features as these weights change them."""
    scores = example.scores(names, weights)
    chances = np.exp(scores - scores.max(initial=-np.inf))
    files: dict[str, float] = defaultdict(float)
    for entry, chance in zip(example.focus, chances / chances.sum(), strict=True):
        files[entry["path"]] += chance
    paths = sorted(files, key=lambda path: -files[path])[: locate.LIMIT]
    focus = [example.focus[index] for index in np.argsort(-scores, kind="stable")[: locate.LIMIT]]
    first, three = (np.clip(sum(files[path] for path in paths[:count]), 0.01, 0.99) for count in (1, 3))
    judged = example.judged | {
        "right.first": np.log(first / (1 - first)),
        "right.first_three": np.log(three / (1 - three)),
    }
    row = locate.judge(example.task, {"files": [{"path": path} for path in paths], "focus": focus})
    return row | {"judged": judged, "first_line": example.first_line, "crossed": example.crossed}


def fit_verdict(rows: list[Json]) -> Weights:
    real = [row for row in rows if row["files"]]
    weights: Weights = {}
    for prefix, group, outcome in (
        ("topic.", real + [row for row in rows if row["crossed"]], lambda row: bool(row["files"])),
        ("right.", real, lambda row: min(row["file_ranks"]) <= 3),
    ):
        names = [name for name in rows[0]["judged"] if name.startswith(prefix)]
        matrix = np.array([[row["judged"][name] for name in names] for row in group])
        shares = np.array([OFF_TOPIC_WEIGHT if row["crossed"] else 1.0 for row in group])
        fitted = logistic(matrix, np.array([outcome(row) for row in group], dtype=float), shares)
        weights |= {name: (weight, weight) for name, weight in zip(names, fitted, strict=True)}
    return weights


def with_verdict(row: Json, weights: Weights) -> Json:
    def chance(prefix: str) -> float:
        odds = sum(weights[name][0] * value for name, value in row["judged"].items() if name.startswith(prefix))
        return float(1 / (1 + np.exp(-odds)))

    on_topic = chance("topic.") if row["top"] else 0.0
    is_sure = on_topic * chance("right.") >= weights["limit.act"][0]
    is_foreign = on_topic < weights["limit.abstain"][0] and row["judged"]["topic.place"] < 1
    return row | {"verdict": "abstain" if is_foreign else "act" if is_sure else "reverify"}


def fit(examples: list[Example], names: list[str], old: Weights) -> Weights:
    weights = old | Ranker(examples, [name for name in names if name not in UNFITTED], old).fit()
    return weights | fit_verdict([answer(example, names, weights) for example in examples])


def figures(examples: list[Example], names: list[str], weights: Weights) -> Json:
    rows = [with_verdict(answer(example, names, weights), weights) for example in examples if not example.crossed]
    summary = locate.summarize([row for row in rows if not row["first_line"]])
    first_lines = [row for row in rows if "\n" not in row["text"] and row["files"]]
    keys = ("file@1", "hit@5", "fn@10")
    return (
        {key: summary["accuracy"]["all"][key] for key in (*keys, "file@5")}
        | {f"t {key}": locate.accuracy(first_lines)[key] for key in keys}
        | {"act": summary["act_share"], "right": summary["act_precision"]}
        | {"abstain": summary["verdicts"].get("abstain", {"share": 0.0})["share"]}
        | {"off act": summary["false_act"], "off abst": summary["off_topic_abstain"]}
    )


def rewritten(text: str, weights: Weights) -> str:
    def entry(found: re.Match[str]) -> str:
        name = found[1]
        short, long = weights[name]
        if name in UNFITTED or name.startswith("limit."):
            return found[0]
        return f"{name:20} {short:5.2f}" if "." in name else f"{name:16} {short:5.2f} {long:6.2f}"

    return ENTRY.sub(entry, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="folders of tasks to fit to")
    parser.add_argument("--choose", type=Path, nargs="+", default=[], metavar="DIR", help="folders only to score")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the features here, or read them if it exists")
    parser.add_argument("--ablate", action="store_true", help="also fit without each paragraph of weights.txt")
    parser.add_argument("--write", action="store_true", help=f"rewrite {WEIGHTS.name}")
    args = parser.parse_args()

    everything = {"language": None, "corpus": "", "limit_corpora": None, "title_only": False}
    if args.keep and args.keep.exists():
        examples = pickle.loads(args.keep.read_bytes())
    else:
        examples = {
            folder: measure(locate.load_tasks(argparse.Namespace(tasks=folder, **everything)))
            for folder in args.folders + args.choose
        }
        if args.keep:
            args.keep.write_bytes(pickle.dumps(examples))

    text = WEIGHTS.read_text()
    old = {name: (float(short), float(long or short)) for name, short, long in ENTRY.findall(text)}
    names = [name for name in old if "." not in name]
    runs = {"all": names}
    for paragraph in text.split("\n\n") if args.ablate else []:
        kept = [name for name in names if name not in {name for name, *_ in ENTRY.findall(paragraph)}]
        if kept != names:
            runs[f"without {paragraph.lstrip('# ').splitlines()[0].lower()}"[:31]] = kept
    fitted = [example for folder in args.folders for example in examples[folder]]
    weights = {run: fit(fitted, kept, old) for run, kept in runs.items()}
    for folder, own in examples.items():
        locate.print_table(str(folder)[-31:], {run: figures(own, runs[run], weights[run]) for run in runs})

    if args.write:
        WEIGHTS.write_text(rewritten(text, weights["all"]))


if __name__ == "__main__":
    main()
