// The parts of the server's state that the extension shows. See docs/api.md.

export interface Action {
  id: string;
  label: string;
  type: string;
}

export interface Approval {
  id: string;
  description: string;
  command?: string;
  partial?: boolean;
  actions: Action[] | null;
}

export interface Round {
  round: number;
  summary?: string;
  reason?: string;
  checks?: { command: string; passed: boolean; result: string }[];
}

export interface Run {
  name: string;
  task: string;
  live: boolean;
  paused?: boolean;
  step?: string;
  round: number;
  maxRounds: number;
  /** The id of the approval that waits for a person. The run answers the others itself. */
  asking?: string;
  alert?: string;
  rounds: Round[];
  end?: { outcome: string; reason: string };
}

export interface State {
  channel: string;
  connected: boolean;
  lastExtractionError?: string | null;
  agentStatus: string;
  agentActivityText?: string | null;
  pendingApprovals: Approval[];
  questionnaire: object | null;
  windows?: { id: string; title: string }[] | null;
  activeWindowId?: string | null;
  run: Run | null;
  can: string[];
  clients: number;
}

/** Whether somebody is reading Cursor now. If not, the state's word on the agent is old. */
export function isCurrent(state: State): boolean {
  return state.connected && state.can.length > 0;
}

export function needsPerson(state: State): boolean {
  if (state.run?.live) return Boolean(state.run.asking || state.run.alert);
  return isCurrent(state) && (state.pendingApprovals.length > 0 || state.questionnaire !== null);
}

/** No comes first, since Enter presses a dialog's first button. A run takes only no and yes. */
export function answersTo(approval: Approval, duringRun: boolean): Action[] {
  const ranks: Record<string, number> = { skip: -1, reject: -1, run: 1, approve: 1 };
  const rank = ({ type }: Action) => ranks[type] ?? 0;
  return (approval.actions ?? []).filter((action) => rank(action) !== 0 || !duringRun).sort((a, b) => rank(a) - rank(b));
}

/** Turns the lines of /api/events into states. It gives none for a line that changes nothing shown. */
export function stateReader(): (line: string) => State | undefined {
  let type = "";
  let state: State | undefined;
  return (line) => {
    if (line.startsWith("event: ")) type = line.slice("event: ".length);
    if (!line.startsWith("data: ")) return undefined;
    const data: unknown = JSON.parse(line.slice("data: ".length));
    if (type === "state") return (state = data as State);
    const { set } = data as { set?: Partial<State> };
    return type === "patch" && state && set ? (state = { ...state, ...set }) : undefined;
  };
}
