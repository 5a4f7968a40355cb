// One question on the page. Live events and stored ones are shown by the same code.
import { answerCard } from "./answer.js";
import { counted, h, place } from "./dom.js";
import { openPassage } from "./reader.js";

/** A model's own numbers for passages, which are not those of the answer's citations. */
const PASSAGE_NUMBERS = / ?\[\d+(?:, ?\d+)*\]/g;
const STATES = { searching: "Searching", retrying: "Retrying the model" };

export function turnView({ question, label }, retry) {
  const steps = h("ol.steps");
  const summary = h("summary.busy");
  const element = h(
    "article",
    {},
    h("h2", { dir: "auto" }, question),
    label && h("p.faint", {}, `Only in ${label}`),
    h("details", { open: true }, summary, steps),
  );
  const add = (...parts) => steps.appendChild(h(...parts));
  const checked = [];
  const began = Date.now();
  let [searches, state] = [0, "Waiting for the server"];
  const tick = () => (summary.textContent = `${state}… ${Math.floor((Date.now() - began) / 1000)} s`);
  const clock = setInterval(tick, 1000);
  tick();

  const handlers = {
    retrying({ cause, seconds }) {
      add("li.doubt", {}, `${cause}. Trying again in ${Math.ceil(seconds)} s.`);
    },
    reasoning({ text }) {
      const item = steps.querySelector(".reasoning:last-child") ?? add("li.reasoning", { dir: "auto" });
      item.textContent = (item.textContent + text).replace(PASSAGE_NUMBERS, "");
    },
    searching({ query }) {
      add("li.search", {}, h("span.faint", {}, `Search ${++searches}`), h("strong", { dir: "auto" }, query));
    },
    found({ passages }) {
      const chip = (each) => h("button", { title: each.text, onclick: () => openPassage(each) }, place(each));
      add("li.found", {}, passages.length ? passages.map(chip) : h("span.faint", {}, "Nothing new."));
    },
    noted({ note }) {
      for (const each of note.citations) {
        checked.push([each, add("li.checked", {}, "Checked: ", h("q", { dir: "auto" }, each.quote))]);
      }
      if (!note.citations.length) add("li.doubt", {}, `No quotation for: ${note.text}`);
    },
    recalled({ query, text }) {
      add("li.doubt", {}, `From memory, not from the documents: ${query} ${text}`);
    },
    corrected({ reason }) {
      add("li.doubt", {}, reason);
    },
    answer(result) {
      clearInterval(clock);
      for (const [{ quote, source }, item] of checked) {
        const number = 1 + result.citations.findIndex((each) => each.quote === quote && each.source === source);
        if (number) item.append(" ", h("span.marker", {}, `${number}`));
      }
      const seconds = result.usage ? ` in ${result.usage.seconds.toFixed(1)} s` : "";
      summary.textContent = counted(searches, "search", "searches") + seconds;
      summary.className = "";
      summary.parentElement.hidden = !steps.children.length;
      // On a phone, the steps would push the answer off the screen.
      if (matchMedia("(max-width: 52rem)").matches) summary.parentElement.open = false;
      element.append(answerCard(question, result, retry));
    },
  };
  function show(kind, data) {
    state = STATES[kind] ?? "Waiting for the model";
    tick();
    handlers[kind]?.(data);
  }
  return { element, show };
}
