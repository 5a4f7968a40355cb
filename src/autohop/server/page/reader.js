// A passage in its document, with the quotation marked.
import * as api from "./api.js";
import { byId, fileName, h } from "./dom.js";

/** Lines that an editor broke would look ragged at another width. The length stays the same. */
const unwrapped = (text, source) =>
  /\.(md|markdown|txt|text)$/i.test(source) ? text.replace(/\n(?<=[^\n|]{60}\n)(?![\s#>|*+`-]|\d+[.)] )/g, " ") : text;

/** The result of a query, or the list of documents. */
const COMPUTED = /^(query|list)-\d+$/;

const ROW = /^(?:(.*), )?rows? ([\d-]+)$/;
const reader = byId("reader");

export async function openPassage({ source, location, id, quote, text: own }) {
  let title = fileName(source);
  let parts;
  try {
    const opening = [...(quote ?? own.split(/(?<=[.!?])\s/)[0])].slice(0, 300).join("");
    const { passage, passages } = await api.get("passage", { source, id, quote: opening });
    [title, location] = [passage.title || title, passage.location];
    if (quote && !passage.text.includes(quote)) throw new Error("the document has changed since");
    parts = passages.flatMap((each, at) => [...signposts(each, passages[at - 1]), paragraph(each, each.id === passage.id, quote)]);
  } catch (error) {
    const problem = h("p.problem", {}, `It can't be shown in place: ${error.message}`);
    parts = COMPUTED.test(id) ? [quote ?? own] : [problem, quote ? h("mark", {}, quote) : own];
  }
  byId("reader-title").textContent = title;
  byId("reader-place").textContent = [source, location].filter(Boolean).join(" · ");
  const text = byId("reader-text");
  text.replaceChildren(...parts.filter(Boolean));
  if (!reader.open) history.pushState("reader", "");
  reader.showModal();
  (text.querySelector("mark") ?? text.querySelector(".passage"))?.scrollIntoView({ block: "center" });
}

/** The page, slide or sheet. */
const leaf = ({ location }) => location.match(/^(?:page|slide) \d+/)?.[0] ?? location.match(ROW)?.[1];

/** What begins with this passage. */
function signposts(passage, previous = { location: "", heading: "" }) {
  const [name, earlier] = [leaf(passage), previous.heading.split(" > ")];
  const headings = passage.heading.split(" > ").filter((each) => each && each !== name && !earlier.includes(each));
  return [name && name !== leaf(previous) && h("p.leaf", {}, name), ...headings.map((each) => h("h3", {}, each))];
}

function paragraph({ text, source, location }, isCited, quote) {
  const [whole, row] = [unwrapped(text, source), location.match(ROW)?.[2]];
  const [from, to] = isCited && quote ? [text.indexOf(quote), text.indexOf(quote) + quote.length] : [0, 0];
  const parts = [whole.slice(0, from), to && h("mark", {}, whole.slice(from, to)), whole.slice(to)];
  return h(isCited ? "p.passage" : "p", {}, row && h("span.row", {}, row), parts);
}

// While it is open it has an entry in the browser's history, so that Back closes it.
addEventListener("popstate", () => reader.close());
reader.onclose = () => {
  if (history.state === "reader") history.back();
};
