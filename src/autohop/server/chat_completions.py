"""OpenAI's chat API, so that any chat front end can take autohop for a model."""

import re
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from autohop.errors import ModelError, UsageError
from autohop.reasoning import wording
from autohop.reasoning.events import Corrected, Found, Noted, Reasoning, Recalled, Searching
from autohop.reasoning.trace import Answer
from autohop.search.retriever import check_question
from autohop.server.access import Filters
from autohop.server.front_end_tasks import task_reply, unwrapped
from autohop.server.parameters import Caller
from autohop.server.replies import EVENT_STREAM, sse, streamed, unless_left
from autohop.server.schemas import AskRequest, Exchange
from autohop.server.service import Events, Service
from autohop.text import clean, one_line

NAME = "autohop"
_ATTACHMENT = "the attachment wasn't read, so add it to autohop's documents to ask about it"
_DONE = "data: [DONE]\n\n"
_APPENDED = re.compile(
    r"(?:\n\n✓ From your documents.*)?(?:\n\n\*[^*].*\*)?"
    r"(?:\n\n(?:Sources|Evidence so far|Closest passages):\n\n(?s:.*))?$"
)


class Part(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: str = Field(examples=["user"])
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content or ""
        return clean(parts if isinstance(parts, str) else " ".join(part.text for part in parts))


class StreamOptions(BaseModel):
    include_usage: bool = False


class Chat(Filters):
    """A chat request, whose last message is the question.

    System messages and other fields are ignored.
    """

    model: str = NAME
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None

    def question(self) -> AskRequest:
        said = [message for message in self.messages if message.role in ("user", "assistant")]
        if not said or said[-1].role != "user":
            raise UsageError("the last message has to be the user's question")
        history = [
            Exchange(question=unwrapped(asked.text), answer=_bare(answered.text))
            for asked, answered in pairwise(said)
            if (asked.role, answered.role) == ("user", "assistant")
        ]
        question = check_question(unwrapped(said[-1].text))
        filters = self.model_dump(include=set(Filters.model_fields))
        return AskRequest(question=question, history=history, **filters)


def chat_completions(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["OpenAI"])
    model = {"id": NAME, "object": "model", "created": int(time.time()), "owned_by": NAME}

    @router.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [model]}

    @router.get(f"/models/{NAME}")
    async def the_model() -> dict[str, Any]:
        return model

    @router.post("/chat/completions", responses={200: {"content": {EVENT_STREAM: {}}}})
    async def complete(key: Caller, chat: Chat, request: Request) -> Response:
        """Answer the last message. The trace is in `reasoning_content`, and the whole result
        in `autohop`."""
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": NAME}
        head["object"] = "chat.completion.chunk" if chat.stream else "chat.completion"
        if content := task_reply(chat.messages[-1].text):
            return _at_once(content, head, bool(chat.stream))
        has_file = unwrapped(chat.messages[-1].text) != chat.messages[-1].text
        events = service.ask(key, chat.question(), (_ATTACHMENT,) if has_file else ())
        await unless_left(request, anext(events))
        if chat.stream:
            with_usage = bool(chat.stream_options and chat.stream_options.include_usage)
            return streamed(_chunks(events, head, with_usage))
        return JSONResponse(head | await unless_left(request, _completion(events)))

    return router


def _bare(markdown: str) -> str:
    """An earlier answer without the assurance, the caveat and the quotations that followed it."""
    return re.sub(r"\\([^\w\s]|_)", r"\1", _APPENDED.sub("", markdown.strip(), count=1))


def _at_once(content: str, head: dict[str, Any], stream: bool) -> Response:
    said = {"delta" if stream else "message": {"role": "assistant", "content": content}}
    whole = head | {"choices": [{"index": 0, **said, "finish_reason": "stop"}]}
    return Response(sse(whole) + _DONE, media_type=EVENT_STREAM) if stream else JSONResponse(whole)


async def _completion(events: Events) -> dict[str, Any]:
    *trace, answer = [piece async for piece in _told(events)]
    assert isinstance(answer, Answer)
    message = {"role": "assistant", "content": wording.markdown(answer)}
    message["reasoning_content"] = "".join(map(str, trace)).strip()
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return {"choices": [choice], "usage": _usage(answer), NAME: answer.to_dict()}


async def _chunks(events: Events, head: dict[str, Any], with_usage: bool) -> AsyncIterator[str]:
    def chunk(delta: dict[str, str], finish: str | None = None, **more: object) -> str:
        return sse(
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]} | more
        )

    yield chunk({"role": "assistant"})
    async for piece in _told(events):
        if isinstance(piece, str):
            yield chunk({"reasoning_content": piece})
            continue
        yield chunk({"content": wording.markdown(piece)})
        yield chunk({}, "stop", autohop=piece.to_dict())
        if with_usage:
            yield sse(head | {"choices": [], "usage": _usage(piece)})
    yield _DONE


async def _told(events: Events) -> AsyncIterator[str | Answer]:
    """The trace as pieces of Markdown, and then the answer."""
    async for event in events:
        if isinstance(event, Answer):
            if event.error:
                raise ModelError(event.error)
            yield event
        elif isinstance(event, Reasoning):
            yield wording.escaped(event.text)
        elif lines := "\n".join(map(wording.escaped, _lines(event))):
            yield f"\n\n{lines}\n\n"


def _lines(event: object) -> Iterator[str]:
    match event:
        case Searching(query):
            yield f"Search: {query}"
        case Found(passages):
            yield from [f"- {wording.place(each)}" for each in passages] or ["Nothing new."]
        case Noted(note):
            quoted = [f"Checked: “{one_line(citation.quote)}”" for citation in note.citations]
            yield from quoted or [f"No quotation for: {note.text}"]
        case Recalled(query, text):
            yield f"From memory, not from the documents: {query} {text}"
        case Corrected(reason):
            yield reason


def _usage(answer: Answer) -> dict[str, int]:
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
