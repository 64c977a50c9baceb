// A failure and a log, as both a test and a job show them.
import { button, card, h, listing } from "./dom.js";

/** `goTo` shows the line that failed. */
export function failureCard(failure, goTo) {
  const place = failure.source && button(`${failure.source}, line ${failure.line}`, goTo, "slight");
  return h(
    "section.card.failure",
    { role: "alert" },
    h("header", {}, h("h2", {}, "Error"), place),
    listing(failure.message, "Message"),
  );
}

export const logCard = (log) => log.trim() !== "" && card("Printed", null, listing(log, "Log"));
