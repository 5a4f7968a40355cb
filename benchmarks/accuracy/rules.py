"""Take out each rule of the built-in model's policy in turn, and print what that changes.

The runs share the model's replies, so that each costs little more than the calls that are new.
"""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from unittest.mock import patch

from replies import RememberingSetup, as_asked

from autohop.reasoning.dialects.built_in import planner, policy, reader, skills
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.judging import is_right
from autohop.research.datasets.questions import corpus_beside, read_questions
from autohop.research.evaluation.results import Result
from autohop.research.evaluation.run import evaluate, sample

WITHOUT: dict[str, AbstractContextManager[object]] = {
    "nothing": nullcontext(),
    "sub-questions": patch.object(planner, "begin", lambda *_, **__: planner.Opening(None, 0)),
    "whole-question": patch.object(policy, "_beats", lambda *_: False),
    "later-readings": patch.object(reader, "_CALLS", 1),
    "whole-lists": patch.object(skills, "completed", lambda _, reading, *__: reading),
    "rivals": patch.object(skills, "rivals", lambda *_: []),
}


def results(path: Path, rule: str, options: argparse.Namespace) -> list[Result]:
    known = read_questions(path)
    is_pooled = "spreadsheets" in path.parts
    setup = RememberingSetup(
        Collection(known, corpus_beside(path, known), one_index=is_pooled),
        as_asked(model=options.model, recall=False),
        replies=options.out / "replies.sqlite",
    )
    (out := options.out / f"without-{rule}" / "-".join(path.parts[-2:])).mkdir(0o777, True, True)
    with WITHOUT[rule]:
        return list(evaluate("autohop", sample(known, options.limit, 0), setup, out).results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="questions, as eval takes them")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--limit", type=int, help="of each set, at random")
    parser.add_argument("--model")
    parser.add_argument("--without", nargs="+", choices=WITHOUT, default=[*WITHOUT][1:])
    options, default = parser.parse_args(), list[bool]()
    for rule in ["nothing", *options.without]:
        every = [each for path in options.sets for each in results(path, rule, options)]
        right = [is_right(each.answer, each.key) for each in every]
        ticks = [is_so for is_so, each in zip(right, every, strict=True) if each.answer.grounded]
        pairs = list(zip(default := default or right, right, strict=True))
        print(
            f"Without {rule}: {sum(right)} of {len(every)} right "
            f"({pairs.count((False, True))} gained, {pairs.count((True, False))} lost), "
            f"with {sum(ticks)} right ticks and {ticks.count(False)} wrong ones"
        )


if __name__ == "__main__":
    main()
