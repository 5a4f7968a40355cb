"""Answers that people have marked right or wrong, and the questions that `eval` and `tune` take."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from autohop.errors import UsageError
from autohop.research.datasets.key import UNANSWERABLE
from autohop.research.datasets.questions import FORMAT_VERSION, OWN
from autohop.search.retriever import MAX_QUERY_CHARS, check_question
from autohop.server.access import Filters, Key, Text, Visible
from autohop.server.ledger import Ledger
from autohop.server.parameters import Caller, Filtered
from autohop.server.service import Service
from autohop.text import clean, has_phrase, one_line, sentences, words

Words = Annotated[str, Field(max_length=20_000)]
_LINES = "application/x-ndjson"
_SEARCHED = 10
_MARKERS = r" ?\[(?:\d+|worked out|not checked|not from the documents)\]"


class Quotation(BaseModel):
    source: Text
    quote: Words


class Hop(BaseModel):
    question: Text
    answer: Words
    citations: list[Quotation] = Field(max_length=50)


class Mark(BaseModel):
    """A person's verdict on an answer.

    A null `answer` says that none was found. A wrong answer's `correction` is the right one, or is
    empty if the documents have none.
    """

    question: Text
    answer: Words | None
    right: bool
    correction: Words | None = None
    citations: list[Quotation] = Field([], max_length=50)
    hops: list[Hop] = Field([], max_length=20, description="The steps to a right answer.")


def marks(service: Service) -> APIRouter:
    router, documents = APIRouter(tags=["Marks"]), service.documents
    ledger = Ledger(documents.index.path, "marks")

    def steps_of(key: Key, question: str, gold: str, mark: Mark) -> Sequence[Hop]:
        """The evidence for the right answer. A correction's is the best sentence that has it."""
        if mark.right:
            return mark.hops or [Hop(question=question, answer=gold, citations=mark.citations)]
        view = documents.view(key, Filters())
        found = (
            Quotation(source=hit.source, quote=hit.text[start:end])
            for hit in view(f"{question} {gold}"[:MAX_QUERY_CHARS], _SEARCHED)
            for start, end in sentences(hit.text)
            if has_phrase(gold, hit.text[start:end])
        )
        return [Hop(question=question, answer=gold, citations=[*found][:1])]

    @router.post("/marks", status_code=204)
    async def mark(key: Caller, mark: Mark) -> None:
        """Mark an answer. It replaces this key's earlier mark of the same question."""
        if mark.right and mark.correction is not None:
            raise UsageError("a right answer takes no correction")
        question = check_question(mark.question)
        given = re.sub(_MARKERS, "", mark.answer or "") if mark.right else mark.correction
        gold = None if given is None else one_line(clean(given))

        def keep() -> None:
            steps = steps_of(key, question, gold, mark) if gold else []
            visible = documents.visible(key, Filters())
            shown = {each.source for each in visible.entries}
            name = hashlib.sha256(repr((key.name, words(question))).encode()).hexdigest()[:16]
            with ledger.changing() as entries:
                entries[name] = {
                    **mark.model_dump(include={"answer", "right"}),
                    "question": question,
                    "gold": gold,
                    "key": key.name,
                    "time": datetime.now(UTC).isoformat(timespec="seconds"),
                    "steps": [
                        step.model_dump()
                        for step in steps
                        if step.citations and {each.source for each in step.citations} <= shown
                    ],
                }

        await service.look_up(keep)

    @router.get("/marks", responses={200: {"content": {_LINES: {}}}})
    async def export(key: Caller, filters: Filtered) -> Response:
        """Export the marks that have a right answer, as JSON Lines. A bound key gets its own."""

        def lines() -> str:
            questions = _questions(ledger.read(), documents.visible(key, filters))
            return "".join(f"{json.dumps(each)}\n" for each in questions)

        name = {"Content-Disposition": 'attachment; filename="questions.jsonl"'}
        return Response(await service.look_up(lines), media_type=_LINES, headers=name)

    return router


def _questions(entries: dict[str, Any], visible: Visible) -> Iterator[dict[str, Any]]:
    """The marks that have a right answer, as questions for `eval`.

    Under a filter, it gives only those whose evidence all passes it.
    """
    key, shown = visible.key, {each.source for each in visible.entries}
    is_filtered = visible.filters != Filters()
    usual = _commonest_folder(sorted(shown), visible)
    for id, mark in entries.items():
        cited = {each["source"] for step in mark["steps"] for each in step["citations"]}
        if mark["gold"] is None or (key.is_bound and mark["key"] != key.name):
            continue
        if (is_filtered and not cited) or ((is_filtered or key.is_bound) and not cited <= shown):
            continue
        folder = _commonest_folder(sorted(cited), visible) or usual
        steps = [_step(each, visible) for each in mark["steps"]]
        metadata = {"marked": "right" if mark["right"] else "wrong", "time": mark["time"]}
        yield {
            "version": FORMAT_VERSION,
            "id": id,
            "question": mark["question"],
            "golden_answers": [mark["gold"]] if mark["gold"] else [],
            **({"steps": steps} if steps else {}),
            "metadata": metadata
            | ({} if mark["gold"] else {"type": UNANSWERABLE})
            | ({OWN: {"version": FORMAT_VERSION, "documents": str(folder)}} if folder else {}),
        }


def _step(step: dict[str, Any], visible: Visible) -> dict[str, Any]:
    evidence = [
        {"path": visible.sources.path_of(Path(each["source"])), "quote": each["quote"]}
        for each in step["citations"]
    ]
    return {"question": step["question"], "answer": step["answer"], "evidence": evidence}


def _commonest_folder(files: Iterable[str], visible: Visible) -> Path | None:
    """The source that holds most of these files. All the uploads count as one."""
    tops = (each[-1].path for file in files if (each := visible.sources.holding(file)))
    uploads = visible.index.uploads
    counts = Counter(uploads if uploads in top.parents else top for top in tops)
    return max(counts, key=counts.__getitem__, default=None)
