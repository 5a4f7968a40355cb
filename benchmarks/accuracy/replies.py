"""Keep a greedy model's replies, so that runs which differ in one setting share their calls."""

import hashlib
import json
import sqlite3
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

from autohop.config import Answering, Config, complete
from autohop.documents.passage import Passage
from autohop.models.model import Model, Reply, Request, Token
from autohop.pipeline import Pipeline
from autohop.research.evaluation.setup import Setup
from autohop.search.reranker import Reranker


def as_asked(**given: Any) -> Config:
    """The options as `ask` has them, which leaves the number of hits to the model."""
    config = complete(cast(Answering, given))
    return cast(Config, {name: each for name, each in config.items() if name != "top_k"} | given)


@dataclass(frozen=True, kw_only=True)
class RememberingSetup(Setup):
    """Keeps the model's replies in a file. A `timed` run reads none, so that its seconds hold."""

    replies: Path
    timed: bool = False

    def pipeline(self, method: str) -> Pipeline:
        pipeline, settings = super().pipeline(method), self.settings(method, calibrated=False)
        model = Remembering(pipeline.model, str(settings["weights"]), self.replies, self.timed)
        kept = _Kept(str(settings.get("reranker")), self.replies, self.timed)
        reranker = pipeline.reranker and _RememberingReranker(pipeline.reranker, kept)
        return replace(pipeline, model=model, reranker=reranker)


class Remembering:
    """A model whose replies are kept in a file, under the name of its `weights`."""

    def __init__(self, model: Model, weights: str, path: Path, timed: bool) -> None:
        self._model, self._kept = model, _Kept(weights, path, timed)
        self.dialect, self.context_size = model.dialect, model.context_size
        self.manifest = getattr(model, "manifest", None)
        self.count_tokens = model.count_tokens

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        if fields := self._kept.get(asked := replace(request, timeout=None)):
            reply = Reply(**fields | {"tokens": tuple(Token(**each) for each in fields["tokens"])})
            yield reply.text
        else:
            reply = yield from self._model.stream(request)
            self._kept.put(asked, asdict(reply))
        return reply


@dataclass
class _RememberingReranker:
    reranker: Reranker
    kept: "_Kept"

    def scores(self, query: str, passages: Sequence[Passage]) -> Sequence[float]:
        asked = query, [(each.caption, each.text) for each in passages]
        if not (scores := self.kept.get(asked)):
            self.kept.put(asked, scores := [*map(float, self.reranker.scores(query, passages))])
        return list(scores)


class _Kept:
    def __init__(self, name: str, path: Path, timed: bool) -> None:
        self._name, self._path, self._timed = name, path, timed
        self._execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT)")

    def get(self, asked: object) -> Any:
        row = self._execute("SELECT reply FROM replies WHERE request = ?", self._key(asked))
        return json.loads(row[0]) if row and not self._timed else None

    def put(self, asked: object, reply: object) -> None:
        self._execute("REPLACE INTO replies VALUES (?, ?)", self._key(asked), json.dumps(reply))

    def _key(self, asked: object) -> str:
        return hashlib.sha256(repr((self._name, asked)).encode()).hexdigest()

    def _execute(self, statement: str, *values: str) -> tuple[str] | None:
        with closing(sqlite3.connect(self._path, isolation_level=None)) as db:
            db.execute("PRAGMA synchronous = OFF")
            row: tuple[str] | None = db.execute(statement, values).fetchone()
            return row
