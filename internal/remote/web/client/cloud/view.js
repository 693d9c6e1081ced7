// The Cloud view: the list, the form, one agent, or how the services stand.
import { sentence } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { badge, blank, withCode } from "../widgets.js";
import { moment } from "../words.js";
import { agentPage } from "./agent.js";
import { gauges } from "./capacity.js";
import { agentList, agentRow } from "./list.js";
import { detail, openedPage, status } from "./records.js";
import { launchForm } from "./start.js";

/** @param {string} name @param {import("./types.js").Health} health */
const service = (name, { ok, text }) =>
  h(".setting", { key: name },
    h("div", {}, h("b", {}, name), h("p.faint", {}, withCode(sentence(text)))),
    badge(ok ? { tone: "good", text: "Working" } : { tone: "bad", text: "Failing" }));

function statusPage() {
  if (!status.value) return blank(status.problem ? "The status cannot be shown" : "Asking Cursor and GitHub…", withCode(status.problem));
  const { cursor, github, capacity, stale } = status.value;
  return [
    status.problem && h("p.problem", {}, withCode(status.problem)),
    h(".card.rows", { key: "services" }, service("Cursor's API", cursor), service("GitHub's API", github)),
    h(".card.stack", { key: "capacity" }, gauges(capacity)),
    h("h2.eyebrow", {}, "Runs gone stale"),
    stale?.length ? h(".card.rows", { key: "stale" }, stale.map(agentRow)) : h("p.card.faint", { key: "none" }, "None."),
    h("small.aside-note", {}, `As of ${moment(status.at)}`),
  ];
}

/** @param {typeof detail | typeof status} reading */
const refresh = (reading) => h("button.round", { "aria-label": "Read again", "aria-busy": reading.busy, onclick: () => reading.busy || reading.again() }, icon("refresh"));

/** @typedef {import("../dom.js").Child} Child */

/** @param {import("../types.js").State} state */
export const cloudView = (state) => cloudPages({ name: "Cloud", list: agentList(state), form: launchForm(), one: agentPage });

/**
 * The list and the form stay in the page, so that a task that is half typed is not lost.
 * @param {{name: string, list: Child, form: Child, one: (id: string) => Child, controls?: Child}} pages
 */
export function cloudPages({ name, list, form, one, controls }) {
  const page = openedPage();
  const [title, control, content] =
    page === "" ? [name, h("a.button.small", { href: "#cloud/status" }, "Status")]
    : page === "new" ? ["New cloud run"]
    : page === "status" ? ["Status", refresh(status), statusPage()]
    : ["Cloud run", refresh(detail), one(page)];
  return [
    h("header.bar", {}, page && h("a.round", { href: "#cloud", "aria-label": "All cloud runs" }, icon("back")), h("h1", {}, title), control, controls),
    h(".scroller", { key: "all", hidden: page !== "" }, h(".column", {}, list)),
    h(".scroller", { key: "new", hidden: page !== "new" }, h(".column", {}, form)),
    content && h(".scroller", { key: `one ${page}` }, h(".column", {}, content)),
  ];
}
