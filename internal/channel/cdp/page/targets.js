// Finds what a command is to click, at the moment of the click.
import { click, enabled, pointOn } from "./buttons.js";
import { openChat, pinned } from "./chat.js";
import { borrowFocus } from "./composer.js";
import { above, one } from "./dom.js";
import { menuItems, pickerOf, readTabs } from "./pickers.js";
import { looseCards, stopButton } from "./signs.js";
import { lastTurn, live, transcript } from "./transcript.js";
import { optionsOf, readError, readQuestionnaire } from "./trays.js";
/** @import {Chat} from "./chat.js" */
/** @import {Maybe} from "./dom.js" */

/** @typedef {{kind: string, id: string, question: number, letter: string}} Target */

/** @type {(chat: Chat, target: Target) => Maybe} */
function optionFor(chat, { id, question, letter }) {
  const asking = readQuestionnaire(chat);
  const block = asking?.shownAs.id === id ? asking.elements[question] : undefined;
  return block && optionsOf(block).find((option) => option.letter === letter)?.element;
}

/** @type {Record<string, (chat: Chat, target: Target) => Maybe>} */
const finders = {
  action(chat, { id }) {
    const holders = [readError(chat), readQuestionnaire(chat), ...looseCards(chat), ...transcript.entries.map(({ row }) => row)];
    return holders.flatMap((holder) => holder?.buttons ?? []).find((button) => button.id === id && enabled(button.element))?.element;
  },
  stop: (chat) => stopButton(chat) ?? lastTurn().map(({ element }) => one(element, "command_stop")).findLast(Boolean),
  new_chat(chat) {
    const buttons = live(document.body, "new_chat").filter((button) => !above(button, "tab sidebar_tab row") && !button.closest("[role='tab']") && !one(button, "composer"));
    return buttons.find((button) => above(chat.root, "pane")?.contains(button)) ?? buttons[0];
  },
  tab(chat, { id }) {
    const tab = readTabs(chat).find(({ name, shownAs }) => shownAs.composerId === id || name === id)?.element;
    return one(tab, "tab_title") ?? tab;
  },
  mode_picker: (chat) => pickerOf(chat, "mode") ?? pickerOf(chat, "mode_menu"),
  model_picker: (chat) => pickerOf(chat, "model"),
  mode: (_, { id }) => menuItems("mode").find((item) => item.id === id)?.element,
  model: (_, { id }) => menuItems("model").find((item) => item.id === id)?.element,
  option: optionFor,
  plan_more: (_, { id }) => one(transcript.entries.flatMap(({ row }) => row?.parts ?? []).find(({ message }) => message.id === id)?.element, "plan_more"),
  outside: () => document.body,
};

/** @param {Target} target */
const locate = (target) => finders[target.kind](openChat(), target);

/** @param {Target} target */
export const exists = (target) => Boolean(locate(target));

/** @param {Target} target */
export function clickOn(target) {
  const element = locate(target);
  if (element) click(element);
  if (element && (target.kind === "tab" || target.kind === "new_chat")) pinned.root = undefined;
  return Boolean(element);
}

/** @param {Target} target */
export function aimAt(target) {
  const element = locate(target);
  return element ? pointOn(element) : null;
}

/** @param {Target} target */
export const isChosen = (target) => Boolean(one(locate(target), "option_selected"));

/** @type {(target: Target, coming: string) => boolean} */
export function focusAnswer(target, coming) {
  const editable = "textarea, input[type='text'], [contenteditable='true']";
  const option = locate(target);
  const field = option?.querySelector(editable) ?? above(option, "question")?.querySelector(editable);
  if (!field || !borrowFocus(field, coming)) return false;
  if (field.matches("[contenteditable]")) getSelection()?.selectAllChildren(field);
  return true;
}

/** @param {Chat} chat */
function scrollerOf(chat) {
  let element = transcript.entries[0]?.element.parentElement ?? null;
  const scrolls = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + 1 && getComputedStyle(box).overflowY !== "visible";
  while (element && chat.root.contains(element) && !scrolls(element)) element = element.parentElement;
  return element && chat.root.contains(element) ? element : undefined;
}

/**
 * Moves the transcript, and says whether there was anywhere to go.
 * @param {"up" | "end"} where
 */
export function scrollChat(where) {
  const chat = openChat();
  const older = where === "up" && [one(chat.root, "older")].find((button) => button && !above(button, "row"));
  if (older) {
    click(older);
    return { more: true, button: pointOn(older) };
  }
  const scroller = scrollerOf(chat);
  if (!scroller) return { more: false };
  const before = scroller.scrollTop;
  const deltaY = where === "up" ? -Math.min(before, scroller.clientHeight * 0.9) : scroller.scrollHeight - scroller.clientHeight - before;
  if (Math.abs(deltaY) < 2) return { more: false };
  // The wheel ends the list's following of its tail, and a hidden window sends no scroll event of its own.
  scroller.dispatchEvent(new WheelEvent("wheel", { deltaY: Math.sign(deltaY), bubbles: true }));
  scroller.scrollTo({ top: before + deltaY, behavior: "instant" });
  scroller.dispatchEvent(new Event("scroll"));
  return { more: true };
}
