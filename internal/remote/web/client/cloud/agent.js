// One cloud agent's page.
import { sentence } from "../api.js";
import { prose } from "../chat/prose.js";
import { h } from "../dom.js";
import { pathOf } from "../runs/records.js";
import { badge, blank, fold, outLink, withCode } from "../widgets.js";
import { agentStatusOf, moment, shortRepository } from "../words.js";
import { agentButtons } from "./list.js";
import { pullCards } from "./pull.js";
import { addressOf, detail, listed, agentLabel } from "./records.js";

/** @import {Detail} from "./types.js" */

/** @param {Detail} agent */
export function facts({ startingBranch, branch, model, status, url, retryOf, retriedBy }) {
  const link = (/** @type {string} */ id) => h("a.mono", { href: addressOf(id) }, id.slice(0, 11), " ");
  /** @type {[string, import("../dom.js").Child][]} */
  const all = [
    ["Cursor says", status && outLink(url, agentStatusOf(status).text)],
    ["From", startingBranch && h("code", {}, startingBranch)],
    ["Pushed to", branch && h("code", {}, branch)],
    ["Model", model],
    ["A retry of", retryOf && link(retryOf)],
    ["Retried as", retriedBy?.map(link)],
  ];
  return h("dl.facts", {}, all.map(([name, value]) => value && [h("dt.faint", {}, name), h("dd", {}, value)]));
}

/** @param {Detail} agent */
export function noPull({ wantsPullRequest, pullRequest, active, warnings }) {
  if (pullRequest) return outLink(pullRequest, detail.busy ? "Reading the pull request…" : "The pull request cannot be read from here");
  if (warnings || detail.problem) return "It is not known whether there is a pull request.";
  return wantsPullRequest && active ? "Cursor opens a pull request once the agent has pushed." : "There is no pull request.";
}

/** @param {string} id */
export function agentPage(id) {
  const read = detail.value?.agentId === id ? detail.value : null;
  if (!read && !listed(id)) return blank(detail.problem ? "This run cannot be shown" : "Reading the run…", withCode(detail.problem));
  const agent = /** @type {Detail} */ ({ ...read, held: false, stale: read?.foreign ? read.stale : "", ...listed(id) }); // the list is the fresher
  return [
    h(".card.stack.run", { key: "agent" },
      h(".spread", { role: "status" }, badge(agentLabel(agent)), h("small.cut", {}, `${shortRepository(agent.repository)} · ${moment(agent.launchedAt)}`)),
      h("h2.text", {}, agent.task || id),
      agent.stale && h("p.strip.warn", {}, sentence(agent.stale)),
      !agent.active && agent.reason && h("p.text", {}, withCode(sentence(agent.reason))),
      agent.failure && h("p.problem", {}, agent.failure),
      facts(agent),
      agent.reply && fold({}, h("span.cut.faint", {}, "The agent's last reply"), prose(agent.replyHtml ?? "")),
      h(".buttons", {}, agent.run && h("a.button", { href: `#${pathOf(agent.run)}` }, agent.held ? "Watch and steer" : "Rounds and checks"), agentButtons(agent))),
    [detail.problem, ...(agent.warnings ?? []).map(sentence)].map((problem) => problem && h("p.problem", {}, withCode(problem))),
    agent.pull ? pullCards(agent.pull, agent) : h("p.faint.aside-note", {}, noPull(agent)),
  ];
}
