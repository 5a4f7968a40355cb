"""Mail, chats, calendars and contacts: all that they hold, and who said it."""

import base64
import json
import struct
from datetime import UTC, datetime
from email.message import EmailMessage

import compressed_rtf
import pytest
from support import samples
from support.real_servers import program

WORDS = "The certificate number is 58213."
EVENT = """BEGIN:VCALENDAR
X-WR-TIMEZONE:Europe/Berlin
BEGIN:VEVENT
SUMMARY:Boiler check
{}
END:VEVENT
END:VCALENDAR
"""


def mail(body, subtype="plain"):
    message = EmailMessage()
    message["Subject"], message["From"] = "Fence", "Jon Vale <jon@example.org>"
    message["To"] = "Mira Holt <mira@example.org>"
    message.set_content(body, subtype)
    return message


def under(read, word):
    [heading] = [passage.heading for passage in read.passages if word in passage.text]
    return heading.removeprefix("Fence > ")


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        (
            "plain",
            "On 2 March Mira Holt wrote:\n> I can\n> pay 900.\nI need 1200.\n\n> By May?\n\nNo.",
        ),
        (
            "html",
            "On 2 March Mira Holt wrote:<blockquote type=cite>I can pay 900.</blockquote>"
            "I need 1200.<blockquote type=cite>By May?</blockquote>No.",
        ),
    ],
)
def test_an_inline_reply_says_who_wrote_each_line(read, subtype, body):
    [text] = read.texts("a.eml", bytes(mail(body, subtype)))
    assert text.split("\n\n")[2:] == [
        "Mira Holt wrote: “I can pay 900.”",
        "Jon Vale replied: I need 1200.",
        "Mira Holt wrote: “By May?”",
        "Jon Vale replied: No.",
    ]


@pytest.mark.parametrize(
    "history",
    [
        "<div>On Mar 2, 2026 at 9:15\u202fAM Ada Pike &lt;<a>ada@example.org</a>&gt; wrote:<br>"
        '</div><blockquote class="gmail_quote">I can pay 900.</blockquote>',
        "<blockquote type=cite>On 2 Mar 2026, at 09:15, Ada Pike &lt;ada@example.org&gt; wrote:"
        "<br><br></blockquote><blockquote type=cite>I can pay 900.</blockquote>",
        "<blockquote type=cite><p>On 2 Mar 2026, at 09:15, Ada Pike wrote:<p>I can pay 900.",
        "<hr><b>From:</b> Ada Pike &lt;ada@example.org&gt;<br><b>Sent:</b> 2 March 2026<br>"
        "<b>To:</b> Jon Vale<p>I can pay 900.",
        "<p>Am 02.03.26 um 09:15 schrieb Ada Pike:<blockquote type=cite>I can pay 900.",
        "<div class=yahoo_quoted><div>On 2 March 2026 at 09:15:00 GMT, Ada Pike &lt;a@b.org&gt; "
        "wrote:</div><div>I can pay 900.",
    ],
    ids=["Gmail", "iPhone", "Apple", "Outlook", "Thunderbird", "Yahoo"],
)
def test_an_earlier_message_stands_under_its_author(read, history):
    read("a.eml", bytes(mail(f"<div>I need 1200.</div>{history}", "html")))
    assert (under(read, "1200"), under(read, "900")) == ("From Jon Vale", "Quoted from Ada Pike")


@pytest.mark.parametrize(
    "lines", ["From: Hull\nTo: York\nDate: 2 March\nSeat: 14", "In 2019 the surveyor wrote:"]
)
def test_the_senders_own_words_are_not_taken_for_anothers(read, lines):
    read("a.eml", bytes(mail(f"Hello.\n\n{lines}\n\nI need 1200.")))
    assert under(read, "1200") == "From Jon Vale"


def test_quotations_within_quotations(read):
    body = """I need 1200.

On Mon, 2 Mar 2026 at 09:15, Ada Pike <ada@example.org>
wrote:

> I can pay 900.
>
> On 1 Mar 2026, Bo Lind wrote:
>> It cost 700.

--
Jon, 555 0141"""
    read("a.eml", bytes(mail(body)))
    assert [under(read, word) for word in ("900", "700", "0141")] == [
        *("Quoted from Ada Pike", "Quoted from Bo Lind", "From Jon Vale")
    ]


