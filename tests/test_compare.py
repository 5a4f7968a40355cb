import pytest

from autohop.grounding.checker import Note
from autohop.reasoning.actions import Compare
from autohop.reasoning.comparing import chain_ends, compare
from autohop.reasoning.trace import Step, Trace


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("25 August 1885", "January 7, 1953"),
        ("2 March 1990", "1 April 1990"),
        ("1953", "May 1964"),
        ("c. 980", "3 May 1020"),
        ("44 BC", "14 June 1802"),
        ("2024-02-11", "2024-11-02"),
        ("01/02/2023", "01/02/2024"),
        ("9:30 am", "2 pm"),
        ("£7,800", "£14,200"),
        ("$900,000", "$1.2 million"),
        ("Seven weeks", "3 months"),
        ("664 ft", "300 m"),
        ("-5 degrees", "2 degrees"),
        ("about 170", "about 220"),
    ],
)
def test_order(low, high):
    assert compare(Compare("lowest", ("a", "b")), [low, high]) == "a"
    assert compare(Compare("highest", ("a", "b")), [low, high]) == "b"


@pytest.mark.parametrize(
    "values",
    [("1950", "1950"), ("Paris", "1950"), ("£5", "$6"), ("5 kg", "6 m"), ("1/2/2024", "2/1/2024")],
)
def test_what_cannot_be_ordered_is_not_guessed(values):
    assert compare(Compare("lowest", ("a", "b")), values) is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("India", "Indian", "yes"),
        ("Lyon", "Lyon, France", "yes"),
        ("seven days", "1 week", "yes"),
        ("Austria", "Australia", "no"),
        ("United States", "United Kingdom", "no"),
        ("12 Mill Lane", "12 Park Road", "no"),
        ("1987", "1988", "no"),
        ("Plan A", "Plan B", "no"),
    ],
)
def test_same(one, other, same):
    assert compare(Compare("same", ("a", "b")), [one, other]) == same


def trace_of(*pairs):
    return Trace("?", tuple(Step("search", "", q, notes=(Note(a),)) for q, a in pairs))


def test_an_option_stands_for_the_end_of_its_chain():
    trace = trace_of(
        ("Who directed Heat Wave?", "Bo Ek"),
        ("Who directed Heat?", "Al Roy"),
        ("When was Al Roy born?", "1950"),
        ("When was Bo Ek born?", "1940"),
    )
    ends = chain_ends(["Heat", "Heat Wave"], trace)
    assert [end.notes[0].text for end in ends] == ["1950", "1940"]
    assert chain_ends(["Heat", "Frost"], trace) is None


def test_an_option_is_not_compared_with_itself():
    assert chain_ends(["Big Red Barn", "Big Red Car"], trace_of(("Big Red Barn?", "1950"))) is None
