// What all views share, and when they are drawn.

export const app = {
  /** @type {import("./types.js").State | null} */
  state: null,
  /** @type {"connecting" | "live" | "lost"} */
  connection: "connecting",
  /** The device's token or, on a team's server, the member's name. It is empty while nobody is let in. */
  token: "",
  /** Whether a cookie lets the user in, and not the token. */
  team: false,
  revoked: false,
  view: "chat",
};

export const serverName = () => (app.team ? "The server" : "The computer");

/** @type {(() => void)[]} */
const painters = [];
let due = false;

/** @param {() => void} painter */
export const onRedraw = (painter) => painters.push(painter);

/** Changes what is shared, if anything, and draws at the next frame. @param {Partial<typeof app>} [changes] */
export function redraw(changes) {
  Object.assign(app, changes);
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    for (const painter of painters) painter();
  });
}

/** Whether the server says that a command could work now. @param {string} kind */
export const can = (kind) => app.state?.can.includes(kind) ?? false;

export const liveRun = () => (app.state?.run?.live ? app.state.run : null);

/** @param {string} name */
export const otherRun = (name) => app.state?.otherRuns?.find((run) => run.name === name);

/** The cards that wait for a person, leaving out those that a run is answering by itself. @param {import("./types.js").State} state */
export function awaited({ run, pendingApprovals, questionnaire }) {
  const yours = (/** @type {{id: string}} */ card) => !run?.live || Boolean(run.asking && card.id.endsWith(run.asking));
  return { approvals: pendingApprovals.filter(yours), questionnaire: questionnaire && yours(questionnaire) ? questionnaire : null };
}
