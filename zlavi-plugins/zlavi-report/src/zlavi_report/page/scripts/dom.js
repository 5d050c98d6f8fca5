// Making elements. Strings enter the page only as text nodes and plain attributes.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const count = new Intl.NumberFormat("en").format;
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** An element. Arrays of children are flattened, and children that are falsy are left out. */
function make(tag, { style = {}, ...properties }, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const span = (className, ...children) => make("span", { className }, ...children);

const button = (className, onclick, ...children) => (
  make("button", { type: "button", className, onclick }, ...children)
);
