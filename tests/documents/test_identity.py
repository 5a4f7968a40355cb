from datetime import datetime

import pytest

from autohop import Passage
from autohop.documents.dates import find_dates
from autohop.documents.identity import identified

YEAR = datetime.now().year
MAIL = "From: a@example.org\nDate: Mon, 09 Mar 2026 10:00:00 +0000\nSubject: Rent\n\nIt rises.\n"


@pytest.fixture
def passages(read):
    def passages(path, text="Some words."):
        read(path, text)
        return identified(read.passages, path)

    return passages


@pytest.mark.parametrize(
    "spelling",
    ["2026-03-09", "9 March 2026", "March 9th, 2026", "09.03.2026", "20260309", "2026年3月9日"],
)
def test_a_date_in_any_spelling(spelling):
    assert [each.date.iso for each in find_dates(f"Sent on {spelling}.")] == ["2026-03-09"]


@pytest.mark.parametrize(
    ("path", "text", "date"),
    [
        ("minutes_2026-03-09.md", "Words.", "2026-03-09"),
        ("2026/03/09/notes.md", "Words.", "2026-03-09"),
        ("2026/March/notes.md", "Words.", "2026-03"),
        ("2026/9 March notes.md", "Words.", "2026-03-09"),
        ("2026/April Jones.md", "Words.", "2026"),
        ("2026/letter.txt", "Dear Ann\n\n9 March 2026\n\nHello.", "2026-03-09"),
        ("2025/letter.txt", "Dear Ann\n\n9 March 2026\n\nHello.", "2025"),
        ("post.md", "---\ndate: 2026-03-09\n---\nWords.", "2026-03-09"),
        ("budget 2027.eml", MAIL, "2026-03-09"),
        ("report.md", "# Report for March 2026\nWords.", "2026-03"),
        ("bill.txt", "Invoice date: 03/09/2026\n", "2026"),
        ("bill.txt", "Invoice date: 03/09/2026\nTotal: £40\n", "2026-09-03"),
        ("bill.txt", "Invoice date: 03/09/2026\nDue: 03/29/2026\nTotal: €40\n", "2026-03-09"),
        ("bill.txt", "Invoice date: 03/09/2026\nTotal: $40, or €35\n", "2026"),
        ("bill.txt", "Invoice date: 03/29/2026\n", "2026-03-29"),
        ("lease.txt", "The lease will end on 1 March 2030.", ""),
        ("sales.csv", "Date,Sum\n2026-03-09,4\n2026-04-01,5\n", ""),
        ("diary.md", "## 9 March 2026\nRain.\n## 2 April 2026\nSun.", ""),
        ("diary.txt", "9 March 2026\n\nRain.\n\n2 April 2026\n\nSun.", ""),
        ("po.md", "Raised on 6 Jan 2026. Send us rods.\n\nDeliver by: 30 Jan 2026", "2026-01-06"),
        ("invoice 2099.txt", "Words.", ""),
        ("20260309X41.txt", "Words.", ""),
        (f"bill_7741_{YEAR}02.txt", "Words.", f"{YEAR}-02"),
        (f"bill_{YEAR}02.txt", "Date: 9 March 2025", "2025-03-09"),
        ("order 190002.txt", "Words.", ""),
        ("bill.txt", "Due date: 8 April 2025\nInvoice date: 9 March 2025", "2025-03-09"),
        ("bill.txt", "Due: 8 April 2025   Issued: 9 March 2025", "2025-03-09"),
        ("bill.txt", "Ordered: 2 March 2025\nDate: 9 March 2025", "2025-03-09"),
        ("bill.txt", "Date: 09/03/2025\nDue: 23/03/2025", "2025-03-09"),
        ("bill.txt", "Date: 09/03/2025\nDue: 09/23/2025", "2025-09-03"),
        ("bill.txt", "Date: 14/02/26", "2026-02-14"),
        ("bill.txt", "Sort code: 14-02-26", ""),
        ("prices.txt", "Prices apply from 1 April 2026. All include VAT.", "2026-04-01"),
        ("rules.txt", "These rules of the club take effect on 1 April 2026.", "2026-04-01"),
        ("rules.txt", "The committee last revised in March 2025.", "2025-03"),
        ("rent.txt", "The rent will apply from 1 May 2026.\n\n9 March 2026", "2026-03-09"),
        ("fees.txt", "These daily fees apply from January to December 2025.", ""),
        ("about.txt", "The firm has traded from 1 May 1998.", ""),
        ("quote.txt", "Valid until 28 February 2026", ""),
        ("Invoice 2019.txt", "Invoice No: 2019\nDate: 14 February 2026", "2026-02-14"),
        ("INV-2026-07.txt", "Invoice # INV-2026-07\nDate: 14 February 2026", "2026-02-14"),
        ("Budget 2027.txt", "Date: 14 November 2026", "2027"),
        ("letter.txt", "A line of an address\n" * 14 + "9 March 2026\nDear Ann", "2026-03-09"),
        (
            "lease.txt",
            "This Lease is made on the 3rd day of June 2024 between Ann Tolliver and Jon Vale.\n"
            "Expiry date: 2 June 2027",
            "2024-06-03",
        ),
        ("jobs.json", '[{"id": 1, "on": "2026-03-09"}, {"id": 2, "on": "2026-04-01"}]', ""),
        ("jobs.csv", "Job,Done\nRoof,2026-03-09\nDoor,2026-04-01\n", ""),
    ],
)
def test_a_documents_date(passages, path, text, date):
    assert {each.date for each in passages(path, text)} == {date}


def test_each_message_of_a_mailbox_has_its_date(passages):
    start = "From a@example.org Mon Mar  9 10:00:00 2026\n"
    found = passages("box.mbox", f"{start}{MAIL}\n{start}{MAIL.replace('09 Mar', '06 Apr')}")
    assert (found[0].date, found[-1].date) == ("2026-03-09", "2026-04-06")


@pytest.mark.parametrize(
    ("path", "text", "caption"),
    [
        ("Acme/lease_2025.md", "# Lease\n## Rent\nLow.", "Acme > lease 2025 > Rent"),
        ("Acme/a.md", "# Acme lease\nLow.", "a > Acme lease"),
        ("onion-soup.md", "# Onion soup\nHot.", "Onion soup"),
        ("service 07.10.2025.txt", "Done.", "service 7 October 2025"),
        ("scan41.txt", "Tenancy of Unit 1\n\nThe rent is low.", "scan41 > Tenancy of Unit 1"),
        ("scan42.txt", "The rent is\nlow.\n\nIt may rise.", "scan42"),
        ("Mail/fwd.eml", MAIL, "Mail > fwd > Rent, 9 March 2026 > From a@example.org"),
        ("fees 2024-25.md", "Intro.\n# 2024\nLow.", "fees 2024-25 > 2024"),
    ],
)
def test_a_caption_says_each_thing_once(passages, path, text, caption):
    assert passages(path, text)[-1].caption == caption


def test_a_passage_with_no_path_has_its_title_and_headings():
    assert Passage(text="Low.", title="Lease", heading="Rent").caption == "Lease > Rent"
