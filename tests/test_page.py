"""The web page, in Chromium."""

import json
from contextlib import contextmanager

import pytest
from judging import NOTHING, SURE, UNSURE, Judging
from playwright.sync_api import expect, sync_playwright
from real_servers import program
from scripted import QUESTION, Scripted
from served import TWO_HOPS, Endless, served

from autohop.server.guard import Policy

expect.set_options(timeout=30_000)


@pytest.fixture
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser):
    """No visit may throw an error, break the page's own policy, or send a request elsewhere."""

    @contextmanager
    def visit(model, path="/", width=1200, scheme="light", **options):
        with served(model, **options) as client:
            page = browser.new_page(viewport={"width": width, "height": 700}, color_scheme=scheme)
            faults, home = [], (str(client.base_url), "data:", "blob:")
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
            page.on("request", lambda sent: sent.url.startswith(home) or faults.append(sent.url))
            page.goto(f"{client.base_url}{path}", wait_until="networkidle")
            yield page
            page.close()
        assert faults == []

    return visit


def ask(page, question=QUESTION):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def test_asking_and_opening_a_citation_by_keyboard(visit):
    with visit(Scripted(*TWO_HOPS)) as page:
        page.keyboard.type(QUESTION + "\n")
        expect(page.locator(".grounded .text")).to_have_text(
            "Jølsen is insured by Harbour Mutual 2."
        )
        expect(page.locator(".search strong")).to_have_text(["lifts", "Jølsen insured"])
        expect(page.locator(".found")).to_contain_text(["lifts.md", "jolsen.md"])
        for _ in range(4):
            page.keyboard.press("Shift+Tab")
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text("Our lifts are maintained by Jølsen Elevator.")
        expect(page.locator("#reader-text")).to_contain_text("There are two 🛗 lifts. Our lifts")
        page.keyboard.press("Escape")
        expect(page.locator(".citations button").first).to_be_focused()


def test_earlier_questions_follow_ups_and_saving(visit):
    model = Scripted(*TWO_HOPS, "When was Harbour Mutual founded?", "Search: founded", "Not found")
    with visit(model) as page:
        ask(page)
        expect(page.locator(".grounded")).to_be_visible()
        page.reload(wait_until="networkidle")
        page.get_by_role("button", name=QUESTION, exact=True).click()
        saved = {}
        for kind in ("Markdown", "JSON"):
            with page.expect_download() as download:
                page.get_by_text(f"Save as {kind}").click()
            saved[kind] = download.value.path().read_text("utf-8")
        assert saved["Markdown"].startswith(f"# {QUESTION}\n\nJølsen is insured by Harbour Mutual")
        assert len(json.loads(saved["JSON"])["citations"]) == 2
        ask(page, "When were they founded?")
        expect(page.locator(".label")).to_have_text(["✓ From your documents", "Not found"])
        assert "Answer: Jølsen is insured by Harbour Mutual" in model.prompt(3)
        page.get_by_title("Forget").click()
        expect(page.locator("#earlier li, article")).to_have_count(0)


def test_an_answer_from_memory_looks_different(visit):
    model = Scripted("Search: Peru", "Answer: It is Lima.", "Answer: It is Lima.")
    with visit(model, recall=True) as page:
        ask(page, "What is the capital of Peru?")
        expect(page.locator(".label")).to_contain_text("From the model's memory")
        expect(page.locator(".answer")).to_have_css("border-top-style", "dashed")


def test_steps_arrive_before_the_end_and_stop_stops_the_model(visit):
    with visit(model := Endless()) as page:
        ask(page)
        expect(page.locator(".reasoning")).to_contain_text("a good while")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator(".label")).to_have_text("Stopped")
        assert model.ended.acquire(timeout=30)
        expect(page.get_by_role("button", name="Ask", exact=True)).to_be_visible()


def test_upload_and_removal_on_a_dark_phone_with_a_key(visit, write):
    long = "otter" * 40 + ".txt"
    with visit(Scripted(*TWO_HOPS), width=340, scheme="dark", policy=Policy("sesame")) as page:
        page.keyboard.type("wrong\n")
        expect(page.get_by_text("That key was refused")).to_be_visible()
        page.keyboard.type("sesame\n")
        expect(page.locator("#holdings")).to_contain_text("2 documents")
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 28)")
        ask(page, f"{QUESTION} {long}")
        expect(page.locator(".grounded")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.get_by_text("Documents and history").click()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload").click()
        chooser.value.set_files([write("bad.pdf", "Not a PDF."), write(long, "An otter.")])
        expect(page.locator("#documents .name")).to_have_text([long, "jolsen.md", "lifts.md"])
        expect(page.locator("#jobs .problem")).to_contain_text("bad.pdf: ")
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_label(f"Remove {long}").click()
        expect(page.locator("#documents .name")).to_have_text(["jolsen.md", "lifts.md"])


def test_text_stays_text(visit, write):
    bait = "<img src=x onerror=alert(1)><b>otter"
    model = Scripted(f"Thought: {bait}\nSearch: {bait}", f"Note: {bait} [1]\nAnswer: {bait}")
    with visit(model, paths=[write(f"docs/{bait}.txt", bait)]) as page:
        ask(page, bait)
        page.locator(".citations button").click()
        for part in (
            "article h2",
            ".reasoning",
            ".search",
            ".found",
            ".text",
            "mark",
            "#documents",
        ):
            expect(page.locator(part).first).to_contain_text(bait)
        expect(page.locator("b, img[src=x]")).to_have_count(0)


def test_the_openapi_page_needs_no_other_host(visit):
    with visit(Scripted(), "/docs") as page:
        expect(page.locator(".opblock-summary-path").first).to_have_text("/ask")


def test_sure_unsure_and_not_found_look_different(visit):
    with visit(Judging(*SURE, *UNSURE, *NOTHING), reranker="none") as page:
        for style, label in [
            ("grounded", "✓ From your documents, 99% sure"),
            ("unsupported", "Possibly, but only 60% sure: read the quotations"),
            ("missing", "Not found"),
        ]:
            ask(page, "Who maintains our lifts?")
            expect(page.locator(f".{style} .label")).to_have_text(label)
            expect(page.locator(f".{style} .closest")).to_have_count(int(style != "grounded"))
        page.locator(".missing .closest button").first.click()
        expect(page.locator("#reader-text")).to_contain_text("Our lifts are maintained by")
