// One job: its progress while it runs, and then its result.
import { api, get, poll } from "./api.js";
import { button, card, empty, fill, h, listing } from "./dom.js";
import { failureCard, logCard } from "./failure.js";
import { deleteJob, languageOf, runAgain } from "./jobs.js";
import { resultsCard } from "./results.js";
import { badge, counted, duration, isLive, moment, number, size, titleOf } from "./words.js";

const WITHOUT_STAGES = {
  saved: "This job has not been submitted.",
  running: "Starting, and building the job…",
  interrupted: "The server stopped before this job had finished.",
};

export async function jobView({ session, signal, id }) {
  const path = `/jobs/${id}`;
  const first = await get(path, signal);
  const [state, facts] = [h("span", { role: "status" }), h("p.hint")];
  const [actions, failure, stages, result, counters, plan, log] = Array.from({ length: 7 }, () =>
    h("div.slot"),
  );
  const drawn = new Map();

  /** Only when its data has changed, so that selections and the keyboard's place survive. */
  function draw(slot, data, make) {
    if (drawn.get(slot) === JSON.stringify(data)) return;
    drawn.set(slot, JSON.stringify(data));
    const hadFocus = slot.contains(document.activeElement);
    fill(slot, data ? make(data) : null);
    if (hadFocus) slot.querySelector("button, a, pre")?.focus();
  }

  function buttons(job) {
    if (isLive(job))
      return button("Cancel", async () => update(await api("POST", `${path}/cancel`)), "danger");
    return h(
      "div.actions",
      {},
      h("a.plain", { href: `#/edit/${id}` }, "Edit"),
      job.state === "succeeded" && h("a.plain", { href: `#/from/${id}` }, "Use as input"),
      button("Delete", async () => (await deleteJob(job)) && location.assign("#/jobs")),
      button("Run again", () => runAgain(job), "primary"),
    );
  }

  function update(job) {
    const { outcome } = job;
    const took = job.started && job.finished && duration(job.finished - job.started);
    draw(state, job.state, badge);
    draw(facts, [languageOf(session, job), moment(job.created), took].filter(Boolean).join(" · "), String);
    draw(actions, isLive(job) ? "live" : job.state, () => buttons(job));
    draw(failure, outcome.error, (error) => failureCard(error, () => location.assign(`#/edit/${id}`)));
    draw(stages, [job.state, job.ahead, outcome.stages], () => stagesCard(job));
    draw(result, job.state === "succeeded", () =>
      h("div.split", {}, resultsCard(job, signal), chartCard(outcome.top)),
    );
    draw(counters, Object.entries(outcome.counters), countersCard);
    draw(plan, outcome.plan || null, (text) => card("Plan", null, listing(text, "Stages of the plan")));
    draw(log, outcome.log || null, logCard);
    return isLive(job);
  }

  if (update(first)) poll(signal, 400, async () => update(await get(path, signal)));
  return [
    h("div.heading", {}, h("h1", {}, titleOf(first)), state, actions),
    facts,
    h("div.stack", {}, failure, stages, result, h("div.split", {}, plan, counters), log),
  ];
}

function stagesCard({ state, ahead, outcome }) {
  const waiting = ahead ? `Waiting behind ${counted(ahead, "job")}.` : "Next in the queue.";
  const absence = state === "queued" ? waiting : (WITHOUT_STAGES[state] ?? "No stage ran.");
  return card(
    "Stages",
    null,
    outcome.stages.length ? h("ol.stages", {}, outcome.stages.map(stageRow)) : empty(absence),
  );
}

function stageRow(stage) {
  const [role, ...name] = stage.name.split(" ");
  const reduces = role === "reducer";
  const share = stage.is_finished ? 1 : stage.bytes_done / (stage.bytes || 1);
  const figures = stage.is_finished
    ? [
        counted(stage.records, reduces ? "key" : "record"),
        size(stage.bytes),
        duration(stage.seconds),
        stage.tier,
      ]
    : [`${size(stage.bytes_done)} of ${size(stage.bytes)}`, duration(stage.seconds)];
  return h(
    reduces ? "li.reduce" : "li.map",
    {},
    h("span.name", {}, h("b", {}, reduces ? "Reduce" : "Map"), " ", h("code", {}, name.join(" "))),
    h("progress", { value: share, "aria-label": stage.name }),
    h("span.quiet", {}, figures.join(" · ")),
  );
}

function chartCard(top) {
  const longest = Math.max(...top.map(([, value]) => Math.abs(value)));
  const row = ([key, value]) => {
    const bar = h(value < 0 ? "span.bar.negative" : "span.bar");
    bar.style.width = `${(100 * Math.abs(value)) / (longest || 1)}%`;
    return h(
      "li",
      {},
      h("span.key", { title: key }, key),
      h("span", {}, bar),
      h("span.figure", {}, number(value)),
    );
  };
  return top.length > 0 && card("Top keys", null, h("ol.chart", {}, top.map(row)));
}

function countersCard(counters) {
  const rows = counters.map(([name, count]) =>
    h("div", {}, h("dt", {}, name), h("dd.figure", {}, number(count))),
  );
  return counters.length > 0 && card("Counters", null, h("dl", {}, rows));
}
