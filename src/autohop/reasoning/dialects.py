"""Dialects by name."""

from autohop.errors import UsageError
from autohop.reasoning.chat import Chat
from autohop.reasoning.dialect import Dialect
from autohop.reasoning.plan_read import PlanRead


def dialect_named(name: str, short: bool = False) -> Dialect:
    if name == "chat":
        return Chat(short)
    if name == "plan-read":
        return PlanRead()
    raise UsageError(f"the dialect is chat or plan-read, not {name!r}")
