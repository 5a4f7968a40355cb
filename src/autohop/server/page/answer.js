// How a question ended, with its citations.
import { complain, h, place } from "./dom.js";
import { openPassage } from "./reader.js";

const NO_ANSWER = {
  not_found: ["missing", "Not found", "The documents don't seem to say. Other words may find it."],
  budget: ["missing", "Not found", "The searches ran out before the answer was found."],
  repeated: ["missing", "Not found", "The model kept repeating a search."],
  unparsable: ["failed", "No answer", "The model didn't keep to the format. A larger one may."],
  deadline: ["missing", "Out of time", "The deadline passed."],
  cancelled: ["missing", "Stopped", "It was stopped before it had an answer."],
};
const MARKS = { "[not from the documents]": "span.flag", "[not checked]": "span.flag", "[worked out]": "span.faint" };

/** The style, the label and the text. */
export function verdict({ answer, grounded, confidence, citations, stop_reason, error, missing, sentences = [] }) {
  const has = (status) => sentences.some((each) => each.status === status);
  if (missing) return ["missing", "Not found", missing];
  if (!answer) return NO_ANSWER[stop_reason] ?? ["failed", "Failed", error];
  const sure = typeof confidence === "number" && `${Math.min(Math.round(100 * confidence), 99)}% sure`;
  if (grounded) return ["grounded", `✓ From your documents${sure ? `, ${sure}` : ""}${has("worked_out") ? ", in part worked out" : ""}`, answer];
  if (sure) return ["unsupported", `Possibly, but only ${sure}: read the quotations`, answer];
  if (sentences.length && !has("unsupported")) return ["unsupported", "Not fully checked", answer];
  const label = citations.length ? "Only partly from your documents" : "From the model's memory, not your documents";
  return ["unsupported", `⚠ ${label}`, answer];
}

export function answerCard(question, result, retry) {
  const [style, label, text] = verdict(result);
  const { answer, citations, closest = [], incomplete = [] } = result;
  return h(
    `section.answer.${style}`,
    { ariaLabel: "Answer" },
    h("p.label", {}, label),
    h(answer && answer.length < 120 && !answer.includes("\n") ? "div.text.short" : "div.text", { dir: "auto" }, answer ? body(result) : text),
    incomplete.length > 0 && h("p.faint", {}, `This may be incomplete: ${incomplete.join("; ")}.`),
    !answer && citations.length > 0 && h("p.faint", {}, "Evidence so far:"),
    citations.length > 0 && h("ol.citations", {}, citations.map(citation)),
    closest.length > 0 && h("p.faint", {}, "Closest passages:"),
    closest.length > 0 && h("ol.citations.closest", {}, closest.map(nearby)),
    ["error", "deadline", "cancelled"].includes(result.stop_reason) && h("p", {}, h("button", { onclick: retry }, "Try again")),
    result.markdown && saving(question, result),
  );
}

const open = (each) => () => openPassage({ ...each, id: each.passage_id });

const TAGS = new Set("p ul ol li strong em s blockquote code pre table thead tbody tr th td hr br".split(" "));

/** Prose has its own markers. A short answer rests on all the quotations. */
function body({ answer, rendered, citations, grounded, form }) {
  let isMarked = false;
  const marker = (number) =>
    h("button.marker", { ariaLabel: `Citation ${number}`, onclick: open(citations[number - 1]) }, `${number}`);
  const marked = (text) =>
    text.split(/(\[\d+\]|\[(?:not from the documents|not checked|worked out)\])/).map((part, index) => {
      if (index % 2 === 0) return part;
      isMarked = true;
      if (MARKS[part]) return h(MARKS[part], {}, part.slice(1, -1));
      return citations[part.slice(1, -1) - 1] ? marker(part.slice(1, -1)) : part;
    });
  function built(node) {
    if (typeof node === "string") return marked(node);
    const { tag, children, start } = node;
    const inside = tag === "code" || tag === "pre" ? children : children.flatMap(built);
    return h(TAGS.has(tag) ? tag : "h3", start === undefined ? {} : { start }, inside);
  }
  // In the documents' own sentences, "[2]" is theirs and not ours.
  const parts = form === "quoted" ? [answer] : (rendered ?? [answer]).flatMap(built);
  return isMarked || !grounded ? parts : [...parts, " ", ...citations.map((_, index) => marker(index + 1))];
}

function citation(each, index) {
  const quoted = h("span", {}, h("q", { dir: "auto" }, each.quote), h("span.faint", {}, place(each)));
  return h("li", {}, h("button", { onclick: open(each) }, h("span.marker", {}, `${index + 1}`), quoted));
}

function nearby(passage) {
  const quoted = h("span", {}, h("q", { dir: "auto" }, passage.text), h("span.faint", {}, place(passage)));
  return h("li", {}, h("button", { onclick: () => openPassage(passage) }, quoted));
}

function saving(question, { markdown, rendered, ...result }) {
  const name = (question.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["answer"]).slice(0, 8).join("-");
  const save = (label, suffix, text) =>
    h("button", { onclick: () => download(`${name}.${suffix}`, text) }, `Save as ${label}`);
  const heading = question.replace(/\s+/g, " ").replace(/[\\`*_[\]<&~$#]/g, "\\$&");
  return h(
    "p.saving",
    {},
    h("button", { onclick: ({ target }) => copy(markdown, target) }, "Copy with sources"),
    save("Markdown", "md", `# ${heading}\n\n${markdown}\n`),
    save("JSON", "json", JSON.stringify({ question, ...result }, null, 2)),
  );
}

/** `navigator.clipboard` is missing on a page that comes over plain HTTP from another machine. */
function copy(text, button) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.execCommand("copy") ? (button.textContent = "Copied") : complain("The browser refused to copy.");
  document.oncopy = null;
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
