"""Synthesis with a scripted teacher, and the export of what it makes."""

import json
import random
from pathlib import Path

import pytest
from support.fake_server import error, says
from support.scripted import FACTS, PASSAGES, QUESTION, Scripted, search
from support.teacher import END, FIRST, INSURER, LIFTS, NEED, SECOND

from autohop.grounding.words import WordChecker
from autohop.models.meter import Meter
from autohop.reasoning.controller import Budget
from autohop.reasoning.dialect import DialectOptions
from autohop.reasoning.dialects.chat.dialect import ShortChat
from autohop.reasoning.loop import run
from autohop.research.datasets.layouts import Question
from autohop.research.synthesis.from_teacher import teach
from autohop.research.synthesis.journal import Dropped
from autohop.research.synthesis.teacher import Teacher
from autohop.research.training.chat_examples import chat_of


def taught(*replies, failure_rate=0, gold="Harbour Mutual", searches=6, labels=None):
    model = Scripted(*replies)
    teacher = Teacher(Meter(model), random.Random(0))
    question = Question("q", QUESTION, (gold,), labels or {})
    dialogue = teach(question, teacher, search, Budget(searches, 1), failure_rate)
    assert not model.replies
    return dialogue, model


def path(dialogue):
    return [(step.query, [note.text for note in step.notes]) for step in dialogue.trace.steps[:-1]]


def test_two_hops_from_the_question_and_answer_alone():
    dialogue, model = taught(*FIRST, *SECOND, END)
    assert path(dialogue) == [(LIFTS, ["Jølsen Elevator"]), (INSURER, ["Harbour Mutual"])]
    assert dialogue.answer == "Harbour Mutual"
    assert [request.temperature > 0 for request in model.requests[:5]] == [0, 1, 1, 1, 0]
    assert not any("Harbour" in model.prompt(number) for number in range(9))


def test_the_query_that_finds_the_answer_is_chosen_and_a_failed_one_may_stay():
    queries = ["Which lifts are there?", INSURER, INSURER]
    direct, _ = taught(*FIRST, NEED, *queries, "Harbour Mutual", END)
    assert path(direct)[1:] == [(INSURER, ["Harbour Mutual"])]
    stumbling, _ = taught(*FIRST, NEED, *queries, "Harbour Mutual", "unknown", END, failure_rate=1)
    assert path(stumbling)[1:] == [(queries[0], []), (INSURER, ["Harbour Mutual"])]


def test_a_known_sub_answer_ranks_a_query_first():
    labels = {"steps": [{"question": "?", "answer": "Jølsen Elevator"}]}
    first = [FIRST[0], "What was founded in 2009?", LIFTS, LIFTS, "Jølsen Elevator"]
    assert path(taught(*first, *SECOND, END, labels=labels)[0])[0][0] == LIFTS


def test_a_round_in_which_all_fail_is_kept_with_its_recovery():
    dialogue, _ = taught(*FIRST, NEED, *["Which lifts?"] * 3, "Acme", *SECOND[1:], END)
    assert [notes for _, notes in path(dialogue)] == [["Jølsen Elevator"], [], ["Harbour Mutual"]]


@pytest.mark.parametrize(
    ("replies", "options", "reason"),
    [
        ([FIRST[0], *[INSURER] * 3], {}, "a name that hadn't come up"),
        ([*FIRST, NEED, *[LIFTS] * 3], {}, "a repeat"),
        ([*FIRST, *SECOND, END], {"gold": "Northgate"}, "the answer was wrong"),
        ([*FIRST, END], {}, "wasn't in the passages"),
        ([*FIRST, NEED], {"searches": 1}, "the searches ran out"),
        ([END, *[LIFTS] * 3, "unknown", *["Which lifts?"] * 3, "unknown"], {}, "no search found"),
    ],
)
def test_why_a_question_is_dropped(replies, options, reason):
    with pytest.raises(Dropped, match=reason):
        taught(*replies, **options)


def test_an_exported_chat_is_what_a_model_sees_when_it_answers():
    chat = chat_of(taught(*FIRST, *SECOND, END)[0])
    student = Scripted(*(message.content for message in chat if message.role == "assistant"))
    *_, result = run(
        QUESTION, search, Meter(student), ShortChat(DialectOptions(WordChecker())), Budget(6, 1)
    )
    assert (result.answer, result.grounded) == ("Harbour Mutual", True)
    assert [request.messages for request in student.requests] == [chat[:2], chat[:4], chat[:6]]
    assert PASSAGES[1].text in chat[5].content


def test_a_stopped_run_resumes_reports_its_yield_and_exports(cli, write, server, tmp_path):
    write("corpus.jsonl", [{"id": t, "title": t, "text": text} for t, text in FACTS.items()])
    write("q.csv", f"question,answer\n{QUESTION},Nobody\n{QUESTION},Harbour Mutual\nWhy?,So\n")
    command = ["synthesize", "q.csv", "--corpus", "corpus.jsonl", "--search", "keyword", "-k", "1"]
    command += ["--teacher", "openai:m", "--base-url", server.url, "--out", "d.jsonl"]
    command += ["--workers", "1", "--limit", "2"]
    whole = [says(reply) for reply in (*FIRST, *SECOND, END)]
    server.responses = [*whole, error(401, "Bad key")]
    assert cli(*command, AUTOHOP_CACHE=str(tmp_path / "cache")).returncode == 1
    server.responses = whole
    told = cli(*command, AUTOHOP_CACHE=str(tmp_path / "cache")).stdout
    assert (
        "1 dialogues to d.jsonl, from 50% of 2 questions; dropped 1: the answer was wrong" in told
    )

    assert "Wrote 1 chats" in cli("export", "d.jsonl", "--out", "m.jsonl").stdout
    roles = [message["role"] for message in json.loads(Path("m.jsonl").read_bytes())["messages"]]
    assert roles == ["system", *["user", "assistant"] * 3]
    assert "would overwrite" in cli("export", "d.jsonl", "--out", "d.jsonl").stderr


def test_a_wrong_teacher_is_named_before_anything_is_indexed(cli, write, example, tmp_path):
    questions = write("q.jsonl", [{"question": "Who maintains our lifts?", "answer": "Jølsen"}])
    flags = ["--corpus", example, "--search", "keyword", "--teacher", "nobody", "--out", "d.jsonl"]
    refused = cli("synthesize", questions, *flags, AUTOHOP_CACHE=str(tmp_path / "cache"))
    assert (refused.returncode, "no model 'nobody'" in refused.stderr) == (2, True)
    assert not (tmp_path / "cache" / "indexes").exists()
