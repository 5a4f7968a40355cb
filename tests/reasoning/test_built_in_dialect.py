"""The built-in model's dialect, with a scripted model."""

import json
from dataclasses import replace

import pytest
from support.judging import ABSENT, EVERY_CALL, NOTHING, ONE_HOP, SURE, UNSURE, Judging
from support.scripted import PASSAGES, QUESTION, search

from autohop import Answer, AutohopError, Passage, ask
from autohop.cli import display
from autohop.reasoning.wording import markdown

LIFTS = "Who maintains our lifts?"


def answer(
    *replies, question=LIFTS, retriever=search, calibration=None, calls=EVERY_CALL, **options
):
    model = Judging(*replies, calibration=calibration, calls=calls)
    result = ask(question, retriever, model=model, reranker="none", **{"top_k": 1} | options)
    assert model.replies == []
    return result, model


def test_a_one_hop_question_is_searched_in_the_users_words():
    result, model = answer(*SURE)
    assert (result.answer, result.grounded, result.form) == ("Jølsen Elevator", True, "short")
    assert [step.query for step in result.steps] == [LIFTS, None]
    assert [c.quote for c in result.citations] == ["Our lifts are maintained by Jølsen Elevator."]
    assert (result.confidence, result.closest) == (0.99, ())
    assert model.prompt(1) == (
        f"Question: {LIFTS} Source: Lifts (1) There are two lifts. (2) Our lifts are maintained by "
        "Jølsen Elevator. Answer and cite, or say unanswerable."
    )


def test_an_unsure_answer_is_given_without_a_tick():
    result, _ = answer(*UNSURE)
    assert (result.answer, result.grounded, result.confidence) == ("Jølsen Elevator", False, 0.6)
    assert result.citations and result.closest[0].id == PASSAGES[0].id
    assert Answer.from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_the_bar_and_the_calibration_decide_the_tick():
    assert answer(*UNSURE, min_confidence=0.55)[0].grounded
    assert not answer(*SURE, min_confidence=1)[0].grounded
    result, _ = answer(*SURE, calibration={"bias": -1, "stated": 1})
    assert (result.confidence, result.grounded) == (0.5, False)
    assert answer(*SURE, calibration={"bias": -4})[0].stop_reason == "not_found"
    with pytest.raises(AutohopError, match="from 0 to 1"):
        answer(min_confidence=70)


def test_it_reads_on_down_the_hits_before_it_gives_up():
    long = [f"Fact {n} is {'long ' * 150}indeed." for n in range(20)]
    options = {"retriever": lambda query, k: long[:k], "top_k": 8}
    result, model = answer(ONE_HOP, ABSENT, ABSENT, ABSENT, **options)
    assert (result.answer, result.stop_reason, result.confidence) == (None, "not_found", None)
    assert "Fact 0" in model.prompt(1) and "Fact 5" in model.prompt(3)
    assert [passage.text for passage in result.closest] == long[:3]
    found, _ = answer(ONE_HOP, ABSENT, ("Answer: Fact 2 (1)", 0.9), **options)
    assert (found.answer, found.grounded) == ("Fact 2", True)


def test_the_budget_holds():
    result, _ = answer((f"Search: {LIFTS}", 0.9), ABSENT, question=QUESTION, max_searches=1)
    assert (result.answer, result.usage.searches) == (None, 1)


CHAIN = (
    (f"Search: {LIFTS}", 0.9),
    ("Answer: Jølsen Elevator (2)", 0.9),
    "Search: Who insures Jølsen Elevator?",
    ("Answer: Harbour Mutual (2)", 0.9),
    "Done",
)


@pytest.mark.parametrize("whole", ["Harbour Mutual (4)", "Jølsen Elevator (2)"])
def test_a_chain_of_likely_hops_stands_and_cites_each(whole):
    result, model = answer(*CHAIN, (f"Answer: {whole}", 0.99), question=QUESTION)
    assert (result.answer, result.grounded, len(result.citations)) == ("Harbour Mutual", True, 2)
    assert model.prompt(0).startswith("Seen: Lifts: There are two lifts.")
    assert model.prompt(2) == f"Question: {QUESTION} Known: {LIFTS} Jølsen Elevator. Next:"