def test_the_date_comes_before_a_long_list_of_recipients(read):
    head = f"Subject: {'Long ' * 30}\nTo: {'ann@example.org, ' * 99}\n"
    head += "Date: Mon, 2 Mar 2026 09:15:00 +0100\n\nHello."
    assert read.texts("a.eml", head)[0].startswith("Date: Mon, 2 Mar 2026")


@pytest.mark.parametrize("separator", ["From ", "From - Mon Mar  2 09:15:00 2026", "From -"])
def test_a_mailbox_is_parted_only_at_its_separators(read, separator):
    bodies = {"0001": "From 9:30 we meet.\n\nFrom \nMira", "0009": "Deleted.", "0000": "Last."}
    box = "".join(
        f"{separator}\r\nX-Mozilla-Status: {status}\r\nSubject: S\r\n\r\n{body}\r\n\r\n"
        for status, body in bodies.items()
    )
    assert read("a.mbox", box) == [
        ("message 1", "From 9:30 we meet.\n\nFrom\nMira"),
        ("message 3", "Last."),
    ]


def test_an_attached_message_in_base64(read):
    head = "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    inner = base64.encodebytes(b"Subject: Gate\n\nThe code is 7731.").decode()
    assert read("a.eml", head + inner) == [("attachment", "The code is 7731.")]


def test_messages_nested_past_the_limit_cost_only_the_innermost(read):
    content = "Subject: S\n\nInnermost."
    for n in range(11):
        parts = f"--{n}\n\nText {n}.\n--{n}\nContent-Type: message/rfc822\n\n{content}\n--{n}--"
        content = f"Content-Type: multipart/mixed; boundary={n}\n\n{parts}"
    assert read.texts("a.eml", content) == [f"Text {n}." for n in reversed(range(11))]
    assert read.gaps[0].endswith("nested deeper than the limit of 10 levels")


@pytest.mark.parametrize(
    "page", ["", "<html><style>p {color: red}</style><p>&nbsp;", "<a>View</a>"]
)
def test_the_plain_body_is_read_where_the_html_is_empty(read, page):
    message = mail("The fence will cost 1200 pounds.")
    message.add_alternative(page, subtype="html")
    assert read.texts("a.eml", bytes(message))[0].endswith("\n\nThe fence will cost 1200 pounds.")


@pytest.mark.parametrize(
    "subject",
    [b"=?big5?B?%s?=" % base64.b64encode("格式測試".encode("big5")), "格式測試".encode("big5")],
)
def test_big5(read, subject):
    head = b"Subject: %s\nContent-Type: text/plain; charset=big5\n\n" % subject
    assert read.texts("a.eml", head + "會議".encode("big5")) == ["會議"]
    assert read.passages[0].title == "格式測試"


def test_an_invitation_is_read_once_with_its_time_and_place(read):
    message, event = mail("Please come."), EVENT.format("DTSTART:20260302T130000Z\nLOCATION:Hall 2")
    message.add_alternative(event, subtype="calendar")
    message.add_attachment(event.encode(), "application", "ics", filename="invite.ics")
    assert read("a.eml", bytes(message))[1:] == [
        ("attachment, event 1", "Start: Monday 2 March 2026, 14:00 CET\nLocation: Hall 2")
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            'DTSTART;TZID="W. Europe Standard Time":20260302T090000\nDURATION:PT1H',
            "Start: Monday 2 March 2026, 09:00 CET\nEnd: Monday 2 March 2026, 10:00 CET",
        ),
        (
            "DTSTART;VALUE=DATE:20260302\nDTEND;VALUE=DATE:20260304\nSTATUS:CANCELLED",
            "Start: Monday 2 March 2026\nEnd: Tuesday 3 March 2026\nStatus: cancelled",
        ),
        (
            "RRULE:FREQ=MONTHLY;INTERVAL=2;BYDAY=-1FR;UNTIL=20261231\nEXDATE;VALUE=DATE:20260529",
            "Repeats: every 2 months on the last Friday until Thursday 31 December 2026\n"
            "Except on: Friday 29 May 2026",
        ),
        (
            "ATTENDEE;CN=Ada;PARTSTAT=DECLINED:mailto:a@b.org\nDESCRIPTION:Bring\\, ple\n ase",
            "Attendees: Ada <a@b.org> (declined)\n\nBring, please",
        ),
    ],
)
def test_events(read, lines, expected):
    assert read("a.ics", EVENT.format(lines)) == [("event 1", expected)]
    assert read.passages[0].heading == "Boiler check"


