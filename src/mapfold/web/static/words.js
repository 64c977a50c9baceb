// Numbers, times and states as people read them.
import { h } from "./dom.js";

export const number = (value) =>
  value.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 21 : 6 });

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))}\u00a0${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export const duration = (seconds) =>
  seconds < 60
    ? `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`
    : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;

export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

export const titleOf = (job) => job.name || "Untitled job";

export const isLive = (job) => job.state === "queued" || job.state === "running";

export const badge = (state) => h(`span.badge.${state}`, {}, state);