def test_only_a_strong_reading_of_one_hop_needs_no_second_to_agree():
    weights = {"second_agrees": 2}
    assert answer(*SURE, calibration=weights)[0].confidence == 0.881
    assert answer(*CHAIN, ABSENT, question=QUESTION, calibration=weights)[0].confidence == 0.5
    assert answer(*UNSURE, calibration=weights)[0].confidence == 0.881
    assert answer(*UNSURE[:2], ("Answer: two (1)", 0.9), calibration=weights)[0].confidence == 0.5


def test_a_reading_that_beats_a_chain_is_less_sure_for_it():
    doubtful = *CHAIN[:3], ("Answer: Harbour Mutual (2)", 0.4), "Done"
    replies = *doubtful, ("Answer: two (1)", 0.99), ABSENT
    result, _ = answer(*replies, question=QUESTION, calibration={"bias": 2, "beaten": -3})
    assert (result.answer, result.grounded) == ("two", False)


def test_a_question_with_no_mark_does_not_run_into_the_notes():
    _, model = answer(*CHAIN, ABSENT, question=QUESTION.rstrip("?"))
    assert model.prompt(2).startswith(f"Question: {QUESTION} Known: ")


def test_a_chain_that_ends_in_a_no_is_not_taken_for_a_comparison():
    replies = *CHAIN[:3], ("Answer: no (2)", 0.9), "Done", ABSENT
    assert answer(*replies, question="Can the lifts' firm be insured later?")[0].answer == "no"


def test_the_whole_question_is_read_when_a_chain_breaks():
    replies = *CHAIN[:3], ABSENT, ("Answer: two (1)", 0.8)
    assert answer(*replies, question=QUESTION)[0].answer == "two"


def test_no_word_of_the_question_keeps_a_passage_from_being_read():
    assert answer(*SURE, question="OK, who maintains our lifts under the ToS?")[0].grounded


@pytest.mark.parametrize(
    "ending", ["Highest: Calder Thermal | Jølsen Elevator", "Answer: Calder Thermal"]
)
def test_code_makes_a_comparison(ending):
    founded = [("Answer: 2009 (1)", 0.9), ("Answer: 1987 (1)", 0.9)]
    result, _ = answer(
        ("Search: When was Calder Thermal founded?", 0.9),
        founded[0],
        "Search: When was Jølsen Elevator founded?",
        founded[1],
        ending,
        ("Answer: Calder Thermal (1)", 0.99),
        question="Which was founded first, Calder Thermal or Jølsen Elevator?",
    )
    assert (result.answer, len(result.citations)) == ("Jølsen Elevator", 2)


STEPS = "Read this first. To reset it:\n- Hold (2) buttons.\n- Let go.\n\nIt is made in Leeds."


def test_a_quoted_answer_is_cut_from_the_document_with_its_whole_list():
    result, model = answer(ONE_HOP, ("Answer: quote (2) (3)", 0.9), retriever=lambda query: [STEPS])
    assert (result.answer, result.form) == (
        "To reset it:\n- Hold (2) buttons.\n- Let go.",
        "quoted",
    )
    assert all(citation.quote in STEPS for citation in result.citations)
    assert "(3) Hold [2] buttons." in model.prompt(1)


def test_a_pointer_to_nowhere_is_mended_or_the_answer_is_dropped():
    result, _ = answer(ONE_HOP, ("Answer: Jølsen Elevator (9)", 0.9))
    assert result.citations[0].quote.endswith("Jølsen Elevator.")
    assert answer(ONE_HOP, ("Answer: Otis (9)", 0.9))[0].answer is None


