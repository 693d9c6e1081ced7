// The server's names, in words for people.

/** @typedef {{tone: string, text: string}} Label */

/** @type {(table: Record<string, [string, string]>) => (name?: string) => Label} */
const labels = (table) => (name = "") => {
  const [tone, text] = Object.hasOwn(table, name) ? table[name] : ["plain", name.replaceAll("_", " ")];
  return { tone, text };
};

export const statusOf = labels({
  idle: ["good", "Idle"],
  thinking: ["busy", "Thinking"],
  generating: ["busy", "Writing"],
  running_tool: ["busy", "Working"],
  waiting_approval: ["warn", "Waiting for an answer"],
  error: ["bad", "Error"],
  unknown: ["plain", "Cursor cannot be seen"],
});

export const stepOf = labels({
  queued: ["plain", "Waiting for its turn"],
  starting: ["busy", "Starting"],
  sending: ["busy", "Sending the prompt"],
  waiting: ["busy", "Cursor is at work"],
  checking: ["busy", "Running the checks"],
  reviewing: ["busy", "Being reviewed"],
  judging: ["busy", "Judging"],
  ending: ["busy", "Ending"],
});

export const findingOf = labels({
  verified: ["good", "Verified"],
  failing: ["bad", "Failing"],
  unproven: ["warn", "Unproven"],
  incomplete: ["warn", "Incomplete"],
  old_failures: ["warn", "Old failures remain"],
  unchecked: ["warn", "Unchecked"],
  weakened: ["warn", "Tests changed"],
});

/** For an outcome, or the state of a run that has none. */
export const outcomeOf = labels({
  done: ["good", "Done"],
  error: ["bad", "Ended by an error"],
  max_rounds: ["warn", "Out of rounds"],
  max_time: ["warn", "Out of time"],
  max_tokens: ["warn", "Out of tokens"],
  stuck: ["warn", "Stuck"],
  needs_human: ["warn", "Needs you"],
  tests_changed: ["warn", "Tests changed"],
  unverified: ["warn", "Not verified"],
  interrupted: ["plain", "Interrupted"],
  unknown: ["plain", "Outcome not recorded"],
  live: ["busy", "Live"],
  killed: ["plain", "Killed"],
  unreadable: ["bad", "Unreadable"],
});

export const channelOf = labels({
  screen: ["good", "By screen"],
  cdp: ["good", "Over its debugging port"],
  acp: ["good", "Through its command line"],
  none: ["plain", "Not reached"],
});

/** Cursor's word on a cloud agent. That it has finished says nothing of the checks. */
export const agentStatusOf = labels({
  LAUNCHING: ["busy", "Launching"],
  CREATING: ["busy", "Starting"],
  RUNNING: ["busy", "At work"],
  WAITING_FOR_BACKGROUND_WORK: ["busy", "At work"],
  FINISHED: ["plain", "Finished its turn"],
  ERROR: ["bad", "Failed"],
  CANCELLED: ["plain", "Cancelled"],
  EXPIRED: ["plain", "Expired"],
  GONE: ["plain", "Not known to Cursor"],
});

export const pullStateOf = labels({ open: ["good", "Open"], draft: ["plain", "Draft"], merged: ["busy", "Merged"], closed: ["plain", "Closed"] });

export const resultOf = labels({ passed: ["good", "Passed"], failed: ["bad", "Failing"], pending: ["busy", "Running"], skipped: ["plain", "Skipped"] });

export const reviewOf = labels({
  APPROVED: ["good", "Approved"],
  CHANGES_REQUESTED: ["warn", "Asks for changes"],
  COMMENTED: ["plain", "Commented"],
  DISMISSED: ["plain", "Dismissed"],
});

/** @param {string} address */
export const shortRepository = (address) => address.replace(/^(https:\/\/)?(github\.com\/)?/, "");

/** @param {import("./types.js").OtherRun} run @returns {Label} */
export function runLabel(run) {
  if (!run.live) return outcomeOf(run.end?.outcome ?? "killed");
  if (run.asking) return { tone: "warn", text: "Waiting for you" };
  return run.paused ? { tone: "warn", text: "Paused" } : stepOf(run.step ?? "starting");
}

/** @param {number} n @param {string} noun */
export const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {string} time */
export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.getFullYear() > 1 ? date.toLocaleString([], { hour: "numeric", minute: "2-digit", ...(!today && { day: "numeric", month: "short" }) }) : "";
}
