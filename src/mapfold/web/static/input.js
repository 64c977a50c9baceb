// Choosing a job's input.
import { get, upload } from "./api.js";
import { card, empty, field, fileButton, fill, h, notify } from "./dom.js";
import { counted, moment, size, titleOf } from "./words.js";

const KINDS = { text: "Typed", dataset: "Dataset", job: "Job’s result" };

export function inputCard(draft, limits, datasets, jobs) {
  const body = h("div.input-body");
  const change = (fields) => draft.change({ input: { ...draft.input, ...fields } });

  function chooser(kind, label, choices, otherwise) {
    if (!choices.some(([id]) => id === draft.input[kind])) change({ [kind]: choices[0]?.[0] });
    if (!choices.length) return empty(otherwise);
    const options = choices.map(([id, text]) =>
      h("option", { value: id, selected: id === draft.input[kind] }, text),
    );
    return field(
      label,
      h("select", { onchange: (event) => change({ [kind]: event.target.value }) }, options),
    );
  }

  async function add(file) {
    notify(`Uploading ${file.name}…`);
    change({ dataset: (await upload(file, limits)).id });
    datasets = await get("/datasets");
    notify(`Uploaded ${file.name}.`);
    draw();
    body.querySelector("select")?.focus();
  }

  const bodies = {
    text: () =>
      h(
        "textarea",
        {
          "aria-label": "Input text",
          spellcheck: "false",
          wrap: "off",
          oninput: (event) => change({ text: event.target.value }),
        },
        draft.input.text,
      ),
    dataset: () => [
      chooser(
        "dataset",
        "Dataset to read",
        datasets.map((each) => [each.id, `${each.name} (${size(each.bytes)})`]),
        "No datasets yet.",
      ),
      h(
        "p.row",
        {},
        fileButton("Upload a file…", add),
        h("span.quiet", {}, `Text, up to ${size(limits.upload)}`),
      ),
    ],
    job: () => {
      const done = jobs.filter((job) => job.state === "succeeded");
      const choices = done.map((job) => [
        job.id,
        `${titleOf(job)} (${counted(job.rows, "row")}, ${moment(job.created)})`,
      ]);
      return chooser("job", "Job to read", choices, "A job’s result can be read once it has succeeded.");
    },
  };
  const draw = () => fill(body, bodies[draft.input.kind]());

  const kinds = Object.entries(KINDS).map(([kind, label]) => {
    const onchange = () => {
      change({ kind });
      draw();
    };
    return h(
      "label",
      {},
      h("input", { type: "radio", name: "kind", checked: kind === draft.input.kind, onchange }),
      label,
    );
  });
  draw();
  return card("Input", h("div.segments", { role: "radiogroup", "aria-label": "Kind of input" }, kinds), body);
}
