// The list of runs and the run that is opened, read again whenever they may have changed.
import { explain, get } from "../api.js";
import { app, redraw } from "../store.js";

export const records = {
  /** @type {import("../types.js").RunSummary[] | null} */
  list: null,
  /** @type {import("../types.js").Run | null} */
  opened: null,
  problem: "",
};

/** The name in an address such as #runs/NAME, or "". */
export const openedName = () => new URLSearchParams(location.hash.replace("#runs/", "run=")).get("run") ?? "";

/** @param {string} name */
export const pathOf = (name) => `runs/${encodeURIComponent(name)}`;

let readFor = "";

export async function refreshRuns() {
  const [run, name] = [app.state?.run, openedName()];
  const occasion = JSON.stringify([app.line, app.view === "runs", name, run?.name, run?.live]);
  if (occasion === readFor) return;
  readFor = occasion;
  if (app.line !== "live") return;
  const read = await Promise.all([get("runs"), name ? get(pathOf(name)) : null]).then(
    ([list, opened]) => ({ list: list ?? [], opened, problem: "" }),
    (error) => ({ problem: explain(error) }),
  );
  if (occasion === readFor) Object.assign(records, read);
  redraw();
}
