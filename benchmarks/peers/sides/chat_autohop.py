"""autohop with its default settings."""

from pathlib import Path
from typing import Any

from chat_side import WARM_UP, Ask, answer_all, job

import autohop


def indexed(name: str, docs: Path) -> Ask:
    index = autohop.Index(Path(job["out"], "autohop", name))
    index.add(docs)
    autohop.ask(WARM_UP, index)

    def ask(question: str) -> dict[str, Any]:
        answer = autohop.ask(question, index)
        if answer.error:
            raise SystemExit(answer.error)
        return {"answer": answer.answer or "", "ticked": answer.grounded}

    return ask


answer_all(indexed)
