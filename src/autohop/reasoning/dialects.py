"""Dialects by name."""

from autohop.errors import UsageError
from autohop.reasoning.chat import Chat
from autohop.reasoning.checkpoints import AutoRag, Checkpoint, SearchR1
from autohop.reasoning.dialect import Dialect
from autohop.reasoning.plan_read import PlanRead


def dialect_named(
    name: str, short: bool = False, system_prompt: str | None = None, can_read: bool = False
) -> Dialect:
    """A dialect for one question."""
    if name in ("chat", "short-chat", "plan-read"):
        if system_prompt is not None:
            raise UsageError(
                f"a system prompt is for the dialects auto-rag and search-r1, not {name}"
            )
        if name == "short-chat":  # Exactly the prompt that dialogues are rendered with.
            return Chat(short=True, can_read=False)
        return Chat(short, can_read) if name == "chat" else PlanRead()
    if name not in ("auto-rag", "search-r1"):
        raise UsageError(
            f"the dialect is chat, short-chat, plan-read, auto-rag or search-r1, not {name!r}"
        )
    if not system_prompt or not system_prompt.strip():
        raise UsageError(
            f"{name} needs the prompt that it was trained with, as --system-prompt FILE"
        )
    if name == "auto-rag":
        return Checkpoint(AutoRag(), system_prompt, remembers_passages=True)
    # Its authors show it the top hits again, whether or not it has seen them.
    return Checkpoint(SearchR1(), system_prompt, remembers_passages=False)
