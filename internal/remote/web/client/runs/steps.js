// The next steps of a run that has ended. The server says which there are, and what each does.
import { sentence } from "../api.js";
import { isUnderWay, sendCommand, slot } from "../commands.js";
import { h } from "../dom.js";
import { forgetFailure } from "../failures.js";
import { showNotice } from "../notices.js";
import { closeSheet, openSheet } from "../sheet.js";
import { app, liveRun, redraw } from "../store.js";
import { failureOf, field, submitted } from "../widgets.js";
import { plural } from "../words.js";

/** @import {NextStep, Run} from "../types.js" */

/** @param {Run} run @param {NextStep} step */
function askFirst({ name, round }, step) {
  const isRollback = step.kind === "rollback";
  const command = { kind: isRollback ? "roll_back_run" : "resume_run", target: name };
  const take = submitted(async (values) => {
    const result = await sendCommand(isRollback ? command : { ...command, step: step.kind, maxRounds: Number(values.get("rounds")) });
    if (!result) return;
    closeSheet();
    if (result.text) showNotice(result.text.replaceAll("`", ""), "good");
    else if (!app.team) location.hash = "runs";
  });
  let files = ""; // a rollback is offered only once the user can see what it would change
  forgetFailure(slot(command));
  if (isRollback) sendCommand({ ...command, dryRun: true }).then((result) => ((files = result?.text ?? ""), redraw()));
  openSheet(step.title ?? "", () =>
    h("form.stack", { onsubmit: take },
      h("p.faint", {}, step.effect),
      step.maxRounds && field("Rounds in all", h("input", { name: "rounds", type: "number", required: true, min: round + 1, value: step.maxRounds }), `It has had ${plural(round, "round")}.`),
      files && files.split("\n").map((line) => h("p.text", {}, sentence(line))),
      h(isRollback ? "button.danger" : "button.primary", { "aria-busy": isUnderWay(command), disabled: isRollback && !files }, step.title),
      failureOf(command)));
}

/** @param {Run} run */
export function nextSteps(run) {
  const steps = run.live ? [] : run.next?.filter(({ title }) => title) ?? [];
  if (steps.length && !run.cloud && liveRun()) return h("small", {}, "It can be carried on once the live run has ended.");
  return h(".buttons", {}, steps.map((step) => h("button", { key: step.kind, onclick: () => askFirst(run, step) }, step.title)));
}
