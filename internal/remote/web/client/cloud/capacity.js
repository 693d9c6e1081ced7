// How much more may be launched.
import { h } from "../dom.js";
import { moment } from "../words.js";

/** @import {Allowance, Capacity} from "./types.js" */

/** @type {(allowance: Allowance) => boolean} */
const reached = ({ used, cap }) => cap > 0 && used >= cap;

/** Why nothing can be launched now, or "". @param {Capacity} capacity */
export function whyFull({ active, day, minute }) {
  if (reached(day)) return `All ${day.cap} launches of 24 hours are used. There is room again at ${moment(day.freeAt ?? "")}.`;
  if (reached(active)) return "No more agents may be active at once. Wait for one to end, or cancel one.";
  return reached(minute) ? "No more requests may be made in this minute." : "";
}

/** @param {string} label @param {Allowance} allowance */
function gauge(label, allowance) {
  const { used, cap } = allowance;
  const [length, tone] = [Math.min(cap, 10) || 1, reached(allowance) ? "warn" : "busy"];
  return h(".gauge", {},
    h("small", {}, label),
    h("p", {}, h("b", {}, String(cap ? Math.max(0, cap - used) : used)), h("span.faint", {}, cap ? ` of ${cap} left` : " used, no cap")),
    h(".meter", { "aria-hidden": true }, Array.from({ length }, (_, i) => h("span", { key: i, class: cap > 0 && i / length < used / cap && tone }))));
}

/** @param {Capacity} capacity */
export const gauges = (capacity) => [
  h(".gauges", { role: "group", "aria-label": "Capacity" }, gauge("At once", capacity.active), gauge("In 24 hours", capacity.day)),
  whyFull(capacity) && h("p.strip.warn", {}, whyFull(capacity)),
];
