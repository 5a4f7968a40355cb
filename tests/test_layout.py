"""The seams that docs/how-it-works.md describes."""

import ast
from pathlib import Path

import pytest
from scripted import PASSAGES, QUESTION, Scripted, search

import autohop
from autohop.config import OPTIONS
from autohop.reasoning.actions import Conclude, Search
from autohop.reasoning.dialect import Dialect, Turn
from autohop.reasoning.dialects import table
from autohop.search.reranker import Reranked

SOURCE = Path(autohop.__file__).parent
LAYERS = [
    *("documents", "models", "search", "grounding", "reasoning", "datasets"),
    *("synthesis", "training", "evaluation", "server", "cli"),
]


@pytest.mark.parametrize("package", LAYERS[:-1])
def test_a_package_imports_only_from_those_above_it(package):
    nodes = (
        n for p in (SOURCE / package).rglob("*.py") for n in ast.walk(ast.parse(p.read_bytes()))
    )
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported = {module.split(".")[1] for module in modules if module.startswith("autohop.")}
    assert package in imported
    assert imported.isdisjoint(LAYERS[LAYERS.index(package) + 1 :])


@pytest.mark.parametrize("command", ["ask", "serve", "mcp", "eval"])
def test_every_option_is_a_flag(cli, command):
    shown = cli(command, "--help").stdout
    missing = {name for name in OPTIONS if f"--{name.replace('_', '-')}" not in shown}
    assert missing == ({"index"} if command == "eval" else set())


def test_the_library_refuses_an_option_that_it_does_not_know():
    with pytest.raises(TypeError, match="topk"):
        autohop.ask(QUESTION, search, model=Scripted(), topk=1)


class FirstHit(Dialect):
    def turn(self, trace, model, stage, fault):
        yield from ()
        if not trace.steps:
            return Turn("", (), Search(trace.question))
        title = trace.passages()[0].title
        claim = autohop.events.Note(title, self.checker.support(title, trace.passages()))
        return Turn("", (), Conclude(title, (claim,)))


def test_a_dialect_is_a_class_and_a_line(monkeypatch):
    monkeypatch.setattr(table, "FirstHit", FirstHit, raising=False)
    monkeypatch.setitem(table.DIALECTS, "first-hit", "table:FirstHit")
    result = autohop.ask(QUESTION, search, model=Scripted(), dialect="first-hit")
    assert (result.answer, result.grounded) == ("Lifts", True)


class Insurance:
    def scores(self, query, passages):
        return [10.0 * ("Northgate" in each.text) for each in passages]


def test_a_reranker_can_raise_a_hit_from_below_the_top():
    assert search(QUESTION, 1) != [PASSAGES[2]]
    [hit] = Reranked(search, Insurance())(QUESTION, 1)
    assert (hit.id, hit.score) == (PASSAGES[2].id, 10)
