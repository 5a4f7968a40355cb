"""Put the built-in model's notes and plans into sentences."""

from collections.abc import Sequence

from autohop.reasoning.actions import Compare
from autohop.reasoning.trace import Trace


def learned(trace: Trace) -> str:
    """What the last step brought."""
    if not trace.steps:
        return "Nothing is known yet."
    step = trace.steps[-1]
    if not step.notes:
        return "These passages don't say."
    how = "Guessed" if step.kind == "recall" else "Learned"
    return f"{how}: {step.query} {step.notes[0].text.rstrip('.')}."


def needed(query: str) -> str:
    return f"Still needed: {query}"


def doubted(answer: str) -> str:
    return f"The answer may be {answer}. Still needed: a check against the question itself."


def concluded(answer: str) -> str:
    return f"Nothing more is needed: the answer is {answer.rstrip('.')}."


def compared(comparison: Compare, values: Sequence[str], result: str) -> str:
    sides = " and ".join(f"{o} ({v})" for o, v in zip(comparison.options, values, strict=True))
    if comparison.operator == "same":
        return f"Comparing {sides}: they {'are the same' if result == 'yes' else 'differ'}."
    return f"Comparing {sides}: the {comparison.operator} is {result}."
