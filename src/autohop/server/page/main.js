// The conversation on the page: asking, stopping, and going back to an earlier one.
import { verdict } from "./answer.js";
import * as api from "./api.js";
import { refresh } from "./documents.js";
import { byId, h } from "./dom.js";
import * as history from "./history.js";
import { turnView } from "./turn.js";

let takesFollowUps = false;
let conversation;
let running = null;

function show(chosen = { id: `${Date.now()}-${Math.random()}`, turns: [] }) {
  running?.abort();
  conversation = chosen;
  byId("turns").replaceChildren();
  for (const { question, events } of chosen.turns) {
    const view = appended(question);
    for (const event of events) view.show(...event);
  }
  byId("menu").ariaExpanded = "false";
  redraw();
  byId("question").focus();
}

function appended(question) {
  const view = turnView(question);
  byId("turns").append(view.element);
  return view;
}

function redraw() {
  const { turns } = conversation;
  byId("welcome").hidden = turns.length > 0;
  [byId("send").hidden, byId("stop").hidden] = [Boolean(running), !running];
  const next = takesFollowUps ? "Ask a follow-up" : "Ask another question";
  byId("question").placeholder = turns.length ? next : "Ask a question";
  byId("earlier").replaceChildren(...history.load().map(earlier));
}

function earlier(each) {
  const title = each.turns[0].question;
  function forget() {
    history.forget(each.id);
    each.id === conversation.id ? show() : redraw();
  }
  return h(
    "li",
    {},
    h("button.name", { title, ariaCurrent: `${each.id === conversation.id}`, onclick: () => show(each) }, title),
    h("button.remove", { ariaLabel: `Forget “${title}”`, title: "Forget", onclick: forget }, "×"),
  );
}

async function ask(question) {
  if (!takesFollowUps) show();
  const own = conversation;
  const exchanges = own.turns.map((turn) => ({ question: turn.question, answer: turn.events.at(-1)[1].answer ?? "" }));
  const events = [];
  own.turns.push({ question, events });
  const view = appended(question);
  const { signal } = (running = new AbortController());
  redraw();
  view.element.scrollIntoView();

  function happen(kind, data) {
    const isAtEnd = innerHeight + scrollY > document.documentElement.scrollHeight - 80;
    events.push([kind, data]);
    view.show(kind, data);
    if (isAtEnd) view.element.lastChild.scrollIntoView({ block: "nearest" });
  }
  try {
    for await (const event of api.ask({ question, history: exchanges }, signal)) happen(...event);
  } catch ({ message }) {
    const citations = events.flatMap(([, data]) => data.note?.citations ?? []);
    happen("answer", { answer: null, citations, stop_reason: signal.aborted ? "cancelled" : "error", error: message });
    if (!signal.aborted) byId("question").value ||= question;
  }
  byId("spoken").textContent = verdict(events.at(-1)[1]).slice(1).join(": ");
  if (document.activeElement === byId("stop")) byId("question").focus();
  running = null;
  history.keep(own);
  redraw();
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  const question = byId("question").value.trim();
  if (!question || running) return;
  byId("question").value = "";
  ask(question);
};
byId("question").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
};
document.onkeydown = ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog[open]")) running?.abort();
};
byId("stop").onclick = () => running?.abort();
byId("new").onclick = () => show();
byId("menu").onclick = ({ target }) => {
  target.ariaExpanded = `${target.ariaExpanded !== "true"}`;
};
addEventListener("focus", refresh);

show();
refresh();
takesFollowUps = (await api.get("health")).follow_ups;
