// A passage in its document, with the quotation marked.
import * as api from "./api.js";
import { byId, fileName, h } from "./dom.js";

/** Lines that an editor broke would look ragged at another width. The length stays the same. */
const unwrapped = (text, source) =>
  /\.(md|markdown|txt|text)$/i.test(source) ? text.replace(/\n(?<=[^\n|]{60}\n)(?![\s#>|*+`-]|\d+[.)] )/g, " ") : text;

/** The result of a query, or the list of documents. */
const COMPUTED = /^(query|list)-\d+$/;

export async function openPassage({ source, location, id, quote, text: own }) {
  let title = fileName(source);
  let parts;
  try {
    const { before, passage, after } = await api.get("passage", { source, id });
    title = passage.title || title;
    const at = quote ? passage.text.indexOf(quote) : 0;
    if (at < 0) throw new Error("the document has changed since");
    const whole = unwrapped(before + passage.text + after, source);
    const [start, end] = [before.length, before.length + passage.text.length];
    const [from, to] = [start + at, start + at + (quote?.length ?? 0)];
    const marked = [whole.slice(start, from), quote && h("mark", {}, whole.slice(from, to)), whole.slice(to, end)];
    parts = [whole.slice(0, start), h("span.passage", {}, marked), whole.slice(end)];
  } catch (error) {
    const problem = h("p.problem", {}, `It can't be shown in place: ${error.message}`);
    parts = COMPUTED.test(id) ? [quote ?? own] : [problem, quote && h("mark", {}, quote)];
  }
  byId("reader-title").textContent = title;
  byId("reader-place").textContent = [source, location].filter(Boolean).join(" · ");
  const text = byId("reader-text");
  text.replaceChildren(...parts.filter(Boolean));
  byId("reader").showModal();
  (text.querySelector("mark") ?? text.querySelector(".passage"))?.scrollIntoView({ block: "center" });
}
