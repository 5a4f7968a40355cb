// The list of documents, with upload, progress and removal.
import * as api from "./api.js";
import { byId, counted, fileName, h } from "./dom.js";

const SHOWN = 100;
let timer;
let uploads = Promise.resolve();

export async function refresh() {
  const match = byId("match").value;
  const listing = await api.get("documents", { match, limit: SHOWN }).catch((error) => {
    byId("more").textContent = error.message;
  });
  if (!listing || match !== byId("match").value) return;
  const { documents, total, passages, unembedded } = listing;
  const list = byId("documents");
  const state = JSON.stringify(documents);
  // Redrawing an unchanged list would take the keyboard's place in it away.
  if (list.state !== state) Object.assign(list, { state }).replaceChildren(...documents.map(row));
  const hidden = total - documents.length;
  byId("more").textContent = hidden ? `And ${hidden.toLocaleString("en")} more.` : total ? "" : "None.";
  if (!match) {
    byId("match").hidden = total <= 10;
    byId("holdings").textContent = passages
      ? `It searches ${counted(total, "document")}, shows each step, and quotes what it relies on.`
      : "There are no documents yet. Upload some, or drop them on this page.";
  }
  const embedding = Object.assign(byId("embedding"), { hidden: !unembedded });
  embedding.firstChild.textContent = `Searching by keywords while ${counted(unembedded, "passage")} are embedded`;
  embedding.lastChild.value = Math.max(1 - unembedded / (passages || 1), 0);
  clearTimeout(timer);
  if (unembedded) timer = setTimeout(refresh, 2000);
}

function row({ source, passages, problem, uploaded }) {
  const name = fileName(source);
  async function remove() {
    const fate = uploaded ? "The uploaded copy is deleted." : "The file itself stays where it is.";
    if (!confirm(`Take ${name} out of the index? ${fate}`)) return;
    await api.remove(source).catch(complain);
    await refresh();
    byId("upload").focus();
  }
  const folder = uploaded ? "uploaded" : source.split(/[\\/]/).at(-2);
  const about = problem ? h("span.problem", {}, problem) : h("span.faint", {}, `${folder} · ${counted(passages, "passage")}`);
  return h(
    "li",
    {},
    h("div", { title: source }, h("span.name", {}, name), about),
    h("button.remove", { ariaLabel: `Remove ${name}`, title: "Remove", onclick: remove }, "×"),
  );
}

function complain(error) {
  const dismiss = h("button.remove", { ariaLabel: "Dismiss", onclick: () => item.remove() }, "×");
  const item = byId("jobs").appendChild(h("li", {}, h("div.problem", {}, error.message), dismiss));
}

/** Files go one at a time, in the order in which they were chosen. */
function upload(files) {
  for (const file of files) {
    const [stage, bar] = [h("span.faint", {}, "Waiting"), h("progress", { value: 0, ariaLabel: file.name })];
    const job = byId("jobs").appendChild(h("li", {}, h("div", {}, h("span.name", {}, file.name), stage, bar)));
    function progress(share) {
      stage.textContent = share < 1 ? "Sending" : "Reading";
      share < 1 ? (bar.value = share) : bar.removeAttribute("value");
    }
    uploads = uploads.then(() => api.upload(file, progress)).then(refresh, complain).then(() => job.remove());
  }
}

byId("upload").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  upload([...target.files]);
  target.value = "";
};
byId("match").oninput = refresh;
document.ondragover = (event) => event.dataTransfer.types.includes("Files") ? event.preventDefault() : undefined;
document.ondrop = (event) => {
  if (event.dataTransfer.files.length) event.preventDefault();
  upload([...event.dataTransfer.files]);
};