OLD, NEW = (
    Passage(id=year, source=f"/{year}/prices.md", path=f"{year}/prices.md", date=year, text=text)
    for year, text in {"2025": "The rate is 40p a mile.", "2026": "The rate is 45p a mile."}.items()
)
BOTH = ONE_HOP, ("Answer: 40p (1)", 0.9), ("Answer: 45p (1)", 0.9)
RATE = {"question": "the rate", "retriever": lambda q: [OLD, NEW], "top_k": 2}


def test_the_model_chooses_between_documents_and_only_the_chosen_one_is_cited():
    result, model = answer(*BOTH, "2", **RATE)
    assert (result.answer, result.grounded) == ("45p", True)
    assert [citation.quote for citation in result.citations] == [NEW.text]
    assert "(1) Older." in model.prompt(3) and "(2) Newer." in model.prompt(3)
    assert "Set aside: 2025/prices.md, which says 40p." in result.steps[-1].reasoning


def test_a_reading_that_points_at_every_version_still_meets_its_rivals():
    replies = ONE_HOP, ("Answer: 40p (1) (2)", 0.9), BOTH[-1], "2"
    assert answer(*replies, **RATE)[0].answer == "45p"


@pytest.mark.parametrize(("choice", "calls"), [(["several"], EVERY_CALL), ([], ())])
def test_documents_that_disagree_are_shown_together_with_no_tick(choice, calls):
    result, _ = answer(*BOTH, *choice, calls=calls, min_confidence=0, **RATE)
    assert result.answer == "40p (2025/prices.md) or 45p (2026/prices.md)"
    assert not result.grounded and result.confidence < 0.5
    assert [citation.quote for citation in result.citations] == [OLD.text, NEW.text]


def test_a_reading_that_is_torn_between_versions_still_meets_them():
    replies = ONE_HOP, ("Answer: 40p (1)", 0.3), BOTH[-1], "2"
    assert answer(*replies, **RATE)[0].answer == "45p"


@pytest.mark.parametrize("first", ["45p", "50p"])
def test_a_mail_from_within_a_documents_year_is_never_set_aside_for_it(first):
    text = "From now the rate is 50p a mile."
    mail = Passage(id="1", source="/a.eml", path="a.eml", date="2026-07-15", text=text)
    hits, other, choice = ([NEW, mail], "50p", "1") if first == "45p" else ([mail, NEW], "45p", "2")
    replies = ONE_HOP, f"Answer: {first} (1)", f"Answer: {other} (1)", choice
    result, _ = answer(*replies, **RATE | {"retriever": lambda q: hits})
    assert set(result.answer.split(" or ")) == {"45p (2026/prices.md)", "50p (a.eml)"}
    assert not result.grounded


DIARY = Passage(id="1", source="/diary.md", path="diary.md", text="Sports day is on 19 June.")
MOVED = "The field is wet, so sports day will be on 3 July rather than 19 June."
NOTICE = Passage(id="2", source="/a.eml", path="a.eml", date="2026-06-01", text=MOVED, score=-9)


@pytest.mark.parametrize(
    ("choice", "said"), [("2", "3 July"), ("1", "19 June (diary.md) or 3 July (a.eml)")]
)
def test_a_later_notice_that_moves_a_date_is_read_and_never_set_aside(choice, said):
    replies = ONE_HOP, ("Answer: 19 June (1)", 0.9), ("Answer: 3 July (1)", 0.9), choice
    asked = {"question": "sports day", "retriever": lambda q: [DIARY, NOTICE], "top_k": 2}
    result, _ = answer(*replies, **asked)
    assert (result.answer, result.grounded) == (said, choice == "2")


def test_a_later_notice_is_read_by_itself_even_if_it_was_cited_for_the_old_date():
    old, new = ("Answer: 19 June (1) (2)", 0.9), ("Answer: 3 July (1)", 0.9)
    asked = {"question": "sports day", "retriever": lambda q: [DIARY, NOTICE], "top_k": 2}
    assert answer(ONE_HOP, old, new, "2", **asked)[0].answer == "3 July"


