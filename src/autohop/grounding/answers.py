"""Answers that no sentence states."""

from autohop.text import has_phrase, words


def is_verdict(answer: str) -> bool:
    return words(answer) in (["yes"], ["no"])


def is_derived(answer: str, question: str) -> bool:
    """Whether the answer is a yes, a no or one of the question's options.

    No sentence states such an answer. It follows from the notes, and rests on their quotations.
    """
    offers_choice = bool({"or", "between", "among"} & set(words(question)))
    return is_verdict(answer) or (offers_choice and has_phrase(answer, question))
