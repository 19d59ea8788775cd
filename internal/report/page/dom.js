"use strict";
// Every node is built here, from text nodes: nothing on the page parses markup.

// h("div.a.b", {attributes}, ...children). Children that are false or missing are left out.
function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (rest[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(rest.shift())) {
      if (typeof value === "function") node.addEventListener(name, value);
      else if (value !== undefined && value !== false) node.setAttribute(name, value);
    }
  }
  for (const child of rest.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

// visible spells out the characters that would hide or reorder text.
function visible(text) {
  return text.replace(/\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

const leftOut = (what) => h("span.clip", `… ${what} not shown`);

// Folds that the reader has toggled, by key, so that a redraw keeps them.
const folds = new Map();

// fold builds its content only when it is first opened.
function fold(key, summary, open, build) {
  const node = h("details", h("summary", { "data-key": key }, summary));
  const fill = () => node.open && node.children.length === 1 && node.append(build());
  node.open = folds.get(key) ?? open;
  node.addEventListener("toggle", () => { folds.set(key, node.open); fill(); });
  fill();
  return node;
}

// prose shows a clipped text. A long one starts as its first lines.
function prose(key, { text, more }, spec) {
  const start = text.slice(0, 280).split("\n").slice(0, 4).join("\n").toWellFormed();
  const whole = () => h(spec, text, more && leftOut(size(more)));
  if (start.length + 40 > text.length) return whole();
  const node = h("div");
  const draw = () => {
    const open = folds.get(key);
    const toggle = () => { folds.set(key, !open); draw(); node.lastChild.focus(); };
    node.replaceChildren(open ? whole() : h(spec, start + "…"),
      h("button.link", { "data-key": key, "aria-expanded": String(!!open), click: toggle }, open ? "less" : "more"));
  };
  draw();
  return node;
}
