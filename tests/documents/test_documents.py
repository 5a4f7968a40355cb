import gzip
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autohop import AutohopError
from autohop.documents import limits
from autohop.documents.corpus import read_corpus
from autohop.documents.document import PASSAGE_CHARS, Document, Section
from autohop.documents.formats import read_document
from autohop.documents.passage import Passage
from autohop.documents.split import split
from autohop.grounding.numbered import Numbered
from autohop.text import sanitised, sentences, words


def passages_of(path):
    return list(split(read_document(path), path))


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Amsel met J. R. Hartley of Acme Inc. in St. Ives.", "It cost £3.50."],
        ['She said "stop."', "He didn't!", "Why?"],
        ["Quote registration no. 70000 4182.", "She said no.", "We left."],
        ["A line that is\nwrapped goes on."],
        ["今日は晴れです。", "明日は雨です。"],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert [text[a:b] for a, b in sentences(text)] == expected


def test_list_items_rows_and_fields_are_sentences():
    lines = ["1. Open it", "2. Shut it", "- eggs", "| a | b |", "Phone: 12", "Fax: 13"]
    text = "\n".join(lines)
    assert [text[a:b] for a, b in sentences(text)] == lines


@pytest.mark.parametrize(
    "row",
    [
        "Shop: Leeds; Firm: Acme Co., Ltd. Tokyo; Item: no. 20; Ref. No.: Ch. 4",
        "Acme Ltd. Tokyo; 2023: 5; 2022: 7",
        "shop: Leeds; note: Shut on Monday. Ring first; or write. Ask for Al.",
    ],
)
def test_a_row_is_one_sentence(row):
    assert [each.quote for each in Numbered("", [Passage(text=row)]).sentences] == [row]


@pytest.mark.parametrize(
    "expected",
    [
        ["Ottawa (/ˈɒtəwə/ (listen); French: Ottawa) is a city.", "It is cold."],
        ["Note: it may rain; bring a coat.", "Bring this too: a hat."],
        ["The town has two long seasons, summer and winter; Of note: the rain.", "It is brief."],
    ],
)
def test_prose_with_colons_is_no_row(expected):
    test_sentences(expected)


def test_a_row_is_cut_only_within_a_paragraph_that_it_holds(read):
    story = "The roof leaks in heavy rain; it was patched in May. " * 20
    content = f"|Firm|Story|Ref|\n|-|-|-|\n|Acme Ltd. Tokyo|{story}It holds.|Ch. 4|"
    read("a.md", content)
    parts = read.passages
    first, *middle, last = (each.quote for each in Numbered("", parts).sentences)
    assert {each.heading for each in parts} == {"Acme Ltd. Tokyo"}
    assert (first, last) == (f"Firm: Acme Ltd. Tokyo; Story: {middle[0]}", "It holds.; Ref: Ch. 4")
    assert len(middle) == 19


def test_a_model_sees_the_end_of_a_rows_long_caption():
    row = Passage(title="Mills " * 50, heading="Costs (in millions)", text="Rent; 2023: 410")
    assert "> Costs (in millions) (1) Rent" in Numbered("", [row]).text
    assert "Costs" not in Numbered("", [replace(row, text="Rent rose.")]).text


def test_a_long_list_without_stops_is_cut_between_its_lines(write):
    lines = [f"Keeper {n}, Deputy Warden of the Northern Gate, Estates Office" for n in range(30)]
    first, *others = passages_of(write("a.txt", "\n".join(lines)))
    assert others
    assert [line for each in (first, *others) for line in each.text.splitlines()] == lines


def test_passages_carry_title_heading_and_place(write):
    path = write("a.md", "# Handbook\n\nHello.\n\n## Lifts\n\n```\n# no heading\n```\nTwo lifts.\n")
    first, second = passages_of(path)
    assert (first.title, first.text, first.location) == ("Handbook", "Hello.", "Handbook, line 3")
    assert (second.heading, second.location) == ("Handbook > Lifts", "Lifts, lines 8-10")
    assert read_document(path).text[second.start :].startswith(second.text)


