"""Claims about running text: a sentence in other words, and a fact among look-alike documents."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.grounding.checker import Citation
from autohop.text import one_line
from claim_pairs.pairs import Pair, excerpt, holding, shuffled, worded

_SYNONYMS = {
    r"\bincreased\b(?= by| to| from| \$| \d)": "<rose|grew|went up|climbed>",
    r"\bdecreased\b(?= by| to| from| \$| \d)": "<fell|declined|dropped|went down>",
    r"\ban increase\b": "<a rise|growth|a gain>",
    r"\ba (?:decrease|decline)\b": "<a fall|a drop|a reduction>",
    r"\b(?:primarily|mainly) (?:due to|attributable to|driven by|as a result of)": (
        "<mainly because of|largely owing to|mostly down to|chiefly due to>"
    ),
    r"\b(?:as )?compared (?:to|with)\b": "<against|versus|compared with|relative to>",
    r"\bapproximately\b": "<about|roughly|around>",
    r" percent\b(?! point)": "<%|%| per cent>",
    r"\b(?:[Ww]e|[Tt]he Company)(?= \w+ed\b| had\b)": "<the company|it|the firm>",
    r"\b[Oo]ur\b": "<its|the company's|their>",
    r"\b(?:[Dd]uring|[Ff]or|[Ii]n) (?:the )?(?:fiscal )?years? ended \w+ \d+,": "<in|for|during>",
    r"\b[Aa]s of\b": "<at|on|as at>",
    r",? respectively": "<|, respectively>",
    r"\b(?:recognized|recorded)\b": "<booked|reported|recorded>",
    r"\btotaled\b": "<came to|was|amounted to>",
    r"\b[Yy]ou must\b": "<you have to|you need to|you're required to>",
    r"\b[Yy]ou may\b(?! be| not)": "<you can|you're allowed to>",
    r"^(?:However|In addition|Additionally|Also|Further|Generally), ": "",
}
_OPPOSITES = [
    ("increased", "decreased"),
    ("an increase", "a decrease"),
    ("an increase", "a decline"),
    ("higher", "lower"),
    ("highest", "lowest"),
    ("up from", "down from"),
    ("more than", "less than"),
    ("before", "after"),
]
_AMOUNT = re.compile(r"\$\d[\d,.]*\d(?: [mb]illion)?|\b\d[\d.]*(?:%| percent)")
_YEAR = re.compile(r"\b20[012]\d\b")
_IF_FIRST = re.compile(
    r"(?:If|When|Where) (?P<condition>[^,]{12,}), (?:then )?(?P<rule>[^,]{20,})\."
)
_IF_LAST = re.compile(
    r"(?P<rule>[^,]{20,}?),? (?:only )?(?:if|provided that) (?P<condition>.{12,})\."
)
_KEPT = "<If {condition}, {rule}.|{rule} <if|when|provided that|as long as> {condition}.>"
_DROPPED = "<{rule}.|{rule}.|<In every case|Whatever the circumstances|As a rule>, {rule}.>"
_ROOM = 260


def about_sentence(passage: Passage, sentence: str, chance: random.Random) -> Iterator[Pair]:
    """The sentence in other words, against the same with one thing changed."""
    text, seed = one_line(sentence), chance.random()
    if not 50 < len(text) < _ROOM or re.search(r"[<>{}|;]|^[^A-Z]|[^.]$", text):
        return
    shown = excerpt(passage, sentence, _ROOM)
    evidence = holding(shown, sentence)

    def reworded(said: str) -> str:
        for pattern, others in _SYNONYMS.items():
            said = re.sub(pattern, others, said)
        return worded(said, random.Random(seed))

    if (right := reworded(text)) != text:
        for kind, wrong in _changed(text, shown.text, chance):
            yield Pair(kind, [shown], evidence, right, reworded(wrong))
    if parts := _IF_FIRST.fullmatch(text) or _IF_LAST.fullmatch(text):
        rule, condition = parts["rule"][0].lower() + parts["rule"][1:], parts["condition"]
        right, wrong = (
            worded(t, chance, rule=rule, condition=condition) for t in (_KEPT, _DROPPED)
        )
        if not re.search(r"\b(?:see|check|even|determine|as)\b", rule):
            yield Pair("condition", [shown], evidence, reworded(right), reworded(wrong))


def _changed(text: str, context: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    turns = [(a, b) for pair in _OPPOSITES for a, b in (pair, pair[::-1]) if f" {a} " in text]
    if turns:
        one, other = chance.choice(turns)
        yield "turned", text.replace(f" {one} ", f" {other} ", 1)
    if len(amounts := list(dict.fromkeys(_AMOUNT.findall(text)))) > 1:
        one, other = chance.sample(amounts, 2)
        if one.startswith("$") == other.startswith("$"):
            swaps = {one: other, other: one}
            yield "swapped", _AMOUNT.sub(lambda found: swaps.get(found[0], found[0]), text)
    for year in _YEAR.findall(text)[:1] if amounts else ():
        if (moved := str(int(year) + chance.choice([-2, -1, 1]))) not in context:
            yield "dated", text.replace(year, moved, 1)


@dataclass(frozen=True)
class Fact:
    """What each of some look-alike documents gives, and how an answer would say it.

    `pattern` finds its value. `says` has `{value}` and the fields that name the document.
    `overstates` leaves out or contradicts a condition that the document sets.
    """

    label: str
    pattern: str
    says: str
    overstates: str = ""


@dataclass(frozen=True)
class Alike:
    """A document's passages, and the names that tell it from the others, such as its year."""

    passages: Sequence[Passage]
    names: dict[str, str]

    def stating(self, fact: Fact, room: int) -> tuple[Passage, str, list[Citation]] | None:
        for passage in self.passages:
            if found := re.search(fact.pattern, passage.text):
                shown, value = excerpt(passage, found[0], room), found[found.lastindex or 0]
                return shown, value, holding(shown, found[0])
        return None

    @property
    def name(self) -> str:
        return " ".join(self.names.values())


def about_alike(fact: Fact, one: Alike, other: Alike, chance: random.Random) -> Iterator[Pair]:
    """The fact, against the same said of another document, and as a row that compares the two."""
    seed = chance.random()

    def said(template: str, document: Alike, value: str) -> str:
        return worded(template, random.Random(seed), value=value, **document.names)

    alone, own, rival = one.stating(fact, 200), one.stating(fact, 80), other.stating(fact, 80)
    if not alone or not own:
        return
    value, needs = own[1], list(one.names.values())
    right = said(fact.says, one, value)
    if fact.overstates:
        yield Pair(
            "condition", alone[:1], alone[2], right, said(fact.overstates, one, value), needs
        )
    if not rival or rival[1] == value or one.names == other.names:
        return
    part = chance.choice([key for key, name in other.names.items() if name != one.names[key]])
    mistaken = Alike((), one.names | {part: other.names[part]})
    yield Pair("document", alone[:1], alone[2], right, said(fact.says, mistaken, value), needs)
    both, needs = shuffled([own[0], rival[0]], chance), [*needs, *other.names.values()]
    yield Pair("two documents", both, own[2], right, said(fact.says, one, rival[1]), needs)

    def row(first: str, second: str) -> str:
        opening = worded("<<Term|Item|Feature>: |>{label}", random.Random(seed), label=fact.label)
        return f"{opening}; {one.name}: {first}; {other.name}: {second}"

    wrong = row(*chance.choice([(rival[1], value), (value, value), (rival[1], rival[1])]))
    yield Pair("comparison", both, [*own[2], *rival[2]], row(value, rival[1]), wrong, needs)
