// The teacher's list of students, and their invitation links.
import { api, get } from "./api.js";
import { button, card, empty, field, fill, h, listing, notify, table } from "./dom.js";
import { counted } from "./words.js";

export async function classView({ signal }) {
  const [list, invitations] = [h("div.card.list"), h("div.slot")];
  const names = h("textarea", { rows: 4, placeholder: "Ada Lovelace\nAlan Turing" });
  const links = new Map();

  async function draw(invited = []) {
    for (const { id, name, link } of invited) links.set(id, `${name}\t${link}`);
    const students = await get("/students", signal);
    const text = students.flatMap(({ id }) => links.get(id) ?? []).join("\n");
    const copy =
      navigator.clipboard &&
      button("Copy", () => navigator.clipboard.writeText(text).then(() => notify("Copied.")), "slight");
    fill(invitations, text !== "" && card("New links, shown only now", copy, listing(text, "Links")));
    fill(
      list,
      students.length
        ? table(["Name", "Jobs", h("span.unseen", {}, "Actions")], students.map(row))
        : empty("No students yet."),
    );
  }

  async function invite() {
    const json = {
      names: names.value
        .split("\n")
        .map((name) => name.trim().replaceAll("\t", " "))
        .filter(Boolean),
    };
    const invited = await api("POST", "/students", { json });
    names.value = "";
    notify(`Invited ${counted(invited.length, "new student")}.`);
    await draw(invited);
  }

  async function renew({ id, name }) {
    if (confirm(`The link that ${name} has now will stop working.`))
      await draw([await api("POST", `/students/${id}/link`)]);
  }

  async function remove({ id, name }) {
    if (!confirm(`Remove ${name}, with all their jobs and datasets?`)) return;
    await api("DELETE", `/students/${id}`);
    await draw();
  }

  const row = (student) => [
    student.name,
    counted(student.jobs, "job"),
    h(
      "div.actions",
      {},
      button("New link", () => renew(student), "slight", { "aria-label": `New link for ${student.name}` }),
      button("Remove", () => remove(student), "slight", { "aria-label": `Remove ${student.name}` }),
    ),
  ];
  await draw();
  const form = h(
    "div.input-body",
    {},
    field("Names, one on each line", names),
    h("p.row", {}, button("Make links", invite, "primary")),
  );
  return [
    h("div.heading", {}, h("h1", {}, "Class")),
    h("p.hint", {}, "A student’s link is their only password, so send each their own."),
    h("div.stack", {}, invitations, h("div.split", {}, list, card("Invite", null, form))),
  ];
}
