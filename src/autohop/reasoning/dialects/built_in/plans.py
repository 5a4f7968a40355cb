"""A planning call's reply, written for training and parsed for answering."""

import re

from autohop.reasoning.actions import Compare, Conclude, GiveUp, Operator, Search

_OPERATORS: dict[str, Operator] = {"Lowest": "lowest", "Highest": "highest", "Same": "same"}

Plan = Search | Compare | Conclude | GiveUp


def write_plan(plan: Plan) -> str:
    match plan:
        case Search(query):
            return f"Search: {query}"
        case Compare(operator, options):
            return f"{operator.capitalize()}: {' | '.join(options)}"
        case GiveUp():
            return "Stop"
    return f"Answer: {plan.text}"


def parse_plan(text: str) -> Plan | None:
    verb, _, rest = (part.strip() for part in text.partition(":"))
    options = tuple(filter(None, (option.strip() for option in rest.split("|"))))
    if verb in _OPERATORS and len(options) > 1:
        return Compare(_OPERATORS[verb], options)
    if verb in ("Search", "Answer") and re.search(r"\w", rest):
        return Search(rest) if verb == "Search" else Conclude(rest)
    return GiveUp() if verb == "Stop" else None