@pytest.mark.parametrize(("date", "said"), [("2026-06-01", "3 July"), ("", "19 June")])
def test_only_a_later_document_is_a_rival_from_further_down(date, said):
    notice = replace(NOTICE, text=MOVED.replace("rather than 19 June", "now"), date=date, score=-3)
    replies = [ONE_HOP, "Answer: 19 June (1)", *(["Answer: 3 July (1)", "2"] if date else [])]
    asked = {"question": "sports day", "retriever": lambda q: [DIARY, notice], "top_k": 2}
    assert answer(*replies, **asked)[0].answer == said


def test_the_whole_question_wins_back_a_version_that_a_sub_question_set_aside():
    hop = "Search: What is the rate?", *BOTH[1:], "2", "Done"
    asked = RATE | {"question": "What did the rate use to be?"}
    result, _ = answer(*hop, "Answer: 40p (2)", "Answer: 45p (1)", "1", **asked)
    assert result.answer == "40p"


def test_a_document_that_the_question_rules_out_is_no_rival():
    reading = ("Answer: 40p (1)", 0.9)
    result, _ = answer(ONE_HOP, reading, **RATE | {"question": "the rate in 2025"})
    assert (result.answer, result.grounded) == ("40p", True)


SALES = "Sales were $1,200 million in 2025. Sales were $1,500 million in 2026."


def test_code_works_out_a_formula_and_cites_it_with_each_figure():
    reading = ("Answer: calculate [1,500 - 1,200] / 1,200 * 100 = ?% (2)", 0.9)
    result, _ = answer(ONE_HOP, reading, retriever=lambda query: [SALES])
    assert (result.answer, result.grounded) == ("25%", True)
    worked, *figures = (each.quote for each in result.citations)
    assert worked == "(1,500 - 1,200) / 1,200 * 100 = 25%"
    assert " ".join(sorted(figures)) == SALES


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("£171", "£171 thousand"),
        ("£171 million", "£171 thousand"),
        ("calculate 171 - 150 = £?", "£21 thousand"),
        ("calculate [171 + 150] / 2 = ?", "160.5 thousand"),
        ("calculate 171 / 150 = ?", "1.14"),
        ("calculate 171 - 9 = ?", "162"),
        *((each, each) for each in ("9", "14%", "2025", "PO-7731", "12", "Timber")),
    ],
)
def test_a_rows_figure_comes_with_its_captions_scale(written, given):
    text = "Timber; Note: 12; Order: PO-7731; 2025: £150; Now: £171; Up: 14%; Employees: 9"
    row, reading = Passage(heading="Costs (in £'000)", text=text), (f"Answer: {written} (1)", 0.9)
    assert answer(ONE_HOP, reading, retriever=lambda query: [row])[0].answer == given


def test_a_formula_with_a_figure_from_nowhere_is_no_answer():
    reading = ("Answer: calculate 1,500 - 1,300 = ? (1) (2)", 0.9)
    again = {reading[0]: 0.6, "Answer: 1,500 (2)": 0.3}
    assert answer(ONE_HOP, reading, again, retriever=lambda query: [SALES])[0].answer is None


def test_a_formula_with_a_miscopied_figure_gives_way_to_the_next_likeliest():
    slip, right = (f"Answer: calculate 1,500 - {x} = $? million (1) (2)" for x in ("200", "1,200"))
    replies = ONE_HOP, (slip, 0.9), {slip: 0.6, right: 0.3}, (right, 0.9)
    assert answer(*replies, retriever=lambda query: [SALES])[0].answer == "$300 million"


@pytest.mark.parametrize(("other", "said"), [("1,500", "$1,500 million"), ("1,400", None)])
def test_a_figure_that_no_passage_has_is_never_the_answer(other, said):
    slip, next_best = (f"Answer: ${each} million (2)" for each in ("15,000", other))
    replies = ONE_HOP, (slip, 0.99), {slip: 0.9, next_best: 0.9}
    assert answer(*replies, retriever=lambda query: [SALES])[0].answer == said


