// Closing a run's pull request and deleting its branch, once the member has seen what will go.
import { explain, get, post, sentence } from "../api.js";
import { detail } from "../cloud/records.js";
import { h } from "../dom.js";
import { closeSheet, openSheet } from "../sheet.js";
import { redraw } from "../store.js";
import { outLink } from "../widgets.js";
import { moment } from "../words.js";

/** @import {Cleanup, Detail} from "../cloud/types.js" */

const timeout = 50_000; // the server allows 45 s

/** @param {Cleanup} plan */
const steps = ({ close, branch, commit }) => [
  close && h("p", {}, `Pull request #${close} will be closed.`),
  commit && h("p", {}, "The branch ", h("code", {}, branch), " will be deleted. It is at ", h("code", {}, commit.slice(0, 7)), ", from which it can be made again."),
];

/** @param {string} id */
function openCleanup(id) {
  const path = `cloud/agents/${encodeURIComponent(id)}/cleanup`;
  /** @type {{plan?: Cleanup, refusal?: {reason: string, commit?: string, compare?: string}, problem?: string}} */
  let state = {};
  let busy = false;

  /** @param {() => Promise<typeof state>} ask */
  async function change(ask) {
    if (busy) return;
    busy = true;
    redraw();
    state = await ask().catch((error) => ({ problem: explain(error) }));
    busy = false;
    redraw();
  }
  const read = (commit = "") => change(() => get(`${path}?${new URLSearchParams({ commit })}`, timeout));
  const carryOut = (/** @type {Cleanup} */ plan) => change(() => post(path, plan, timeout).then(() => (closeSheet(), {})).finally(() => detail.again()));

  void read();
  openSheet("Clean up", () => {
    const { plan, refusal, problem } = state;
    if (problem) return h("p.problem", {}, problem);
    if (refusal) {
      return [
        h("p", {}, sentence(`That is not safe, because ${refusal.reason}`)),
        refusal.commit && [
          h("p.faint", {}, outLink(refusal.compare, "Look at the branch's commits"), " first."),
          h("button.danger", { "aria-busy": busy, onclick: () => read(refusal.commit) }, "All of them may go"),
        ],
      ];
    }
    if (!plan) return h("p.faint", {}, "Asking Cursor and GitHub…");
    if (!plan.close && !plan.commit) return h("p.faint", {}, "Nothing is left to clean up.");
    return [steps(plan), h(".buttons", {}, h("button", { onclick: closeSheet }, "Keep them"), h("button.danger", { "aria-busy": busy, onclick: () => carryOut(plan) }, "Clean up"))];
  });
}

/** @param {Cleanup} record */
const done = ({ closed, deleted, close, branch, commit, at = "" }) =>
  h("p", {}, closed && `Pull request #${close} was closed. `, deleted && ["The branch ", h("code", {}, branch), " was deleted at ", h("code", {}, commit), ". "], h("small", {}, moment(at)));

/** @param {Detail} agent */
export function cleanupCard({ agentId, branch, active, cleanups = [] }) {
  const changes = cleanups.filter(({ closed, deleted }) => closed || deleted);
  return branch && !active && h(".card.rows", { key: "cleanup" },
    h(".setting", {},
      h("div", {}, h("b", {}, changes.length ? "Cleaned up" : "Not wanted any more?"), changes.length ? changes.map(done) : h("p.faint", {}, "Close the pull request, and delete its branch.")),
      !changes.some(({ deleted }) => deleted) && h("button", { onclick: () => openCleanup(agentId) }, "Clean up")));
}
