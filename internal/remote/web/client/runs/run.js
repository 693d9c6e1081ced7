// One run, and what can be done with it.
import { explain, post, sentence } from "../api.js";
import { sendCommand, isUnderWay } from "../commands.js";
import { h } from "../dom.js";
import { draftOf } from "../draft.js";
import { fail, failureAt, forgetFailure } from "../failures.js";
import { confirmFirst } from "../sheet.js";
import { badge, commandButton, failureOf, fold, submitted, withCode } from "../widgets.js";
import { duration, moment, plural, runLabel } from "../words.js";
import { evidence, warnings } from "./evidence.js";
import { asks, chatOf } from "./others.js";
import { pathOf } from "./records.js";
import { meter, rounds } from "./rounds.js";
import { nextSteps } from "./steps.js";

/** @import {Run} from "../types.js" */

/** @param {string} name */
async function openReport(name) {
  const tab = open("", "_blank"); // now, since a browser allows it only during the tap
  forgetFailure(`report ${name}`);
  try {
    const { url } = await post(`${pathOf(name)}/report`);
    if (tab) tab.opener = null;
    (tab ?? window).location.href = new URL(url, location.href).href;
  } catch (error) {
    tab?.close();
    fail(`report ${name}`, `The report cannot be opened. ${explain(error)}`);
  }
}

/** @param {Run} run */
function controls(run) {
  const target = run.name;
  const stop = () => confirmFirst("Stop this run?", `${run.cloud ? "The cloud agent is cancelled. What it has pushed stays" : "Cursor is told to stop. Its changes stay"}, and the run can be carried on later.`, "Stop the run", () => sendCommand({ kind: "stop_run", target }));
  return h(".buttons", {},
    h("button", { key: "report", onclick: () => openReport(target) }, "Report"),
    failureAt(`report ${target}`),
    run.live && commandButton({ kind: run.paused ? "unpause_run" : "pause_run", target }, { key: "pause", class: run.paused && "primary" }, run.paused ? "Resume" : "Pause"),
    run.live && commandButton({ kind: "stop_run", target }, { key: "stop", class: "danger", onclick: stop }, "Stop"));
}

/** @param {Run} run */
function guidance({ name, live, guidance, unsentGuidance = 0 }) {
  const add = submitted(async (values, form) => (await sendCommand({ kind: "guide_run", target: name, text: String(values.get("text")) })) && form.reset());
  return (live || guidance) && h(".card.stack", { key: `guidance ${name}` },
    h("h2.eyebrow", {}, "Guidance"),
    guidance?.map((text, i) => h("blockquote", {}, h("p.text", {}, text),
      i < guidance.length - unsentGuidance ? h("small", {}, "Sent") : live ? h("small", {}, "Goes with the next prompt") : h("small.unsent", {}, "Not sent: the run ended first"))),
    live && h("form.guide", { onsubmit: add },
      h("input", { name: "text", required: true, autocomplete: "off", placeholder: "Guide the next round", "aria-label": "Guidance for the next round" }),
      h("button", { "aria-busy": isUnderWay({ kind: "guide_run", target: name }) }, "Add")),
    failureOf({ kind: "guide_run", target: name }));
}

/** @param {Run} run */
export function progress({ round, maxRounds, startedAt, live, seconds, usage }) {
  const tokens = usage.inputTokens + usage.outputTokens;
  return [`Round ${round} of ${maxRounds}`, live ? `since ${moment(startedAt)}` : duration(seconds), tokens && plural(tokens, "token")].filter(Boolean).join(" · ");
}

/** @param {Run} run */
export const heading = ({ task, title }) => (title || task.length > 160 ? fold({}, h("h2.opening", {}, title || task), h("p.text", {}, task)) : h("h2.text", {}, task));

/** @param {Run} run */
export const runCards = (run) => [
  h(".card.stack.run", { key: `run ${run.name}` },
    h(".spread", { role: "status" }, badge(runLabel(run)), h("small.cut", {}, run.cloud ? "In the cloud" : run.workspace?.split(/[\\/]/).pop())),
    heading(run),
    meter(run),
    h("small", {}, progress(run)),
    run.end?.reason && h("p.text", {}, withCode(sentence(run.end.reason))),
    run.live && run.paused && h("p.faint", {}, "The turn under way is finished and checked. The next prompt waits for you."),
    run.chat && run.alert && h("p.strip.warn.text", {}, run.alert),
    run.live && !run.chat && (run.alert || run.asking) && h("a.strip.warn", { href: "#chat" }, h("span.text", {}, run.alert || "Cursor waits for your answer."), h("b", {}, "Open")),
    draftOf(run),
    evidence(run),
    warnings(run),
    nextSteps(run),
    controls(run)),
  asks(run),
  guidance(run),
  rounds(run),
  chatOf(run),
];
