// Uploaded files.
import { api, get, upload } from "./api.js";
import { button, empty, fileButton, h, notify, table } from "./dom.js";
import { moment, size } from "./words.js";

export async function datasetsView({ session, signal, refresh }) {
  const [datasets, { stored, limits }] = await Promise.all([
    get("/datasets", signal),
    get("/session", signal),
  ]);

  async function add(file) {
    notify(`Uploading ${file.name}…`);
    await upload(file, limits);
    notify(`Uploaded ${file.name}.`);
    if (!signal.aborted) await refresh(true);
  }

  async function remove({ id, name }) {
    if (!confirm(`Delete “${name}”?`)) return;
    await api("DELETE", `/datasets/${id}`);
    await refresh(true);
  }

  function sharing({ id, shared, is_mine: isMine }) {
    if (session.role !== "teacher") return isMine ? "" : "From your teacher";
    const onchange = (event) => api("PATCH", `/datasets/${id}`, { json: { shared: event.target.checked } });
    return h(
      "label.row",
      {},
      h("input", { type: "checkbox", checked: shared, onchange }),
      "Share with the class",
    );
  }

  const row = (dataset) => [
    h("a", { href: `/api/datasets/${dataset.id}/download`, download: true }, dataset.name),
    size(dataset.bytes),
    moment(dataset.created),
    sharing(dataset),
    h(
      "div.actions",
      {},
      dataset.is_mine &&
        button("Delete", () => remove(dataset), "slight", { "aria-label": `Delete ${dataset.name}` }),
    ),
  ];
  const headings = [
    "Name",
    "Size",
    "Uploaded",
    h("span.unseen", {}, "Sharing"),
    h("span.unseen", {}, "Actions"),
  ];
  return [
    h(
      "div.heading",
      {},
      h("h1", {}, "Datasets"),
      h("div.actions", {}, fileButton("Upload a file…", add, "primary")),
    ),
    h(
      "p.hint",
      {},
      `UTF-8 text of up to ${size(limits.upload)}, which may be compressed. Your jobs and datasets take ${size(stored)} of ${size(limits.quota)}.`,
    ),
    h(
      "div.card.list",
      {},
      datasets.length ? table(headings, datasets.map(row)) : empty("Upload a file, and any job can read it."),
    ),
  ];
}