def test_a_follow_up_is_rewritten_and_a_new_topic_is_left_alone():
    history = [("How many lifts are there?", "two")]
    result, model = answer(
        f"Question: {LIFTS}", *SURE, question="who maintains them", history=history
    )
    assert result.steps[0].query == LIFTS
    assert model.prompt(0).startswith("Q: How many lifts are there? A: two Q: who maintains them")
    assert answer("Same", *SURE, history=history)[0].steps[0].query == LIFTS


@pytest.mark.parametrize("first", ["Who maintains our doors?", "and the lifts?"])
def test_a_rewriting_that_drops_the_follow_up_or_adds_nothing_gives_way(first):
    likeliest = {f"Question: {first}": 0.5, f"Question: {LIFTS}": 0.2, "Question: Lifts?": 0.1}
    history = [("Who maintains our doors?", None)]
    replies = f"Question: {first}", likeliest, *SURE
    result, _ = answer(*replies, question="and the lifts?", history=history)
    assert result.steps[0].query == LIFTS


def test_a_run_of_follow_ups_keeps_its_subject():
    history = [("What did Alder spend in May?", "£1"), ("and June?", "£2"), ("July?", "£3")]
    june = "What did Alder spend in June?"
    _, model = answer(f"Question: {june}", "Same", *SURE, question="August?", history=history)
    assert model.prompt(1).startswith(f"Q: {june} A: £2 Q: July? A: £3 Q: August?")


def test_a_yes_or_no_is_shown_with_the_sentence_that_decides_it(capsys):
    result, _ = answer(ONE_HOP, ("Answer: yes (2)", 0.99), question="Are they maintained?")
    display.print_answer(result)
    printed, quote = capsys.readouterr().out, "Our lifts are maintained by Jølsen Elevator."
    assert result.answer == "yes" and printed.startswith(f"yes: “{quote}”\n")
    assert printed.count(quote) == 1 and markdown(result).startswith(f"yes: “{quote}”\n")


@pytest.mark.parametrize(
    ("replies", "start", "has_closest"),
    [
        (SURE, "Jølsen Elevator\n✓ From your documents, 99% sure\n", False),
        (UNSURE, "Possibly: Jølsen Elevator\n(Only 60% sure", True),
        (NOTHING, "The answer was not found in the documents.\n", True),
    ],
)
def test_the_terminal_shows_the_three_outcomes_differently(replies, start, has_closest, capsys):
    display.print_answer(answer(*replies)[0])
    printed = capsys.readouterr().out
    assert printed.startswith(start)
    assert (f"Closest passages:\n- {PASSAGES[0].text}" in printed) == has_closest


@pytest.mark.parametrize(("written", "meant"), [("7-8", "7-8"), ("201706", "2017.06")])
def test_a_figure_is_given_as_it_stands_and_cites_its_own_sentence(written, meant):
    text = "Scores run from 0 to 10. In release 2017.06, 7-8 is ideal."
    pointer = 1 if written == meant else 2
    reading = (f"Answer: {written} ({pointer})", 0.99)
    result, _ = answer(ONE_HOP, reading, retriever=lambda query: [text])
    assert (result.answer, result.citations[-1].quote) == (meant, text.partition(". ")[2])


@pytest.mark.parametrize(
    ("written", "meant"), [("10.20.30128/26", "10.20.30.128/26"), ("165", "165")]
)
def test_digits_get_their_points_back_unless_they_stand_as_written(written, meant):
    hit = Passage(text="Allow 10.20.30.128/26, which costs 1.65 for each of 165 hosts.")
    replies = ONE_HOP, f"Answer: {written} (1)"
    assert answer(*replies, retriever=lambda q: [hit])[0].answer == meant
