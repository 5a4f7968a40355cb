import pytest

from autohop import Passage
from autohop.grounding.checker import Citation, Note
from autohop.grounding.quantities import in_full, same
from autohop.reasoning.actions import Compare
from autohop.reasoning.comparing import chain_ends, compare, compared, direction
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
        ("90 minutes", "1 hour 50 minutes"),
        ("1 hour and 20 minutes", "85 minutes"),
        ("2 years, 3 months", "28 months"),
        ("21", "twenty-five"),
        ("ninety-nine", "one hundred and two"),
        ("two thousand five hundred", "2,501"),
        ("half an hour", "45 minutes"),
        ("10 days", "a fortnight"),
        ("500 ml", "2 litres"),
        ("900 W", "2 kW"),
        ("900w", "2kw"),
        ("64 MB", "100-200 MB"),
        ("512 KB", "1 gb"),
        ("£1-2 million", "£2,500,000"),
        ("£900k", "£1.2m"),
        ("£400 a year", "£40 a month"),
        ("£400 annually", "£40 pcm"),
        ("£5 per kg", "£3 per 100 g"),
        ("60 km/h", "50 mph"),
        ("900 sq ft", "100 m²"),
        ("2 acres", "1 hectare"),
        ("70 °F", "30 degrees Celsius"),
        ("40 pounds", "20 kg"),
        ("40 pounds", "£45"),
        ("800 kbps", "2 Mbps"),
        ("1,5 kg", "1600 g"),
        ("950 €", "1.200,50 €"),
        ("2.718", "3.142"),
        ("1½ hours", "two and a half hours"),
        ("within 2 days", "5 days"),
        ("up to 45 tonnes", "up to 60 tonnes"),
        ("3 working days", "2 weeks"),
        ("664 ft (202 m)", "300 m"),
        ("12 seats", "40 seats"),
        ("GHS 900", "GHS 80,500"),
        ("R775", "R2,500"),
        ("5 lakh", "2 million"),
        ("4.5%", "12 per cent"),
        ("free", "£2"),
        ("the 1950s", "1964"),
        ("25/03/2024", "2 April 2024"),
        ("twice a month", "once a week"),
    ],
)
def test_order(low, high):
    assert compare(Compare("lowest", ("a", "b")), [low, high]) == "a"
    assert compare(Compare("highest", ("a", "b")), [low, high]) == "b"


@pytest.mark.parametrize(
    "values",
    [
        *[("1950", "1950"), ("Paris", "1950"), ("£5", "$6"), ("5 kg", "6 m"), ("A$5", "US$6")],
        *[("1/2/2024", "2/1/2024"), ("03/09/2026", "1 June 2026"), ("1953", "May 1953")],
        *[("3 May", "1 April 1990"), ("150 MB", "100-200 MB"), ("2 to 5 days", "4-6 days")],
        *[("up to 5 days", "3 days"), ("over 100", "120"), ("1.200 €", "950 €"), ("5%", "£6")],
        *[("500", "2 litres"), ("39,669", "$1.2 billion"), ("£500", "£4,000 a year")],
        *[("£5 per visit", "£6 per hour"), ("3 boxes", "20 bags"), ("GHS 500", "KSh 600")],
        *[("2 x 500 ml", "750 ml"), ("30 days", "1 month"), ("5 working days", "6 days")],
        *[("1 gallon", "4 litres"), ("about 170", "172"), ("5 MB", "9 degrees"), ("3", "9 am")],
    ],
)
def test_what_cannot_be_ordered_is_not_guessed(values):
    assert compare(Compare("lowest", ("a", "b")), values) is None


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ("India", "Indian", "yes"),
        ("Lyon", "Lyon, France", "yes"),
        ("seven days", "1 week", "yes"),
        ("Niger", "Nigeria", "no"),
        ("Niger", "Nigerian", "no"),
        ("Dominica", "Dominican", "no"),
        ("Brazil", "Brazilian", "yes"),
        ("1 hour 30 minutes", "ninety minutes", "yes"),
        ("Austria", "Australia", "no"),
        ("United States", "United Kingdom", "no"),
        ("12 Mill Lane", "12 Park Road", "no"),
        ("1987", "1988", "no"),
        ("Plan A", "Plan B", "no"),
        ("500 ml", "0.5 litres", "yes"),
        ("£5", "$5", None),
        ("1953", "May 1953", None),
        ("100-200 MB", "150 MB", None),
    ],
)
def test_same(one, other, verdict):
    assert compare(Compare("same", ("a", "b")), [one, other]) == verdict


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("£40", "40 pounds"), ("£40", "GBP 40.00"), ("£40", "£40 a month"), ("40", "£40")],
        *[("£1.2m", "£1,200,000"), ("5pm", "17:00"), ("2024-05-02", "May 2, 2024")],
        *[("2 May", "2 May 2024"), ("May 2024", "2 May 2024"), ("12 months", "one year")],
        *[("Tank 14", "14"), ("Dr Ines Rey", "Ines Rey"), ("15%", "15 per cent")],
        *[("12 Mill Lane", "12 Mill Lane, LS1 4AB"), ("2-5 days", "2 to 5 days"), ("no", "No.")],
    ],
)
def test_two_wordings_of_one_value_are_the_same(one, other):
    assert same(one, other)
    assert same(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("£40", "£45"), ("£40", "$40"), ("£40", "£40.50"), ("£40", "£40 million"), ("5", "-5")],
        *[("£40", "£45, up from £40"), ("£40", "£40-£45"), ("£40", "up to £40"), ("5", "5.5")],
        *[("£40 a week", "£40 a month"), ("8 days", "8 weeks"), ("101 minutes", "1 hour 40 mins")],
        *[
            ("2 May 2024", "2 May 2025"),
            ("2 May", "2 June"),
            ("9am", "9pm"),
            ("Room 12", "Room 21"),
        ],
        *[("covered", "not covered"), ("Tank 14", "Room 14"), ("A21", "D21"), ("yes", "no")],
        *[("2 May at 9am", "2 May at 11am"), ("May Chen", "May Wong"), ("4.2.1", "4.3.1")],
        *[("Leeds, 2 May 2024", "York, 2 May 2024"), ("5 mW", "5 MW"), ("Ines Rey", "Ines Roy")],
    ],
)
def test_different_values_are_not_the_same(one, other):
    assert not same(one, other)
    assert not same(other, one)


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


