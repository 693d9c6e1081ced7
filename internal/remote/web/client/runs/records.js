// The list of runs and the run that is opened, read again whenever they may have changed.
import { Reading } from "../reading.js";
import { app, otherRun } from "../store.js";

const whileLive = 1500;

/** @type {Reading<import("../types.js").RunSummary[]>} */
export const pastRuns = new Reading();
/** @type {Reading<import("../types.js").Run>} */
export const openedRun = new Reading();

/** The name in an address such as #runs/NAME, or "". */
export const openedName = () => new URLSearchParams(location.hash.replace("#runs/", "run=")).get("run") ?? "";

/** @param {string} name */
export const pathOf = (name) => `runs/${encodeURIComponent(name)}`;

export function refreshRuns() {
  const [run, name] = [app.state?.run, openedName()];
  const other = otherRun(name);
  pastRuns.want("runs", [app.view, name, run?.name, run?.live, app.state?.otherRuns?.filter(({ live }) => live).map((o) => o.name)]);
  openedRun.every = other?.live ? whileLive : 0;
  openedRun.want(name !== "" && pathOf(name), [run?.name, run?.live, other]);
}
