// One question on the page. Live events and stored ones are shown by the same code.
import { answerCard } from "./answer.js";
import { counted, h, place } from "./dom.js";
import { openPassage } from "./reader.js";

export function turnView(question) {
  const steps = h("ol.steps");
  const summary = h("summary.busy", {}, "Waiting for the server…");
  const element = h("article", {}, h("h2", { dir: "auto" }, question), h("details", { open: true }, summary, steps));
  const add = (...parts) => steps.appendChild(h(...parts));
  let searches = 0;

  const handlers = {
    started() {
      summary.textContent = "Working…";
    },
    reasoning({ text }) {
      (steps.querySelector(".reasoning:last-child") ?? add("li.reasoning", { dir: "auto" })).append(text);
    },
    searching({ query }) {
      add("li.search", {}, h("span.faint", {}, `Search ${++searches}`), h("strong", { dir: "auto" }, query));
    },
    found({ passages }) {
      const chip = (each) => h("button", { title: each.text, onclick: () => openPassage(each) }, place(each));
      add("li.found", {}, passages.length ? passages.map(chip) : h("span.faint", {}, "Nothing new."));
    },
    noted({ note }) {
      for (const { quote } of note.citations) add("li.checked", {}, "Checked: ", h("q", { dir: "auto" }, quote));
      if (!note.citations.length) add("li.doubt", {}, `No quotation for: ${note.text}`);
    },
    recalled({ query, text }) {
      add("li.doubt", {}, `From memory, not from the documents: ${query} ${text}`);
    },
    corrected({ reason }) {
      add("li.doubt", {}, reason);
    },
    answer(result) {
      const seconds = result.usage ? ` in ${result.usage.seconds.toFixed(1)} s` : "";
      summary.textContent = counted(searches, "search", "searches") + seconds;
      summary.className = "";
      summary.parentElement.hidden = !steps.children.length;
      // On a phone, the steps would push the answer off the screen.
      if (matchMedia("(max-width: 52rem)").matches) summary.parentElement.open = false;
      element.append(answerCard(question, result));
    },
  };
  return { element, show: (kind, data) => handlers[kind]?.(data) };
}
