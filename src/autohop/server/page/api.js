import { byId } from "./dom.js";

const UNREACHABLE = "The server can't be reached.";
let unlocking = null;

function credentials() {
  const key = sessionStorage.getItem("autohop.key");
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** Asks for the key once, however many requests wait for it. Gives false if none was typed. */
function unlock() {
  const dialog = byId("unlock");
  return (unlocking ??= new Promise((resolve) => {
    byId("wrong-key").hidden = !sessionStorage.getItem("autohop.key");
    dialog.returnValue = byId("key").value = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem("autohop.key", byId("key").value);
      unlocking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  }));
}

async function failure(response) {
  const said = (await response.json().catch(() => null))?.error?.message;
  return new Error(said ?? `The server answered ${response.status}.`);
}

async function send(path, { headers, ...options }) {
  const response = await fetch(path, { ...options, headers: { ...headers, ...credentials() } }).catch(
    () => Promise.reject(new Error(UNREACHABLE)),
  );
  if (response.ok) return response;
  const error = await failure(response);
  if (response.status === 401 && (await unlock())) return send(path, { headers, ...options });
  throw error;
}

export const get = async (path, query) => (await send(`${path}?${new URLSearchParams(query)}`, {})).json();

export const remove = (source) => send(`documents?${new URLSearchParams({ source })}`, { method: "DELETE" });

/** Yields `[kind, data]` for each event, up to and with the answer. */
export async function* ask(question, signal) {
  const body = JSON.stringify({ ...question, stream: true });
  const headers = { "Content-Type": "application/json" };
  const response = await send("ask", { method: "POST", headers, body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error("The connection broke before the answer came.");
    const messages = (rest + value).split("\n\n");
    rest = messages.pop();
    for (const message of messages) {
      const [, kind, data] = message.match(/^event: (\w+)\ndata: (.*)$/);
      if (kind === "error") throw new Error(JSON.parse(data).error.message);
      yield [kind, JSON.parse(data)];
      if (kind === "answer") return;
    }
  }
}

/** Only XMLHttpRequest tells how much has been sent. */
export function upload(file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const form = new FormData();
    form.append("file", file);
    request.open("POST", "documents");
    for (const header of Object.entries(credentials())) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error(`${file.name}: it couldn't be sent.`));
    request.onload = async () => {
      const { status, responseText } = request;
      status === 201 ? resolve() : reject(await failure(new Response(responseText, { status })));
    };
    request.send(form);
  });
}