def test_a_damaged_time_costs_only_itself(read):
    assert read.texts(
        "a.ics", EVENT.format("DTSTART:soon\nRRULE:FREQ=WEEKLY;BYDAY=X\nLOCATION:Hall ")
    ) == ["Location: Hall"]
    assert read.gaps == ("event 1: DTSTART is damaged", "event 1: RRULE is damaged")


def test_contacts(read):
    cards = """BEGIN:VCARD
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:J=C3=
=B8lsen;Ada;;;
TEL;CELL:555 0141
END:VCARD
BEGIN:VCARD
N:Vale;Jon
FN:Jon Vale
item1.ADR;TYPE=work:;;1 Quay\\, rear;Hull;;;
PHOTO;ENCODING=b:AAAA
 BBBB
END:VCARD"""
    assert read("a.vcf", cards) == [
        ("contact 1", "Name: Ada Jølsen\nMobile phone: 555 0141"),
        ("contact 2", "Name: Jon Vale\nWork address: 1 Quay, rear, Hull"),
    ]


def test_a_picture_that_gmail_attaches_and_one_in_the_body_are_read(read):
    program("tesseract")
    message = mail('<p>See:</p><img src="cid:a"><p>Bye.</p><img src="cid:logo" width=120>', "html")
    for id, words in {"a": WORDS, "logo": "Fence Company", "b": "The code is 7731."}.items():
        picture = samples.screenshot(words)
        message.add_attachment(picture, "image", "png", filename=f"{id}.png", cid=f"<{id}>")
    body, attached = read("a.eml", bytes(message))
    assert body[1].endswith(f"See:\n\n{WORDS}\n\nBye.")
    assert (attached, read.gaps) == (("attachment b.png, page 1", "The code is 7731."), ())


def test_a_web_archive_and_apples_message(read, no_programs):
    archive = mail('<title>Rates</title><p>Café: £4</p><img src="a_files/1.png">', "html")
    where = ["Content-Location: file:///C:/a_files/1.png"]
    archive.add_related(samples.screenshot(WORDS), "image", "png", headers=where)
    assert read.texts("a.mhtml", bytes(archive)) == ["Café: £4"]
    assert (read.passages[0].title, "install Tesseract" in read.gaps[0]) == ("Rates", True)
    assert read.texts("a.emlx", b"18   \nSubject: S\n\nHello.<plist/>") == ["Hello."]


def moment(*parts):
    return int(
        (datetime(*parts, tzinfo=UTC) - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds() * 1e7
    )


ZONE = struct.pack("<6xH", 21) + "Eastern Standard Time".encode("utf-16-le")
RTF = rb"""{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag1 <table><tr><th>}Job
{\*\htmltag1 <th>}Fee\htmlrtf \par no\htmlrtf0 {\*\htmltag1 <tr><td>}Caf\'e9{\*\htmltag1 <td>}
\u8364?5}"""


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        (
            {0x1A: "IPM.Contact", 0x42: "Owner", 0x3A16: "Fence Co", 0x8083: "ada@example.org"},
            "Company: Fence Co\nE-mail: ada@example.org",
        ),
        (
            {0x820D: moment(2026, 3, 2, 18, 30), 0x825E: ZONE, 0x8208: "Hall 2"},
            "Start: Monday 2 March 2026, 13:30 EST\nLocation: Hall 2",
        ),
        (
            {0x820D: moment(2026, 3, 1, 23), 0x820E: moment(2026, 3, 3, 23), 0x8215: 1},
            "Start: Monday 2 March 2026\nEnd: Tuesday 3 March 2026",
        ),
        ({0x3FDE: 950, 0x1000: bytearray("會議".encode("big5"))}, "會議"),
        ({0x1000: "Job Fee Café €5", 0x1009: compressed_rtf.compress(RTF)}, "Job: Café; Fee: €5"),
        ({0x42: "Ada", 0x65: "/o=Firm/cn=ada", 0x5D02: "a@b.org"}, "From: Ada <a@b.org>"),
    ],
)
def test_outlook_items(read, properties, expected):
    assert read.texts("a.msg", samples.outlook(properties)) == [expected]


