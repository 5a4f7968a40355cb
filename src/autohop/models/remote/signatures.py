"""Tell which of Claude's thinking can be sent back: it is signed with all that came before it.

It is refused once the tools or an earlier message have changed, as when old passages are cut to
make room. The turn is still taken without it.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autohop.models.model import Calling, Request


def still_signed(request: Request) -> tuple[Request, str]:
    """The request less any thinking that no longer holds, and a digest for its reply's `prefix`."""
    digest, messages = hashlib.sha256(repr(request.tools).encode()), []
    for message in request.messages:
        if isinstance(message, Calling) and message.prefix != digest.hexdigest():
            message = replace(message, parts=tuple(p for p in message.parts if not _is_bound(p)))
        digest.update(repr(message).encode())
        messages.append(message)
    return replace(request, messages=tuple(messages)), digest.hexdigest()


def _is_bound(part: Mapping[str, Any]) -> bool:
    """Whether it is Claude's thinking, from Anthropic itself or by way of OpenRouter."""
    is_relayed = str(part.get("format")).startswith("anthropic")
    return is_relayed or part.get("type") in ("thinking", "redacted_thinking")
