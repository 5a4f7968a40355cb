"""A passage says whose it is, and is found by that."""

import re
from itertools import product

import pytest

from autohop import Passage
from autohop.search.reranker import Reranked


def paths(index, query, k=5):
    return [hit.path for hit in index.search(query, k)]


@pytest.mark.contract
def test_a_folders_name_finds_its_files(index, write):
    for name, price in (("Acme/2025", 1), ("Acme/2026", 2), ("Borg/2025", 3), ("Borg/2026", 4)):
        write(f"docs/{name}/prices.md", f"# Price list\nA call-out costs {price} pounds.")
    index.add("docs")
    [hit] = index.search("What did a call-out cost Borg in 2025?", 1)
    assert (hit.path, hit.date) == ("Borg/2025/prices.md", "2025")
    assert hit.caption == "Borg > 2025 > prices > Price list"


@pytest.mark.contract
def test_a_path_is_below_the_outermost_source(index, write):
    index.add(write("docs/Acme/a.txt", "Otter."))
    assert paths(index, "otter") == ["a.txt"]
    index.add("docs")
    assert paths(index, "otter") == ["Acme/a.txt"]


@pytest.mark.contract
@pytest.mark.parametrize("sources", [("Acme", "Borg"), ("Acme/docs", "Borg/docs")])
def test_sources_keep_the_names_that_tell_them_apart(index, write, sources):
    for source in sources:
        index.add(write(f"{source}/a.txt", f"Otter {len(index.sources())}.").parent)
    assert sorted(paths(index, "otter")) == [f"{source}/a.txt" for source in sources]


SPELLINGS = ["2026-03-09", "9 March 2026", "March 9th, 2026", "09.03.2026", "9 Mar 2026"]


@pytest.mark.contract
@pytest.mark.parametrize("is_in_name", [False, True])
def test_a_date_is_found_in_every_spelling(index, write, is_in_name):
    for number, spelling in enumerate(SPELLINGS):
        others = ("2026-04-19", "3 September 2025", "2025-11-20")
        for name, day in (("z", spelling), *zip("abc", others, strict=True)):
            text = f"The boiler was inspected by the firm on {day}."
            file, text = (day, "The boiler was inspected.") if is_in_name else (name, text)
            write(f"docs/{number}/{file}.txt", text)
    index.add("docs")
    for number, spelling in enumerate(SPELLINGS):
        for asked in [*SPELLINGS, "March 2026", "9 March"]:
            [hit] = index.search(f"boiler {asked}", 1, within=f"docs/{number}")
            assert spelling in hit.path + hit.text, asked


def write_reports(write):
    """The newest is the longest, so that its words count least."""
    for customer, year in product(("Acme", "Borg", "Cole"), range(1960, 2027)):
        if customer == "Acme" or year < 2021:
            more = ", all included" * (year in (2020, 2026))
            write(f"docs/{customer}/{year}.md", f"A call-out costs {year % 97} pounds{more}.")


def test_the_named_or_the_newest_of_many_look_alikes_comes_early(index, write):
    write_reports(write)
    index.add("docs")
    assert paths(index, "What did a call-out cost Cole in 2020?", 1) == ["Cole/2020.md"]
    assert "Acme/2026.md" in paths(index, "What may a call-out cost?", 2)
    assert "Borg/2020.md" in paths(index, "What does a call-out cost Borg?", 2)
    assert [hit.date for hit in index.search("A call-out's cost in 1999", 2)] == ["1999"] * 2


def test_the_newest_of_a_series_comes_early_though_it_is_worded_anew(index, write):
    for year in range(2020, 2026):
        write(f"docs/{year}/fees.md", f"The late fine is {year % 100} pounds.")
    write("docs/2026/fees.md", "Parents who pay late are charged 30 pounds from now on.")
    index.add("docs")
    assert paths(index, "What is the late fine?")[1] == "2026/fees.md"
    assert "2026/fees.md" not in paths(index, "What was the late fine in 2021?")


class Oldest:
    def scores(self, query, passages):
        return [-int(each.date) for each in passages]


def test_a_reranker_that_likes_old_documents_keeps_the_newest_early():
    years = map(str, range(2020, 2027))
    hits = [Passage(text=f"Rent is {y[2:]}.", id=y, path=f"{y}.md", date=y) for y in years]
    found = Reranked(lambda query: hits, Oldest())("What is the rent?", 3)
    assert [hit.date for hit in found] == ["2020", "2026", "2021"]


@pytest.mark.parametrize("names", [("Acme", "Borg", "Cole"), ("1001", "1002", "1003")])
def test_the_same_text_in_two_customers_files_is_two_passages(index, write, names):
    for file in [*(f"{name}/terms.md" for name in names), f"{names[0]}/terms - Copy (2).md"]:
        write(f"docs/{file}", "Notice is thirty days.")
    index.add("docs")
    assert len({each.partition("/")[0] for each in paths(index, "notice", 10)}) == 3
    assert len(paths(index, "notice", 10)) == 3 and len(paths(index, "notice", 5)) == 2
    assert paths(index, f"notice for {names[2]}", 1) == [f"{names[2]}/terms.md"]


def test_scraps_take_no_place_unless_nothing_else_has_the_words(index, write):
    scraps = ("Page 3 of 9", "(In millions)", "Sales:", "Region; Sales; Year")
    for number, scrap in enumerate([*scraps, "Sales in the region rose to 40 millions."]):
        write(f"docs/sales/{number}.txt", scrap)
    write("docs/door.md", "# Door code\n4471")
    index.add("docs")
    assert paths(index, "sales by region in millions") == ["sales/4.txt"]
    assert [hit.text for hit in index.search("door code")] == ["4471"]
    assert paths(index, "year") == ["sales/3.txt"]


def test_a_line_that_repeats_a_part_of_the_title_is_a_scrap(index, write):
    write("docs/a.md", "# Report on case AX-5041\n## Notes\nAX-5041\n## Cause\nThe rope broke.")
    index.add("docs")
    assert [hit.text for hit in index.search("report on AX-5041")] == ["The rope broke."]


def test_search_marks_the_matching_words_in_a_terminal(cli, write, monkeypatch):
    write("docs/a.txt", "The lifts [b] cost 12,480 on 2026-03-09, and the stairs 9.")
    cli("index", "docs", "--embedder", "none")
    assert "The lifts [b] cost 12,480" in cli("search", "the lift").stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = cli("search", "the lift 12480 March 2026").stdout.splitlines()[-1]
    assert re.findall("\x1b\\[7m(.*?)\x1b", shown) == ["lifts", "12", "480", "2026", "03"]


def test_another_years_document_yields_though_it_has_more_of_the_words():
    def hit(path, text):
        return Passage(text=text, id=path, path=path, date=path[:4])

    hits = [hit("2025/Weimar.md", "The get-in is at 9."), hit("2026/Weimar.md", "Doors at 10.")]
    hits += [hit(f"2026/{town}.md", "Doors at 11.") for town in ("Jena", "Gera")]
    found = Reranked(lambda query: hits, Oldest())("get-in time at Weimar in 2026", 1)
    assert [each.path for each in found] == ["2026/Weimar.md"]
