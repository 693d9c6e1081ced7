// One run's page: how it goes, its pull request, and what its agent has left.
import { sentence } from "../api.js";
import { facts, noPull } from "../cloud/agent.js";
import { agentButtons } from "../cloud/list.js";
import { pullCards } from "../cloud/pull.js";
import { agentLabel, detail, listed, openedPage, overview } from "../cloud/records.js";
import { h } from "../dom.js";
import { Reading } from "../reading.js";
import { evidence, warnings } from "../runs/evidence.js";
import { chatOf } from "../runs/others.js";
import { pathOf } from "../runs/records.js";
import { meter, rounds } from "../runs/rounds.js";
import { heading, progress } from "../runs/run.js";
import { nextSteps } from "../runs/steps.js";
import { app, redraw } from "../store.js";
import { badge, blank, withCode } from "../widgets.js";
import { moment, runLabel, shortRepository } from "../words.js";
import { cleanupCard } from "./cleanup.js";

/** @import {Detail} from "../cloud/types.js" */

const reconnectPause = 2000;

/** @type {import("../types.js").Run | null} */
let run = null;
/** @type {Reading<{path: string, sizeBytes: number}[]>} */
const artifacts = new Reading();
/** @type {EventSource | null} */
let stream = null;
let occasion = "";

/** Follows the run that is open, and again once it is carried on or cleaned up. */
export function followRun() {
  const id = app.token && !document.hidden && detail.value?.agentId === openedPage() ? openedPage() : "";
  artifacts.want(id !== "" && `cloud/agents/${encodeURIComponent(id)}/artifacts`, [run?.live, run?.round]);
  const wanted = id && JSON.stringify([id, listed(id)?.held, detail.value?.cleanups]);
  if (wanted === occasion) return;
  occasion = wanted;
  stream?.close();
  if (!id) return;
  const own = (stream = new EventSource(`/api/${pathOf(id)}/events`));
  own.addEventListener("run", ({ data }) => {
    run = JSON.parse(data);
    if (!run?.live) own.close();
    redraw();
  });
  // A browser gives up after an error page, as a proxy shows while a server restarts.
  own.onerror = () => {
    own.close();
    setTimeout(() => stream === own && ((occasion = ""), redraw()), reconnectPause);
  };
}

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {string} id */
const artifactList = (id) => [
  artifacts.problem && h("p.problem", {}, `The artifacts cannot be listed. ${artifacts.problem}`),
  artifacts.value?.length && [
    h("h2.eyebrow", { key: "artifacts" }, "Artifacts"),
    h(".card.rows", { key: "artifacts" }, artifacts.value.map(({ path, sizeBytes }) =>
      h("a.artifact", { key: path, download: "", href: `/api/cloud/agents/${encodeURIComponent(id)}/artifacts/download?${new URLSearchParams({ path })}` },
        h("span.cut", {}, path.replace(/^artifacts\//, "")), h("small", {}, size(sizeBytes))))),
  ],
];

/** @param {string} id */
export function runPage(id) {
  const read = detail.value?.agentId === id ? detail.value : null;
  if (!read || run?.name !== id) return blank(detail.problem ? "This run cannot be shown" : "Reading the run…", detail.problem);
  const agent = /** @type {Detail} */ ({ ...read, ...listed(id), held: run.live, url: "" }); // the agent's page on cursor.com is for the key's owner
  if (agent.status === "GONE") agent.status = "";
  agent.active = run.live || Boolean(agent.stale || agent.cancelling);
  return [
    overview.problem && h("p.strip.bad", { role: "alert" }, `What you see may be old. ${overview.problem}`),
    h(".card.stack.run", { key: "run" },
      h(".spread", { role: "status" },
        badge(agent.cancelling || agent.stale ? agentLabel(agent) : runLabel(run)), h("small.cut", {}, `${shortRepository(agent.repository)} · ${moment(agent.launchedAt)}`)),
      heading(run),
      meter(run),
      h("small", {}, progress(run)),
      run.end?.reason && h("p.text", {}, withCode(sentence(run.end.reason))),
      run.live && run.alert && h("p.strip.warn.text", {}, run.alert),
      agent.stale && h("p.strip.warn", {}, sentence(agent.stale)),
      evidence(run),
      warnings(run),
      facts(agent),
      !agent.active && nextSteps(run),
      h(".buttons", {},
        h("a.button", { href: `/api/${pathOf(id)}/report`, target: "_blank", rel: "noopener" }, "Report"),
        h("a.button", { href: `/api/${pathOf(id)}/log`, download: "" }, "Log"),
        agentButtons(agent))),
    rounds(run),
    [detail.problem, ...(agent.warnings ?? []).map(sentence)].map((problem) => problem && h("p.problem", {}, withCode(problem))),
    agent.pull ? pullCards(agent.pull, agent) : h("p.faint.aside-note", {}, noPull(agent)),
    cleanupCard(agent),
    artifactList(id),
    chatOf(run),
  ];
}
