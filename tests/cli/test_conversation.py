"""`ask` with no question."""

import os
import re
import select
import sys
from pathlib import Path

import pytest
from support.fake_server import says
from support.processes import running
from support.scripted import FACTS, FIRST, LAST, QUESTION, SECOND


def test_without_a_terminal_it_needs_a_question(cli):
    result = cli("ask")
    assert (result.returncode, "give a QUESTION" in result.stderr) == (2, True)


def test_a_chat_model_gets_the_history_and_a_fault_ends_nothing(cli, server, write, monkeypatch):
    for title, text in FACTS.items():
        write(f"docs/{title}.md", f"# {title}\n\n{text}\n")
    typed = [
        "x" * 9000,
        QUESTION,
        "",
        "OK, thanks a lot!",
        "who?",
        "/new",
        QUESTION,
        "/quit",
        "never read",
    ]
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True, raising=False)
    monkeypatch.setattr("builtins.input", lambda *_: typed.pop(0))
    replies = (FIRST, SECOND, LAST, QUESTION, *[FIRST, SECOND, LAST] * 2)
    server.responses = list(map(says, replies))
    flags = ("--model", "openai:m", "--base-url", server.url, "--checker", "words")
    result = cli("ask", "docs", *flags, "--search", "keyword", "-k", 1)
    assert (result.returncode, typed, server.responses) == (0, ["never read"], [])
    assert result.stderr.count("Error:") == 1 and result.stdout.count("✓") == 3
    assert "Harbour Mutual" in server.bodies[3]["messages"][-1]["content"]
    assert "thanks" not in str(server.bodies) and "Ask away" in result.stderr
    assert f"Taking the question as: {QUESTION}" in result.stderr and "Search" not in result.stderr


@pytest.mark.posix
@pytest.mark.default_model
def test_in_a_real_terminal(office, example):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "autohop", "ask", "--index", office.path]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def said_to(keys):
        os.write(ours, keys.encode())
        seen = b""
        while not re.search(rb"\n(\x1b\[[\d;?]*\w)*> $", seen):
            assert select.select([ours], [], [], 300)[0], seen
            seen += os.read(ours, 4096)
        return seen.decode()

    with running(command, env=os.environ | {"TERM": "dumb"}, **streams) as process:
        os.close(theirs)
        try:
            assert "/quit" in said_to("")
            assert "Jølsen Elevator" in said_to("Who maintains our lifts?\n")
            assert "\nHarbour Mutual\r\n✓" in said_to("who insures them?\n")
            assert "Who maintains our lifts?" in said_to("\x10\x10\n")  # Two lines back.
            os.write(ours, b"\x04")
            assert process.wait(30) == 0
        finally:
            os.close(ours)


def test_a_path_alone_is_not_taken_for_the_question_outside_a_terminal(cli, write):
    write("docs/office/a.md", "Otters swim.")
    result = cli("ask", Path("docs", "office"))
    assert (result.returncode, "give a QUESTION" in result.stderr) == (2, True)
