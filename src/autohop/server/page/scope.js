// What the next question may look in: everything, one folder, or the files that are ticked.
import { byId, counted, fileName, fill, h } from "./dom.js";

const FILES = "files";
const ticked = new Set();
const select = byId("scope");
let folders = {};

/** The paths, and how to call them. */
export function chosen() {
  if (!select.value) return {};
  return { within: select.value === FILES ? [...ticked] : [select.value], label: select.selectedOptions[0].text };
}

export function offer(listed) {
  folders = listed;
  draw(select.value);
}

export function choose(source, isWanted) {
  if (isWanted) ticked.add(source);
  else if (!ticked.delete(source)) return;
  draw(FILES);
}

export const checkbox = (source, properties) =>
  h("input", {
    ...properties,
    type: "checkbox",
    checked: ticked.has(source),
    ariaLabel: `Ask only ${fileName(source)}`,
    onchange: ({ target }) => choose(source, target.checked),
  });

function draw(wanted) {
  const files = ticked.size === 1 ? fileName(...ticked) : counted(ticked.size, "chosen file");
  const options = [["All documents", ""], ...(ticked.size ? [[files, FILES]] : []), ...Object.entries(folders)];
  fill(select, options, ([text, value]) => h("option", { value }, text));
  select.value = options.some(([, value]) => value === wanted) ? wanted : "";
  select.parentElement.hidden = options.length < 2;
}
