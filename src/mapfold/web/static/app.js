// Shows the view that the address names. A view is an async function that gives its elements.
import { api, get } from "./api.js";
import { classView } from "./class.js";
import { datasetsView } from "./datasets.js";
import { button, empty, fill, h } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView } from "./jobs.js";
import { writeView } from "./write.js";

const VIEWS = {
  "": writeView,
  edit: writeView,
  from: writeView,
  jobs: jobsView,
  job: jobView,
  datasets: datasetsView,
  class: classView,
};
const TABS = { edit: "", from: "", job: "jobs" };

const main = document.querySelector("main");
const who = document.getElementById("who");
let leaving = new AbortController();
let session;

/** For a shared computer, so the draft goes too. */
async function signOut() {
  if (!confirm("Anything that you have not saved or submitted will be lost. Your link signs you in again."))
    return;
  await api("DELETE", "/session");
  localStorage.clear();
  location.reload();
}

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
    if (!who.firstChild && session.role !== "owner") {
      fill(who, h("span.quiet", {}, session.name || "Teacher"), button("Sign out", signOut, "slight"));
    }
    const elements = await (Object.hasOwn(VIEWS, name) ? VIEWS[name] : writeView)({
      session,
      signal,
      name,
      id,
      refresh: show,
    });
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
