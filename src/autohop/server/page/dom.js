// All text enters the page as text nodes, and never as markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.faint", {title}, "text", child)`. Children that are false or null are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const fileName = (source) => source.split(/[\\/]/).pop();

export const place = ({ source, location }) => [fileName(source), location].filter(Boolean).join(" · ");

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Redrawing an unchanged list would take the keyboard's place in it away. */
export function fill(element, data, draw) {
  const state = JSON.stringify(data);
  if (element.state !== state) Object.assign(element, { state }).replaceChildren(...data.map(draw));
}

/** A fault that stays on the screen, at any width, until it is dismissed. */
export function complain(message, ...buttons) {
  const dismiss = h("button.remove", { ariaLabel: "Dismiss" }, "×");
  const item = byId("jobs").appendChild(h("li", { role: "alert" }, h("div.problem", {}, message), buttons, dismiss));
  item.onclick = ({ target }) => target.matches("button") && item.remove();
}
