// A result's rows, a page at a time.
import { get } from "./api.js";
import { button, card, empty, fill, h, reporting, table } from "./dom.js";
import { counted, number, size } from "./words.js";

const PAGE = 50;

export function resultsCard(job, signal) {
  const body = h("div.rows", { tabindex: 0, role: "group", "aria-label": "Rows" });
  const place = h("span.quiet", { role: "status" });
  let loading = new AbortController();
  let typing;
  // Where each page so far began, and where the next would.
  let starts = [0];
  let next = null;

  async function load() {
    loading.abort();
    loading = new AbortController();
    const either = AbortSignal.any([signal, loading.signal]);
    const rows = [];
    let from = starts.at(-1);
    next = null;
    // The server searches only so far at a time.
    while (from !== null && rows.length < PAGE) {
      const query = new URLSearchParams({ start: from, limit: PAGE - rows.length, search: search.value });
      const page = await get(`/jobs/${job.id}/results?${query}`, either);
      rows.push(...page.rows);
      from = page.next;
      if (from !== null && rows.length < PAGE)
        fill(place, `Searched ${number(from)} of ${number(job.rows)}…`);
    }
    next = from;
    const absence = search.value ? "No row holds that." : "The result is empty.";
    fill(body, rows.length ? table(["Row", "Key", "Value"], rows.map(cells)) : empty(absence));
    body.scrollTop = 0;
    const span = rows.length ? `${number(rows[0].number + 1)}–${number(rows.at(-1).number + 1)} of ` : "";
    fill(
      place,
      search.value
        ? `${counted(rows.length, "matching row")}${next === null ? "" : ", and more"}`
        : span + counted(job.rows, "row"),
    );
    back.ariaDisabled = starts.length === 1 && starts[0] === 0;
    onward.ariaDisabled = next === null;
  }

  function go(newStarts) {
    starts = newStarts;
    return load();
  }

  function goBack() {
    if (starts.length > 1) return go(starts.slice(0, -1));
    return starts[0] > 0 && go([search.value ? 0 : Math.max(0, starts[0] - PAGE)]);
  }

  function onType() {
    clearTimeout(typing);
    typing = setTimeout(
      reporting(() => go([0])),
      200,
    );
  }

  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the result",
    maxlength: 200,
    oninput: onType,
  });
  const jump = (event) => go([Math.max(0, Math.min(job.rows, Math.floor(event.target.value)) - 1)]);
  const goTo = h("input.jump", {
    type: "number",
    min: 1,
    max: job.rows,
    placeholder: "Go to row",
    "aria-label": "Go to row",
    onchange: jump,
  });
  const back = button("Previous", goBack);
  const onward = button("Next", () => next !== null && go([...starts, next]));
  const download = h(
    "a.plain",
    { href: `/api/jobs/${job.id}/download`, download: true, title: size(job.bytes) },
    "Download",
  );
  reporting(load)();
  const footer = h("footer", {}, place, h("div.actions", {}, job.rows > PAGE && goTo, back, onward));
  return card("Result", h("div.actions", {}, search, download), body, footer);
}

function cells({ number: at, text, is_cut: isCut }) {
  const [key, ...values] = (isCut ? `${text}…` : text).split("\t");
  return [number(at + 1), key, values.join("\t")];
}