def test_a_message_attached_in_outlook(read):
    message = samples.outlook({0x1000: "See."}, {0x3001: "Gate", 0x3701: {0x1000: "It is 7731."}})
    assert read("a.msg", message) == [("message", "See."), ("attachment Gate", "It is 7731.")]


@pytest.mark.parametrize(
    ("stamp", "day"),
    [
        ("\u200e[23/03/2026, 9:16:30\u202fam] ", "23 March 2026"),
        ("3/23/26, 9:16 PM - ", "23 March 2026"),
        ("[23.03.26, 09:16:30] ", "23 March 2026"),
        ("2026/3/4 下午9:16 - ", "4 March 2026"),
        ("4/3/26, 9:16 p. m. - ", "4/3/26"),
    ],
)
def test_each_passage_of_a_chat_has_its_sender_and_its_day(read, stamp, day):
    small = f"{stamp}Jon Vale: Nothing much. See you later\r\n" * 30
    long = f"{stamp}Ada Pike: {'Here is the plan. ' * 50}\r\n\r\nI will bring the generator.\r\n"
    found = read("_chat.txt", small + long + small)
    assert all("Jon Vale: " in p.text[:45] for p in read.passages if p.heading == day)
    assert under(read, "generator") == f"{day} > From Ada Pike"
    assert found[-1][0].endswith("-63")


def test_slack_ids_become_names_or_are_named(read, write):
    said = {"type": "message", "user": "U01A", "text": "<@U02B> has it.", "ts": "1772445600.1"}
    read("office/2026-03-02.json", json.dumps([said]))
    assert read.gaps == ("no users.json above its folder has the names of its senders (U01A)",)
    people = [{"id": "U01A", "real_name": "Mira"}, {"id": "U02B", "profile": {"real_name": "Jon"}}]
    write("users.json", json.dumps(people))
    texts = read.texts("office/2026-03-02.json", json.dumps([said]))
    assert (texts, read.gaps) == (["from: Mira; time: 2026-03-02 10:00 UTC; text: Jon has it."], ())


def test_a_damaged_message_costs_a_mailbox_only_itself(read):
    nested = "".join(
        f"Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n" for n in range(1100)
    )
    box = "".join(
        f"From \nFrom: Jon\nSubject: Gate\n{each}\n" for each in (nested, "\nIt is 7731.")
    )
    assert read("a.mbox", box) == [("message 2", "From: Jon\n\nIt is 7731.")]
    assert read.gaps[0].startswith("message 1: nested deeper")


def test_a_contact_group_is_named(read):
    read("a.msg", samples.outlook({0x1A: "IPM.DistList", 0x3001: "Board"}))
    assert "members of a contact group" in read.gaps[0]


def test_a_name_with_a_no_break_space_is_still_the_authors(read):
    body = "On 1\xa0March\xa0Mira\xa0Holt wrote:\n> I can pay 900.\n\nI need 1200."
    assert "\nMira Holt wrote: “I can pay 900.”" in read.texts("a.eml", bytes(mail(body)))[0]


def test_an_attachments_name_stays_above_its_own_headings(read):
    message = mail("See the file.")
    message.add_attachment(f"# Quote\n\n## Terms\n\n{WORDS}", filename="Q-7.md")
    read("a.eml", bytes(message))
    assert under(read, "58213") == "Q-7.md > Quote > Terms"
