// The history of jobs.
import { api, get, poll } from "./api.js";
import { button, empty, fill, h, table } from "./dom.js";
import { badge, duration, isLive, moment, number, titleOf } from "./words.js";

const PAGE = 50;

export const languageOf = (session, job) =>
  session.languages.find(({ id }) => id === job.language)?.name ?? job.language;

export async function runAgain(job) {
  location.assign(`#/job/${(await api("POST", `/jobs/${job.id}/run`)).id}`);
}

/** Gives whether it did. */
export async function deleteJob(job) {
  if (!confirm(`Delete “${titleOf(job)}” and its result?`)) return false;
  await api("DELETE", `/jobs/${job.id}`);
  return true;
}

export async function jobsView({ session, signal, id, refresh }) {
  const start = Number(id) || 0;
  const list = h("div.card.list.jobs");
  let shown;

  const row = (job) => [
    h("a", { href: `#/${job.state === "saved" ? "edit" : "job"}/${job.id}` }, titleOf(job)),
    badge(job.state),
    languageOf(session, job),
    moment(job.created),
    job.started && job.finished ? duration(job.finished - job.started) : "",
    job.state === "succeeded" ? number(job.rows) : "",
    h(
      "div.actions",
      {},
      button("Run", () => runAgain(job), "slight", { "aria-label": `Run ${titleOf(job)}` }),
      button("Delete", async (event) => (await deleteJob(job)) && refresh(event), "slight", {
        "aria-label": `Delete ${titleOf(job)}`,
      }),
    ),
  ];

  async function draw() {
    const jobs = await get(`/jobs?start=${start}&limit=${PAGE + 1}`, signal);
    // Drawing the same again would only take the keyboard's place away.
    if (JSON.stringify(jobs) !== shown) {
      shown = JSON.stringify(jobs);
      const headings = [
        "Name",
        "State",
        "Language",
        "Created",
        "Time",
        "Rows",
        h("span.unseen", {}, "Actions"),
      ];
      const turn = (label, to) => h("a.plain", { href: `#/jobs/${to}` }, label);
      const turns = [
        start > 0 && turn("Newer", Math.max(0, start - PAGE)),
        jobs.length > PAGE && turn("Older", start + PAGE),
      ];
      fill(
        list,
        jobs.length
          ? table(headings, jobs.slice(0, PAGE).map(row))
          : empty("No jobs yet. ", h("a", { href: "#/" }, "Write one"), "."),
        turns.some(Boolean) && h("footer", {}, h("div.actions", {}, turns)),
      );
    }
    return jobs.some(isLive);
  }

  if (await draw()) poll(signal, 1000, draw);
  return [h("div.heading", {}, h("h1", {}, "Jobs")), list];
}
