// A run's rounds and their checks.
import { sentence } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { badge, fold, lineCounts, withCode } from "../widgets.js";
import { findingOf, plural } from "../words.js";

/** @import {Changes, Check, Round, Run} from "../types.js" */

const listed = 8;

/** @param {Check} check */
const check = ({ command, passed, result, tests }) =>
  h(`.check.${passed ? "good" : "bad"}`, {},
    h("span", { role: "img", "aria-label": passed ? "passed" : "failed" }, icon(passed ? "check" : "close")),
    h("div", {}, h("code", {}, command), h("small", {}, result), tests?.failing?.slice(0, listed).map((name) => h("small.mono", {}, name))));

/** @param {Changes} changes */
function files({ count, files = [] }) {
  const shown = files.slice(0, listed);
  return h("ul.files", {},
    shown.map(({ path, added, removed }) => h("li.spread", {}, h("code.cut", {}, path), lineCounts(added, removed))),
    count > shown.length && h("li.faint", {}, `and ${plural(count - shown.length, "more file")}`));
}

/** @param {Round} r @param {boolean} last */
const round = (r, last) =>
  fold({ key: r.round, class: "turn", open: last },
    [h("b.cut", {}, r.round ? `Round ${r.round}` : "Before the first round"), r.finding && badge(findingOf(r.finding))],
    h(".stack", {},
      r.summary && h("p.text", {}, withCode(r.summary)),
      r.changes?.count && files(r.changes),
      r.checks?.map(check),
      r.reason && h("p.faint", {}, withCode(sentence(r.reason))),
      !r.summary && !r.checks && !r.reason && h("p.faint", {}, "No reply so far.")));

/** The newest come first, and the last that was judged stays open. @param {Run} run */
export function rounds(run) {
  const judged = run.rounds.findLast((r) => r.finding)?.round ?? 0;
  const shown = run.rounds.filter((r) => r.round || r.checks).reverse();
  return shown.length && h(".card.rows", { key: `rounds ${run.name}` }, shown.map((r) => round(r, r.round >= Math.max(judged, 1))));
}

/** One segment a round, in the colour of what it came to. @param {Run} run */
export function meter(run) {
  const length = Math.min(Math.max(run.maxRounds, run.round), 30);
  const tone = (/** @type {number} */ n) => {
    const finding = run.rounds.find((r) => r.round === n)?.finding;
    return finding ? findingOf(finding).tone : n === run.round && (run.live ? "busy" : "plain");
  };
  return h(".meter", { "aria-hidden": true }, Array.from({ length }, (_, i) => h("span", { key: i, class: tone(Math.max(0, run.round - length) + i + 1) })));
}
