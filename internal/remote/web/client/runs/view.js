// The Runs view: the latest run, the form for a new one, and the earlier ones.
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { badge, blank } from "../widgets.js";
import { moment, outcomeOf, plural } from "../words.js";
import { openedName, pathOf, records } from "./records.js";
import { runCards } from "./run.js";
import { startForm } from "./start.js";

/** @import {RunSummary, State} from "../types.js" */

/** @param {RunSummary} run */
const row = (run) =>
  h("a.past", { key: run.name, href: `#${pathOf(run.name)}` },
    h("div", {}, h("p.cut", {}, run.task || run.name), h("small", {}, [moment(run.startedAt), plural(run.rounds, "round")].filter(Boolean).join(" · "))),
    badge(outcomeOf(run.state === "ended" ? run.outcome : run.state)));

/** @param {State} state */
function history({ run }) {
  const others = records.list?.filter(({ name }) => name !== run?.name) ?? [];
  return [
    records.problem && h("p.problem", {}, records.problem),
    others.length && [h("h2.eyebrow", {}, "Earlier runs"), h(".card.rows", { key: "history" }, others.map(row))],
  ];
}

/** @param {State} state @param {string} name */
function opened(state, name) {
  const run = [state.run, records.opened].find((candidate) => candidate?.name === name);
  return run ? runCards(run) : blank(records.problem ? "This run cannot be shown" : "Reading the run…", records.problem);
}

/** @param {State} state */
export function runsView(state) {
  const name = openedName();
  return [
    h("header.bar", {}, name && h("a.round", { href: "#runs", "aria-label": "All runs" }, icon("back")), h("h1", {}, name ? "Run" : "Runs")),
    h(".scroller", { key: "all", hidden: Boolean(name) }, h(".column", {}, state.run && runCards(state.run), startForm(state), history(state))),
    name && h(".scroller", { key: `one ${name}` }, h(".column", {}, opened(state, name))),
  ];
}
