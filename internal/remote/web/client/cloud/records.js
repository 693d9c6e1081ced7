// What the Cloud view has read. Only the list is polled, since the rest spends of Cursor's and GitHub's rate limits.
import { Reading } from "../reading.js";
import { pastRuns } from "../runs/records.js";
import { app, otherRun, redraw } from "../store.js";
import { agentStatusOf, outcomeOf, runLabel, stepOf } from "../words.js";

/** @import {Agent, Detail, Overview, Status} from "./types.js" */

/** @type {Reading<Overview>} */
export const overview = new Reading(2000);
/** @type {Reading<Detail>} */
export const detail = new Reading();
/** @type {Reading<Status>} */
export const status = new Reading();

/** What follows #cloud/ in the address: "new", "status", an agent's id, or "". */
export const openedPage = () => (location.hash.startsWith("#cloud/") ? new URLSearchParams(`at=${location.hash.slice(7)}`).get("at") ?? "" : "");

/** @param {string} id */
export const addressOf = (id) => `#cloud/${encodeURIComponent(id)}`;

/** @param {string} id */
export const listed = (id) => overview.value?.agents.find(({ agentId }) => agentId === id);

let limit = 0;

/** Only a team's server gives more. */
export function listOlder() {
  limit = Math.min((overview.value?.agents.length ?? 0) + 200, 5000);
  redraw();
}

let ended = "";

/** A short run may come and go without ever being in the state, and its outcome is in the list of runs. */
function noticeEnds() {
  const before = ended;
  ended = overview.value?.agents.filter(({ active }) => !active).map(({ agentId }) => agentId).join() ?? "";
  if (ended !== before) void pastRuns.again();
}

export function refreshCloud() {
  noticeEnds();
  const [shown, page] = [Boolean(app.state?.hasCloud) && app.view === "cloud", openedPage()];
  const agent = listed(page);
  overview.want(shown && `cloud/agents${limit ? `?limit=${limit}` : ""}`);
  status.want(shown && page === "status" && "cloud/status");
  const isAgent = !["", "new", "status"].includes(page) && Boolean(overview.value || overview.problem);
  detail.want(shown && isAgent && `cloud/agents/${encodeURIComponent(page)}`, [agent?.active, agent?.branch, agent?.pullRequest, agent?.step]);
}

/** Our run's word comes before Cursor's, which says nothing of the checks. @param {Agent} agent */
export function agentLabel({ run: name = "", active, held, stale, status, outcome, step, cancelling }) {
  const [run, record] = [otherRun(name), pastRuns.value?.find((r) => r.name === name)];
  if (cancelling) return { tone: "warn", text: "Being cancelled" };
  if (stale) return { tone: "warn", text: "Stale" };
  if (run?.live && held) return runLabel(run);
  if (step) return stepOf(step);
  const ended = !active && (run?.end?.outcome || record?.outcome || outcome);
  return ended ? outcomeOf(ended) : agentStatusOf(status);
}
