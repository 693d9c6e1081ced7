// Commands, each of which acts once however often it has to be sent.
import { Refusal, explain, post } from "./api.js";
import { draftIsInTheWay } from "./draft.js";
import { fail, forgetFailure } from "./failures.js";
import { showNotice } from "./notices.js";
import { redraw, serverName } from "./store.js";

/** @import {Command, Result} from "./types.js" */

const timeout = 50_000; // the server allows a command 45 s
const pauses = [0, 500, 1500, 3000];
const idLife = 10 * 60_000;
/** The ids of these are repeated however late. */
const paidFor = ["start_cloud_run", "retry_cloud_agent"];

/** @type {Set<string>} */
const underWay = new Set();
/** Commands that got no answer, so that another tap repeats the id. @type {Map<string, {id: string, at: number}>} */
const unanswered = new Map();

// crypto.randomUUID is missing on plain HTTP.
const newID = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");

/** Names a command's button. @type {(command: Command) => string} */
export const slot = ({ kind, target = "" }) => `${kind} ${target}`;

/** @param {Command} command */
export const isUnderWay = (command) => underWay.has(slot(command));

/**
 * @typedef {object} Handling
 * @property {string} [place] where a failure is shown, if not at the command's own button
 * @property {() => unknown} [again] repeats what the user did, once a draft is out of the way
 * @property {(why: string) => void} [ifAlreadyDone] hears of a refusal that the user may overrule
 */

/**
 * Sends a command. If it fails, the user is told and the result is null.
 * @param {Command} command @param {Handling} [handling] @returns {Promise<Result | null>}
 */
export async function sendCommand(command, handling = {}) {
  if (isUnderWay(command)) return null;
  const key = JSON.stringify(command);
  const earlier = unanswered.get(key);
  const id = earlier && (paidFor.includes(command.kind) || Date.now() - earlier.at < idLife) ? earlier.id : newID();
  unanswered.delete(key);
  underWay.add(slot(command));
  forgetFailure(handling.place ?? slot(command));
  try {
    return await postWithRetries({ id, ...command });
  } catch (error) {
    if (!(error instanceof Refusal)) unanswered.set(key, { id, at: Date.now() });
    showFailure(command, error, handling);
    return null;
  } finally {
    underWay.delete(slot(command));
    redraw();
  }
}

/** @param {Command} command @param {unknown} error @param {Handling} handling */
export function showFailure(command, error, { place = slot(command), again, ifAlreadyDone }) {
  if (!(error instanceof Refusal)) return fail(place, `${serverName()} did not answer, so this may not have been done. Try again when the connection is back.`);
  switch (error.code) {
    case "unauthorized": // the pairing page says so
      return;
    case "gone": // a card is about to go, and would take the failure with it
      if (["press", "answer"].includes(command.kind)) return showNotice(`Not done. ${explain(error)}`, "bad", place);
      break;
    case "draft":
      return draftIsInTheWay(place, again);
    case "failed": // which may come halfway
      return fail(place, explain(error));
  }
  return error.code === "needless" && ifAlreadyDone ? ifAlreadyDone(explain(error)) : fail(place, `Not done. ${explain(error)}`);
}

/** @param {Command & {id: string}} command */
async function postWithRetries(command) {
  let failure;
  for (const pause of pauses) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      return await post("commands", command, timeout);
    } catch (error) {
      failure = error;
      if (error instanceof Refusal) break;
    }
  }
  throw failure;
}
