"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Mode(StrEnum):
    hybrid = "hybrid"
    dense = "dense"
    keyword = "keyword"


IndexDir = Annotated[
    str, Option(metavar="DIR", help="The index's folder, or opensearch://HOST/NAME.")
]
RetrieverName = Annotated[
    str | None,
    Option(metavar="NAME", help="module:object, a Search-R1 /retrieve URL or an OpenSearch index."),
]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Spread the work over a Ray cluster.")]
Include = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Index only such files. It is remembered.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Don't index such files. It is remembered.")
]
Source = Annotated[list[str] | None, Option(metavar="GLOB", help="Search only such files.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Search = Annotated[Mode, Option(help="By keywords, by meaning (dense), or both.")]
TopK = Annotated[int, Option("--top-k", "-k", min=1, max=1000, help="Passages a search.")]
MaxSearches = Annotated[int, Option(min=1, help="The most searches for one question.")]
Deadline = Annotated[
    float | None, Option(min=0, metavar="SECONDS", help="The most time for one question.")
]
Recall = Annotated[
    bool, Option(help="Fall back on the model's own knowledge, marked as not from the documents.")
]
Embedder = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="A hub name, a folder, ollama:NAME, openai:NAME or none. "
        "[default: the index's own, else intfloat/e5-small-v2]",
    ),
]
ModelName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="built-in:large, a folder made by train, hf:NAME, ollama:NAME, openai:NAME or "
        "anthropic:NAME. [default: the built-in model]",
    ),
]
Writer = Annotated[
    str | None,
    Option(metavar="MODEL", help="A chat model that is called once, to write the answer in full."),
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The model server's address.")]
ContextSize = Annotated[
    int | None, Option(min=1024, metavar="TOKENS", help="A chat model's context size.")
]
DialectName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="chat, short-chat, plan-read, auto-rag or search-r1. [default: the model's own]",
    ),
]
SystemPrompt = Annotated[
    Path | None,
    Option(metavar="FILE", help="The prompt that an auto-rag or search-r1 model was trained with."),
]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Take only the first N questions.")]
Seed = Annotated[int, Option(help="Seeds every random choice.")]