def test_front_matter_gives_the_title(write):
    found = passages_of(write("a.md", '---\ntitle: "Leave policy"\n---\nYou get 25 days.\n'))
    assert {p.title for p in found} == {"Leave policy"}
    assert found[-1].text == "You get 25 days."


def test_a_heading_with_nothing_under_it_is_kept(write):
    found = passages_of(write("a.md", "# Jobs\n## Ring the vet\n## Pay rent\nBy Friday.\n## Last"))
    assert [p.text for p in found] == ["Ring the vet", "By Friday.", "Last"]


def test_a_no_break_space_after_the_hashes_still_makes_a_heading(write):
    [passage] = passages_of(write("a.md", "#\xa0Jobs\n##\xa0Rent\nBy Friday."))
    assert (passage.title, passage.text) == ("Jobs", "By Friday.")


def test_passages_end_with_sentences(write):
    found = passages_of(write("a.txt", "The mill stands by the river and is very old. " * 100))
    assert len(found) > 5
    assert all(p.text.startswith("The mill") and p.text.endswith("old.") for p in found)


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\n\n", "- ", "x" * 900, "語。", "é"])))
def test_splitting_is_bounded_and_loses_nothing(pieces):
    text = "".join(pieces)
    found = list(split(Document("a", text, (Section((), 0, len(text)),)), Path("a")))
    assert all(0 < len(p.text) <= PASSAGE_CHARS for p in found)
    assert all(text[p.start :].startswith(p.text) for p in found)
    assert "".join("".join(p.text.split()) for p in found) == "".join(text.split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(write, encoding, newline):
    text = "# Jølsen\n\nThe café charges £4 – or €5.\n".replace("\n", newline)
    [passage] = passages_of(write("A.MD", text.encode(encoding)))
    assert (passage.title, passage.text) == ("Jølsen", "The café charges £4 – or €5.")


def test_a_file_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 5)
    with pytest.raises(AutohopError, match="larger than the limit"):
        read_document(write("a.txt", "six or more"))


FLASHRAG = '{"id": 7, "contents": "\\"Aaron\\"\\nHe said \\"go\\"."}\n\n'
DPR = 'id\ttext\ttitle\r\n7\t"He said ""go""."\tAaron\r\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", FLASHRAG),
        ("c.jsonl", "\ufeff" + FLASHRAG),
        ("c.jsonl", '{"id": "7", "title": "Aaron", "text": "He said \\"go\\".\\u0000\\ud800"}'),
        ("c.TSV", DPR),
        ("c.tsv.gz", gzip.compress(DPR.encode())),
    ],
)
def test_corpus_formats(write, name, content):
    [row] = read_corpus(write(name, content))
    assert (row.id, row.title, row.text) == ("7", "Aaron", 'He said "go".')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", FLASHRAG + "{oops", "line 3: not JSON"),
        ("c.jsonl", '{"id": 1}', "line 1: the field 'contents' is missing"),
        ("c.jsonl", "[1]", "line 1: not a JSON object"),
        ("c.tsv", DPR + "8\tshort\n", "line 3: 2 columns, not 3"),
        ("c.tsv", "a\tb\n", "must name the columns"),
    ],
)
def test_a_bad_row_is_named(write, name, content, message):
    with pytest.raises(AutohopError, match=message):
        list(read_corpus(write(name, content)))


@pytest.mark.parametrize(
    ("text", "found", "shown"),
    [
        ("$250¹ a year", "250 1 a year", "$250 [1] a year"),
        ("10⁶ cells", "10 6 cells", "10 ^6 cells"),
        ("Smith² paid 1½", "smith 2 paid 1 1/2", "Smith [2] paid 1 ½"),
        ("40m² of CO₂", "40m2 of co2", "40m² of CO₂"),
    ],
)
def test_a_mark_never_joins_a_number(text, found, shown):
    assert (words(text), sanitised(text)) == (found.split(), shown)
