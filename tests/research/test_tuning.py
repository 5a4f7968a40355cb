"""How `tune` asks and scores a model, which here is scripted and never really trained."""

from pathlib import Path

import pytest
from support.judging import NOTHING, SURE, UNSURE, Judging
from support.scripted import search

from autohop import ask, pipeline
from autohop.models.manifest import Manifest
from autohop.reasoning.dialects.built_in.dialect import BuiltIn
from autohop.research.datasets.key import Key
from autohop.research.evaluation.results import Result, Run

tuning = pytest.importorskip("autohop.research.evaluation.tuning")
LIFTS = "Who maintains our lifts?"


def result(replies, gold):
    answer = ask(LIFTS, search, model=Judging(*replies), reranker="none", top_k=1)
    return Result("q", Key(LIFTS, (gold,)), answer)


@pytest.mark.parametrize(
    ("replies", "gold", "points"),
    [
        (SURE, "Jølsen Elevator", 150),
        (UNSURE, "Jølsen Elevator", 100),
        (NOTHING, "Jølsen Elevator", 0),
        (UNSURE, "Otis", 0),
        (SURE, "Otis", -150),
    ],
)
def test_a_tick_pays_on_a_right_answer_and_costs_on_a_wrong_one(replies, gold, points):
    assert tuning.score(result(replies, gold)) == points


def test_a_new_tick_on_a_right_answer_is_a_gain():
    before, after = (Run("autohop", [result(r, "Jølsen Elevator")]) for r in (UNSURE, SURE))
    assert tuning.Trial(Path(), before, after).gains == [50]


class Stumped(Judging):
    """It finds no answer, whatever it is asked."""

    def stream(self, request):
        self.replies.append(("Answer:", 0.01))
        return super().stream(request)


def test_a_model_is_scored_and_calibrated_with_as_many_hits_as_it_answers_with(
    cli, write, monkeypatch
):
    def train(dialogues, out, settings):
        out.mkdir()
        Manifest("t5", "plan-read", 2, {}).save(out)

    def watched(question, search, model, dialect, budget, *more):
        hits.append(budget.top_k)
        return run(question, search, model, dialect, budget, *more)

    def hits_in(*words):
        hits.clear()
        cli(*words, "--search", "keyword")
        return hits

    hits, run, questions = [], pipeline.run, []
    monkeypatch.setattr(pipeline, "run", watched)
    monkeypatch.setattr(pipeline, "load", lambda *_: Stumped())
    monkeypatch.setattr(BuiltIn, "reranker", None)
    monkeypatch.setattr(tuning, "train", train)
    train([], Path("start"), None)
    for firm, town in {"Corvid": "Leeds", "Dunmore": "Oban"}.items():
        write(f"set/docs/{firm}.md", quote := f"{firm} is based in {town}.")
        asked = {"question": f"Where is {firm} based?", "answer": town}
        step = asked | {"evidence": [{"path": f"{firm}.md", "quote": quote}]}
        questions.append(asked | {"metadata": {"type": "fact", "steps": [step]}})
    write("set/questions.jsonl", questions)

    assert hits_in("ask", "Where?", "set/docs", "--model", "start", "--embedder", "none") == [8]
    assert hits_in("eval", "set", "--model", "start") == [8, 8]
    assert hits_in("calibrate", "start", "set") == [8, 8]
    # The held-out question is asked before training, for the fit, and after it.
    assert hits_in("tune", "set/docs", "--questions", "set", "--from", "start") == [8, 8, 8]
