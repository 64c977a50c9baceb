// Shows the view that the address names. A view is an async function that gives its elements.
import { get } from "./api.js";
import { classView } from "./class.js";
import { datasetsView } from "./datasets.js";
import { empty, fill, h } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView } from "./jobs.js";
import { writeView } from "./write.js";

const VIEWS = { "": writeView, edit: writeView, from: writeView, jobs: jobsView, job: jobView, datasets: datasetsView, class: classView };
const TABS = { edit: "", from: "", job: "jobs" };

const main = document.querySelector("main");
let leaving = new AbortController();
let session;

async function show(event) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, name = "", id] = location.hash.match(/^#\/(\w*)(?:\/(\w+))?$/) ?? [];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${TABS[name] ?? name}` ? "page" : null;
  }
  try {
    session ??= await get("/session");
    document.querySelector('nav a[href="#/class"]').hidden = session.role !== "teacher";
    fill(document.getElementById("who"), session.role === "teacher" ? "Teacher" : session.name);
    const elements = await (Object.hasOwn(VIEWS, name) ? VIEWS[name] : writeView)({ session, signal, name, id, refresh: show });
    if (signal.aborted) return;
    fill(main, elements);
  } catch (error) {
    if (signal.aborted) return;
    fill(main, h("h1", {}, "Nothing to show"), empty(error.message));
  }
  document.title = `${main.querySelector("h1").textContent} · mapfold`;
  if (event) main.focus({ preventScroll: true });
  if (event?.type === "hashchange") scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
