// Reads the terminal, and measures the window's regions.
import { openChat } from "./chat.js";
import { borrowFocus } from "./composer.js";
import { above, all, is, one, settings } from "./dom.js";
import { codeLine, line } from "./text.js";
import { live } from "./transcript.js";

/** @typedef {{length: number, type: string, getLine(y: number): {isWrapped: boolean, translateToString(trim: boolean): string} | undefined}} TerminalBuffer */

/** The terminal that a job runs in, which may go out of view meanwhile. @type {{element?: Element}} */
const used = {};

const findTerminal = () => live(document.body, "terminal").find((element) => !above(element, "chat") && one(element, "terminal_input"));

/** VS Code leaves its xterm on an element round the terminal. Its buffer has the text even if a canvas draws it. @param {Element | null} element */
function bufferOf(element) {
  for (; element; element = element.parentElement) {
    const buffer = /** @type {{xterm?: {buffer?: {active?: TerminalBuffer}}}} */ (element).xterm?.buffer?.active;
    if (buffer) return buffer;
  }
  return undefined;
}

/** @param {TerminalBuffer} buffer */
function bufferText(buffer) {
  let text = "";
  for (let y = Math.max(0, buffer.length - settings.limits.terminal); y < buffer.length; y++) {
    const wraps = buffer.getLine(y + 1)?.isWrapped ?? false;
    text += (buffer.getLine(y)?.translateToString(!wraps) ?? "") + (wraps ? "" : "\n");
  }
  return text;
}

/** @param {boolean} anew whether to look for the terminal in view, or to stay on the last one */
export function readTerminal(anew) {
  if (anew) used.element = findTerminal();
  const { element } = used;
  if (!element || (!element.isConnected && !bufferOf(element))) return null;
  const [buffer, rows] = [bufferOf(element), all(element, "terminal_row")];
  const text = buffer ? bufferText(buffer) : rows.map((row) => codeLine(row).trimEnd()).join("\n");
  const name = one(element, "terminal_input")?.getAttribute("aria-label") ?? "";
  return { text: text.trimEnd(), readable: Boolean(buffer ?? rows.length), fullScreen: buffer?.type === "alternate", name };
}

/** @param {string} coming */
export const focusTerminal = (coming) => !live(document.body, "dialog").length && borrowFocus(one(used.element, "terminal_input"), coming);

/** The age of the open chat, such as "Now", in the list of agents. */
function findTimestamp() {
  const cell = live(document.body, "sidebar_tab").find((element) => is(element, "tab_active"));
  return [...(cell?.querySelectorAll("*") ?? [])].findLast((part) => !above(part, "tab_title") && /^(now|\d+ ?(s|m|h|d|w|mo|y)( ago)?)$/i.test(line(part)));
}

export function measure() {
  const chat = openChat();
  const terminal = findTerminal();
  const pixels = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
  /** @param {Element | undefined} element */
  function box(element) {
    const rect = element?.getBoundingClientRect();
    return rect && { x: pixels(rect.x), y: pixels(rect.y), width: pixels(rect.width), height: pixels(rect.height) };
  }
  const regions = {
    cursor_region: box(above(chat.composer ?? chat.root, "pane") ?? (chat.root === document.body ? undefined : chat.root)),
    input_region: box(chat.box ?? chat.composer),
    terminal_region: box(above(terminal, "terminal_pane") ?? terminal),
    timestamp_region: box(findTimestamp()),
  };
  return { regions, viewport: { x: pixels(innerWidth), y: pixels(innerHeight) } };
}
