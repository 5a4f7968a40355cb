// Earlier conversations, newest first, kept in this browser alone.
// Each is `{id, turns: [{question, events: [[kind, data]]}]}`, and the key has the format's version.

const KEY = "autohop.history.1";
const MOST = 200;

export const load = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const forget = (id) => store(load().filter((each) => each.id !== id));

export const keep = (conversation) => store([conversation, ...load().filter(({ id }) => id !== conversation.id)]);

/** When the browser's storage is full, the oldest go. */
function store(conversations) {
  try {
    localStorage.setItem(KEY, JSON.stringify(conversations.slice(0, MOST)));
  } catch {
    if (conversations.length > 1) store(conversations.slice(0, -1));
  }
}