@pytest.mark.parametrize(
    ("question", "values", "way"),
    [
        ("Which is the most affordable, A or B?", ["£5", "£6"], "lowest"),
        ("Which is less affordable, A or B?", ["£5", "£6"], "highest"),
        ("Which is the least expensive, A or B?", ["£5", "£6"], "lowest"),
        ("Which is more expensive, A or B?", ["£5", "£6"], "highest"),
        ("Which opened less recently, A or B?", ["1950", "1960"], "lowest"),
        ("Who is older, A or B?", ["120", "95"], "highest"),
        ("Which is older, A or B?", ["400 years", "250 years"], "highest"),
        ("Who is older, A or B?", ["1920", "1995"], "lowest"),
        ("Who is younger, A or B?", ["3 May 980", "1020"], "highest"),
        ("Which is better, A or B?", ["1", "2"], None),
        ("Which is slower, A or B?", ["2 days", "5 days"], "highest"),
        ("Which is slower, A or B?", ["30 mph", "90 km/h"], "lowest"),
        ("Which is the fastest, A or B?", ["2 hours", "90 minutes"], "lowest"),
        ("Which is faster, A or B?", ["50 Mbps", "1 Gbps"], "highest"),
        ("Which is slower, A or B?", ["2", "5"], None),
        ("Which is newer, A or B?", ["3 years old", "8 years old"], "lowest"),
        ("Which is serviced more often, A or B?", ["every 3 months", "every 2 years"], "lowest"),
        ("Which was cheaper last year, A or B?", ["£5", "£6"], "lowest"),
        ("Which has more seats, A or B?", ["1200", "1950"], "highest"),
        ("Which came first, A or B?", ["1200", "1950"], "lowest"),
        ("Who has been here longer, A or B?", ["2015", "2019"], None),
        ("Which is more fuel-hungry, A or B?", ["40 mpg", "50 mpg"], None),
        ("Which ranked higher, A or B?", ["3", "7"], None),
    ],
)
def test_the_question_sets_the_direction(question, values, way):
    assert direction(question, ["A", "B"], values) == way


@pytest.mark.parametrize(("word", "answer"), [("dearer", "no"), ("cheaper", "yes")])
def test_a_comparison_can_answer_yes_or_no(word, answer):
    steps = trace_of(("What does tea cost?", "£2"), ("What does coffee cost?", "£3")).steps
    trace = Trace(f"Is tea {word} than coffee?", steps)
    assert compared(Compare("lowest", ("coffee", "tea")), trace)[-1] == answer


def winner(question, *readings):
    """Each reading is what the reader took, its quotation, and perhaps the passage's caption."""
    steps = []
    for option, (value, quote, *caption) in zip("AB", readings, strict=True):
        passage = Passage(id=option, text=quote, title="".join(caption))
        note = Note(value, (Citation.of(passage, quote),))
        steps.append(Step("search", "", f"What of {option}?", (passage,), (note,)))
    outcome = compared(Compare("lowest", ("A", "B")), Trace(question, tuple(steps)))
    return outcome and outcome[-1]


@pytest.mark.parametrize(
    ("first", "second", "larger"),
    [
        (("£40", "It costs £40 a month."), ("£400", "It costs £400 a year."), "A"),
        (("500", "It holds 500 ml."), ("2", "It holds 2 litres."), "B"),
        (("100", "It needs 100-200 MB."), ("150 MB", "It needs 150 MB."), None),
        (("5", "Weight (kg): 5"), ("900", "Weight (g): 900"), "A"),
        (("170", "It has 170 employees."), ("220", "There are 220 staff."), "B"),
        (("$90", "Sales: $90", "(in millions)"), ("$700", "Sales: $700", "(in thousands)"), "A"),
    ],
)
def test_a_value_is_compared_as_its_quotation_gives_it(first, second, larger):
    assert winner("Which is larger, A or B?", first, second) == larger


@pytest.mark.parametrize(("value", "whole"), [("410", "410 million"), ("1,200", "1,200")])
def test_a_captions_scale_is_not_of_a_head_count(value, whole):
    row = "Region: North; Revenue: 410; Employees: 1,200"
    assert in_full(value, row, "Regions (in millions)") == whole


def test_a_comparison_with_no_clear_direction_is_refused():
    assert winner("Which is slower, A or B?", ("2", "Speed: 2"), ("5", "Speed: 5")) is None


def test_two_days_may_be_in_the_same_year():
    steps = trace_of(
        ("When was Al born?", "3 May 1950"), ("When was Bo born?", "7 June 1950")
    ).steps
    trace = Trace("Were Al and Bo born in the same year?", steps)
    assert compared(Compare("same", ("Al", "Bo")), trace)[-1] == "yes"
