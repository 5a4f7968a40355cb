"""What chat front ends send besides questions: tasks such as a chat's title, and templates."""

import json
import re
from textwrap import shorten

_LISTS = ("follow_ups", "tags", "queries")
_LIBRECHAT = re.compile(
    r"\s*(?:(?:Provide|Please generate) a concise\b.*\btitle\b.*\bconversation\b"
    r"|(?P<structured>Analyze this conversation and provide:\n.*\n.*\btitle\b))"
    r"(?s:.*?)^(?:\|\|>)?User:(?P<chat>(?s:.*))",
    re.MULTILINE,
)


def task_reply(message: str) -> str | None:
    """The reply to a task of LibreChat's or Open WebUI's, made without a model, or else None."""
    if request := _LIBRECHAT.match(message):
        title = _title(request["chat"])
        return json.dumps({"language": "", "title": title}) if request["structured"] else title
    task, _, chat = message.partition("<chat_history>")
    if not task.lstrip().startswith("### Task:") or "<context>" in task:
        return None
    if '"title"' not in task:
        return json.dumps({key: [] for key in _LISTS if f'"{key}"' in task})
    return json.dumps({"title": _title(chat.partition("USER:")[2])})


def unwrapped(message: str) -> str:
    """The question, less the template in which Open WebUI puts an attachment's text before it."""
    template, end, rest = message.rpartition("</context>")
    if not (end and "<context>" in template and "</source>" in template):
        return message
    tagged = re.search(r"<user_query>(.*?)</user_query>", rest, re.DOTALL)
    return (tagged[1] if tagged else rest).strip()


def _title(chat: str) -> str:
    line = chat.strip().partition("\n")[0].strip('"')
    title = shorten(line, 60, placeholder="…")
    return (f"{line[:59]}…" if title == "…" else title) or "A question"
