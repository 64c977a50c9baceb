// Making elements. Strings only ever become text nodes or attribute values, so users' text stays text.

/** `h("a.button", {href, onclick}, "text", child)`. Children that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), reporting(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const button = (label, onclick, kind = "plain", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick, ...attributes }, label);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const card = (title, extra, ...body) =>
  h("section.card", { "aria-label": title }, h("header", {}, h("h2", {}, title), extra), body);

export const empty = (...words) => h("p.empty", {}, words);

/** Text in a box that scrolls, which the keyboard can reach. */
export const listing = (text, label) => h("pre", { tabindex: 0, role: "group", "aria-label": label }, text);

export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

/** A button that asks for a file. */
export function fileButton(label, take, kind = "plain", attributes = {}) {
  const onchange = () => {
    const [file] = input.files;
    input.value = "";
    return file && take(file);
  };
  const input = h("input", { type: "file", hidden: true, onchange });
  return h(
    "span",
    {},
    button(label, () => input.click(), kind, attributes),
    input,
  );
}

let fading;

export function notify(message, isError = false) {
  const notice = document.getElementById("notice");
  fill(notice, h(isError ? "p.bad" : "p", {}, message));
  clearTimeout(fading);
  fading = setTimeout(() => fill(notice), isError ? 9000 : 3000);
}

/** The same function, but a failure is shown to the user. */
export const reporting =
  (action) =>
  async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (error.name !== "AbortError") notify(error.message, true);
    }
  };
