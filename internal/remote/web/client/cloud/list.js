// The list of cloud agents, and what can be done with one.
import { sentence } from "../api.js";
import { sendCommand } from "../commands.js";
import { h } from "../dom.js";
import { delivers, isLaunching } from "../launch.js";
import { runRow } from "../runs/others.js";
import { confirmFirst } from "../sheet.js";
import { app, otherRun } from "../store.js";
import { badge, blank, commandButton, withCode } from "../widgets.js";
import { moment, plural, shortRepository } from "../words.js";
import { gauges } from "./capacity.js";
import { addressOf, listed, listOlder, overview, agentLabel, status } from "./records.js";

/** @import {Agent} from "./types.js" */

/** @param {import("../types.js").Command} command */
async function change(command) {
  const askToInsist = (/** @type {string} */ why) =>
    confirmFirst("Pay for this task again?", `${why} Nothing has been launched.`, "Launch anyway", () => change({ ...command, again: true }));
  const run = (await sendCommand(command, { ifAlreadyDone: askToInsist }))?.run;
  const launched = run && command.kind === "retry_cloud_agent" && (await delivers(command, run));
  if ((launched || (run && command.kind === "resume_run" && !app.team)) && app.view === "cloud") location.hash = "cloud";
  await Promise.all([overview.again(), status.again()]);
}

/** Cancel for an agent at work, with Carry on if no run drives it, and Retry for the rest. @param {Agent} agent @param {string} [size] */
export function agentButtons({ agentId: target, run, active, held, foreign, retriedBy }, size = "") {
  const [cancel, retry, resume] = [{ kind: "cancel_cloud_agent", target }, { kind: "retry_cloud_agent", target }, { kind: "resume_run", target: run }];
  const askToCancel = () => confirmFirst("Cancel this run?", "The agent stops, and gets no further round. What it has pushed stays.", "Cancel the run", () => change(cancel), "Let it work");
  const askToRetry = () => confirmFirst("Try this task again?", "A new agent starts afresh with the same task. Cursor charges for it.", "Launch again", () => change(retry));
  if (active) {
    return [
      !held && run && !otherRun(run)?.live && commandButton(resume, { key: "resume", class: size, onclick: () => change(resume) }, "Carry on"),
      commandButton(cancel, { key: "cancel", class: `danger ${size}`, onclick: askToCancel }, "Cancel"),
    ];
  }
  return !foreign && !retriedBy?.some((id) => listed(id)?.active) && commandButton(retry, { key: "retry", class: size, "aria-busy": isLaunching(retry), onclick: () => isLaunching(retry) || askToRetry() }, "Retry");
}

/** @param {Agent} agent */
export function agentRow(agent) {
  const { agentId, task, repository, launchedAt, pullRequest, retryOf, stale } = agent;
  const number = pullRequest?.match(/\/pull\/(\d+)/)?.[1];
  return h(".agent", { key: agentId },
    h("a", { href: addressOf(agentId) },
      h("p.cut", {}, task || agentId),
      h("small.cut", {}, [shortRepository(repository), number && `#${number}`, moment(launchedAt), retryOf && "a retry"].filter(Boolean).join(" · ")),
      stale && h("small", {}, sentence(stale))),
    h(".spread", {}, badge(agentLabel(agent)), agentButtons(agent, "small")));
}

/** @param {string} title @param {import("../dom.js").Part[]} rows */
const group = (title, rows) => rows.length && [h("h2.eyebrow", { key: title }, title), h(".card.rows", { key: title }, rows)];

/** @param {Pick<import("../types.js").State, "otherRuns">} state */
export function agentList({ otherRuns }) {
  if (!overview.value) return blank(overview.problem ? "The cloud runs cannot be shown" : "Reading the cloud runs…", withCode(overview.problem));
  const { agents, capacity, more, warning } = overview.value;
  const preparing = otherRuns?.filter((run) => run.cloud && run.live && !agents.some((agent) => agent.run === run.name)) ?? [];
  return [
    h(".card.stack", { key: "capacity" }, gauges(capacity), h("a.button.primary", { href: "#cloud/new" }, "New cloud run")),
    (overview.problem || warning) && h("p.problem", {}, "This list may be old. ", withCode(overview.problem || sentence(warning ?? ""))),
    group("About to launch", preparing.map(runRow)),
    group("At work", agents.filter(({ active }) => active).map(agentRow)),
    group("Ended", agents.filter(({ active }) => !active).map(agentRow)),
    more && (app.team ? h("button", { onclick: listOlder }, "Show older runs") : h("small.aside-note", {}, `The computer has ${plural(more, "older run")}.`)),
    !agents.length && !preparing.length && blank("No cloud runs yet", "An agent in Cursor's cloud works on a branch of its own, and its work is checked round by round."),
  ];
}
