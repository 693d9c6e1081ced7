// What Go can call. The script leaves no global behind: Go holds the object that start returns.
import { openChat } from "./chat.js";
import { clickSend, focusComposer, pasteText, returnFocus, typedIn } from "./composer.js";
import { settings } from "./dom.js";
import { menuItems, pickerLabel, pickerOf, readMode, readTabs } from "./pickers.js";
import { readSigns } from "./signs.js";
import { aimAt, clickOn, exists, focusAnswer, isChosen, scrollChat } from "./targets.js";
import { focusTerminal, measure, readTerminal } from "./terminal.js";
import { takeRows } from "./transcript.js";
import { readQuestionnaire, readQueue } from "./trays.js";
import { stopWatching, watcher } from "./watch.js";
/** @import {Settings} from "./dom.js" */

let reads = 0;

/** @param {number} last the number of the last read that reached Go, which gets all rows again if one was lost */
function read(last) {
  const chat = openChat();
  watcher.unread = 0;
  const whole = last !== reads;
  return {
    ...takeRows(whole),
    ...readSigns(chat),
    number: ++reads,
    title: document.title,
    chat: chat.id,
    draft: chat.composer?.textContent?.trim().slice(0, 64), // enough to hold a marker
    questionnaire: readQuestionnaire(chat)?.shownAs,
    queue: readQueue(chat),
    tabs: readTabs(chat).map(({ shownAs }) => shownAs),
    mode: readMode(chat),
    model: pickerLabel(pickerOf(chat, "model")),
  };
}

/** The selectors that are not valid CSS. */
function invalidSelectors() {
  return Object.values(settings.selectors).flat().filter((selector) => {
    try {
      // The second form fails if a bracket is left open, which would swallow the selectors after it.
      document.createDocumentFragment().querySelector(selector);
      return !document.createElement("p").matches(`${selector},p`);
    } catch {
      return true;
    }
  });
}

/**
 * @param {Settings} given
 * @param {string} binding the name of the function that wakes Go
 */
export function start(given, binding) {
  Object.assign(settings, given);
  const wakeGo = Reflect.get(globalThis, binding);
  Reflect.deleteProperty(globalThis, binding);
  watcher.notify = () => wakeGo?.("");
  return {
    read, invalidSelectors, stopWatching, measure,
    clickOn, aimAt, exists, isChosen, focusAnswer, scrollChat,
    focusComposer, pasteText, clickSend, returnFocus,
    readTerminal, focusTerminal,
    composerText: () => typedIn(openChat().composer),
    menu: (/** @type {string} */ kind) => menuItems(kind).map(({ id, label, submenu }) => ({ id, label, submenu })),
  };
}
