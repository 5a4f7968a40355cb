"""Score every method on the public sets, and write OUT/report.md with its plots. Needs Linux.

DATA has a folder for each set, with test.jsonl and corpus.jsonl in FlashRAG's layout. The same
command resumes a stopped run.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from replies import RememberingSetup, as_asked

from autohop.models.local.engine import cores
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.questions import read_questions
from autohop.research.evaluation import plots, summary
from autohop.research.evaluation.methods.method_registry import METHODS
from autohop.research.evaluation.results import Run
from autohop.research.evaluation.run import evaluate_all
from autohop.research.evaluation.scoreboard import Scoreboard, Table, shown

SETS = {
    "hotpotqa": "HotpotQA",
    "2wiki": "2Wiki",
    "musique": "MuSiQue",
    "nq": "NQ",
    "popqa": "PopQA",
    "triviaqa": "TriviaQA",
    "webquestions": "WebQuestions",
}
CLOSE_UP = ("hotpotqa", "2wiki")
MULTI_HOP = (*CLOSE_UP, "musique")
WITH_PASSAGES = (*MULTI_HOP, "nq", "popqa")
ONE_SEARCH = "one search"
VARIATIONS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    ONE_SEARCH: ({}, {"max_searches": 1}),
    "fallback on": ({}, {"recall": True}),
    "dense": ({"mode": "dense"}, {}),
    "top 1": ({}, {"top_k": 1}),
    "top 5": ({}, {"top_k": 5}),
    "gold removed": ({"without_gold": True}, {}),
}
"""What each one changes in the `Collection` and in the options."""


def corpus_of(name: str) -> Path:
    """The set's corpus, or all the others pooled if it has none."""
    if (own := data / name / "corpus.jsonl").exists():
        return own
    if not (pooled := out / "pooled.jsonl").exists():
        corpora = [path for each in SETS if (path := data / each / "corpus.jsonl").exists()]
        lines = (line for path in corpora for line in path.read_bytes().splitlines(keepends=True))
        pooled.write_bytes(b"".join({json.loads(line)["id"]: line for line in lines}.values()))
    return pooled


def evaluate(name: str, methods: list[str], limit: int, variation: str = "") -> list[Run]:
    """Run the methods as `autohop eval` would, but let untimed runs share the model's replies."""
    searching, budget = VARIATIONS[variation] if variation else ({}, {})
    questions = read_questions(data / name / "test.jsonl")
    setup = RememberingSetup(
        Collection(questions, corpus_of(name), **searching),
        as_asked(model=options.model, **budget),
        replies=out / "replies.sqlite",
        timed=name in CLOSE_UP and not variation,
    )
    folder = out / "-".join([name, *variation.split()])
    print(folder, *methods, file=sys.stderr)
    return evaluate_all(methods, questions[:limit], setup, folder, {"name": SETS[name]})


def first_few(runs: list[Run]) -> list[Run]:
    return [replace(run, results=run.results[:few]) for run in runs]


def board(name: str, runs: list[Run]) -> Scoreboard:
    return Scoreboard(SETS[name], sorted(runs, key=lambda run: list(METHODS).index(run.method)))


def variations(name: str, names: list[str]) -> Scoreboard:
    """`autohop` with each setting changed, beside the default."""
    runs = [replace(evaluate(name, ["autohop"], few, each)[0], method=each) for each in names]
    default = replace(first_few([run_of(broad[name], "autohop")])[0], method="default")
    return Scoreboard(SETS[name], [default, *runs])


def run_of(board: Scoreboard, method: str) -> Run:
    return next(run for run in board.runs if run.method == method)


def score(board: Scoreboard, method: str, measure: str = "f1", interval: bool = False) -> str:
    return shown(board.summaries[method].measures[measure], measure, interval)


def gap(board: Scoreboard, method: str, other: str, measure: str = "f1") -> str:
    paired = summary.difference(run_of(board, method), run_of(board, other))
    return shown(paired.measures[measure], measure, sign="+")


def markdown(table: Table) -> str:
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def verbatim(name: str) -> list[bool]:
    """Whether each of autohop's quotations stands in the corpus file, read without our code."""
    rows = map(json.loads, corpus_of(name).read_bytes().splitlines())
    corpus = {str(row["id"]): row["contents"] for row in rows}
    answers = [result.answer for result in run_of(broad[name], "autohop").results]
    cited = (each for answer in answers for each in answer.citations)
    quoted = (each for each in cited if not each.passage_id.startswith("calculation-"))
    return [each.quote in corpus[each.passage_id] for each in quoted]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(": ")[2] for line in lines if "model name" in line), "unnamed")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("out")
parser.add_argument("--model", help="as for autohop eval")
parser.add_argument("--limit", type=int, default=200, help="questions a set, for autohop")
parser.add_argument("--few", type=int, default=40, help="questions a set, for the other methods")
parser.add_argument("--all", action="store_true", help="add sets of one hop, and other settings")
options = parser.parse_args()
data, out = Path(options.data), Path(options.out)
many, few = options.limit, min(options.limit, options.few)
out.mkdir(parents=True, exist_ok=True)
broad, close_up = {}, {}
for name in SETS if options.all else MULTI_HOP:
    count = many if name in WITH_PASSAGES else few
    [own], [once] = (evaluate(name, ["autohop"], count, each) for each in ("", ONE_SEARCH))
    broad[name] = Scoreboard(SETS[name], [replace(once, method=ONE_SEARCH), own])
for name in broad if options.all else CLOSE_UP:
    others = evaluate(name, [method for method in METHODS if method != "autohop"], few)
    close_up[name] = board(name, first_few([run_of(broad[name], "autohop")]) + others)
varied = {name: variations(name, list(VARIATIONS)) for name in CLOSE_UP if options.all}

drawn = {f"cost-{name}": plots.accuracy_against_cost(each) for name, each in close_up.items()}
drawn["searches"] = plots.searches({each.name: run_of(each, "autohop") for each in broad.values()})
(out / "plots").mkdir(exist_ok=True)
for title, svg in drawn.items():
    (out / "plots" / f"{title}.svg").write_text(svg, "utf-8")
template = jinja2.Template(
    Path(__file__).with_suffix(".md.jinja").read_text("utf-8"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
page = template.render(
    machine=f"{cores()} cores ({processor()})",
    many=many,
    few=few,
    broad=broad,
    close_up=close_up,
    varied=varied,
    quotations=[found for name in broad for found in verbatim(name)],
    **{helper.__name__: helper for helper in (score, gap, markdown, run_of)},
)
(out / "report.md").write_text(page, "utf-8")
print(f"Wrote {out / 'report.md'}")
