// Picks the chat that shows, out of all that are mounted, and finds its composer.
import { above, attribute, is, nameOf, one, outermost, settings } from "./dom.js";
import { allowance } from "./text.js";
import { live, refreshRows } from "./transcript.js";
import { catchUp } from "./watch.js";

/**
 * @typedef {object} Chat
 * @property {Element} root the whole page if no chat was found
 * @property {string} id
 * @property {HTMLElement | undefined} composer
 * @property {Element | undefined} box what holds the composer and its buttons
 * @property {(keys: string) => Element[]} find searches the chat, and the page's parts that belong to no chat's transcript
 */

/** Of two chats side by side, the channel stays on the one that it began with. @type {{root?: Element}} */
export const pinned = {};

/** @param {Element} root */
const composerIn = (root) => /** @type {HTMLElement | undefined} */ (live(root, "composer").findLast((editor) => !above(editor, "row questionnaire") && !editor.closest(".monaco-editor, .xterm")));

/** @param {Element} element */
function inView(element) {
  const { right, bottom, left, top, width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

function chooseChat() {
  let chats = outermost(live(document.body, "chat"));
  for (const wanted of [inView, composerIn, (/** @type {Element} */ chat) => chat === pinned.root, (/** @type {Element} */ chat) => chat.contains(document.activeElement)]) {
    if (chats.length > 1 && chats.some(wanted)) chats = chats.filter(wanted);
  }
  return (pinned.root = chats[0]);
}

/** An attribute of a chat, which the Agents window keeps a little way inside it. @type {(root: Element, name: string) => string} */
export const chatAttribute = (root, name) => root.closest(`[${name}]`)?.getAttribute(name) ?? live(root, "chat").map((chat) => chat.getAttribute(name)).find(Boolean) ?? "";

/** @param {Element} root */
function chatId(root) {
  const panel = root.closest("[id^='workbench.panel.aichat.']")?.id.split(".").pop();
  return chatAttribute(root, "data-composer-id") || chatAttribute(root, "data-glass-agent-id") || panel || attribute(one(root, "composer_box"), "data-sidebar-file-drop-editor-agent-id") || nameOf(root);
}

/**
 * Finds the chat and brings its rows up to date.
 * @returns {Chat}
 */
export function openChat() {
  catchUp();
  allowance.left = settings.limits.read;
  const found = chooseChat();
  const root = found ?? document.body;
  const id = found ? chatId(found) : "";
  refreshRows(root, id);
  // The composer and the trays may stand beside the chat, in its pane.
  const pane = above(root, "pane") ?? document.body;
  const ours = (/** @type {Element} */ element) => root.contains(element) || !above(element, "chat") || (is(element, "chat") && element.contains(root));
  const composer = composerIn(root) ?? [composerIn(pane)].find((editor) => editor && ours(editor));
  return { root, id, composer, box: above(composer, "composer_box"), find: (keys) => live(pane, keys).filter(ours) };
}
