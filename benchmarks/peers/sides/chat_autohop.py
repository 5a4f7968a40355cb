"""Usage: chat_autohop.py QUESTIONS CORPUS SERVER built-in|short-writer|writer|whole-loop LIMIT"""

import json
import sys
import time
from pathlib import Path

from autohop import Answer, ask, load_model
from autohop.grounding.words import WordChecker
from autohop.models.meter import Meter
from autohop.reasoning.writer import Writer
from autohop.search.index.index import corpus_index

MOST_HOPS = 4

questions, corpus, server, mode, limit = sys.argv[1:]
served = load_model("openai:served", base_url=server, context_size=4096)
search = corpus_index(Path(corpus), "hybrid", None, None)


def answered(question: str) -> tuple[Answer, int]:
    """The answer, and the tokens that the server spent on it."""
    if mode == "whole-loop":
        answer = ask(
            question,
            search,
            model=served,
            dialect="short-chat",
            max_searches=MOST_HOPS,
            recall=True,
        )
        return answer, answer.usage.input_tokens + answer.usage.output_tokens
    answer = ask(question, search, writer=served if mode == "writer" else None, recall=True)
    if mode == "short-writer":  # As `eval --writer` does it
        answer = Writer(Meter(served), WordChecker(), recall=True, short=True).rewritten(
            answer, question
        )
    return answer, answer.usage.writer_tokens


ask("Who directed the film?", search)
answers = []
for line in Path(questions).read_bytes().splitlines()[: int(limit)]:
    began = time.perf_counter()
    answer, tokens = answered(json.loads(line)["question"])
    if answer.error:
        raise SystemExit(answer.error)
    seconds = time.perf_counter() - began
    answers.append({"answer": answer.answer or "", "seconds": seconds, "tokens": tokens})
print(json.dumps({"answers": answers}))
