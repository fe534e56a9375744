// Builds elements. A string can become only a text node or a harmless attribute, so stored text is never markup.

const ADDRESSES = new Set(["href", "src"]);
const PROPERTIES = new Set(["value", "checked"]);

/** `h("a.row.muted", {href, onclick}, ...children)`. The attributes may be left out. */
export const h = (tag, ...rest) => build("http://www.w3.org/1999/xhtml", tag, rest);

/** The same for SVG. */
export const svg = (tag, ...rest) => build("http://www.w3.org/2000/svg", tag, rest);

/** Replaces an element's children. Lists are flattened; null, undefined, false and "" are dropped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A link's `onclick`, which calls `open` in its place unless the click asks for a new tab or window. */
export const onPlainClick = (open) => (event) => {
  if (event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open();
};

function build(namespace, tag, rest) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS(namespace, name);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest);
  for (const [key, value] of Object.entries(attributes)) {
    if (value != null && (value !== false || key.startsWith("aria-"))) set(element, key, value);
  }
  element.classList.add(...classes);
  return element;
}

function set(element, key, value) {
  if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
  else if (key === "style") Object.entries(value).forEach((property) => element.style.setProperty(...property));
  else if (PROPERTIES.has(key)) element[key] = value;
  else if (ADDRESSES.has(key) && new URL(value, location.href).origin !== location.origin) {
    throw new TypeError(`${key} must stay on this server`);
  } else element.setAttribute(key, value);
}
