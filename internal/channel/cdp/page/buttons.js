// Reads buttons and presses them.
import { above, all, digest, is, settings, shown } from "./dom.js";
import { line } from "./text.js";
/** @import {Maybe} from "./dom.js" */

/** @typedef {{id: string, label: string, type: string}} Action */
/** @typedef {Action & {element: Element}} Button */

const shortcut = /\s*(?:(?:Ctrl|Shift|Alt|Cmd)\+\S*|[⌘⌃⌥⇧⏎↵⌫^]+|\(?Esc\)?)$/;

/** @param {Element} element */
export const labelOf = (element) => line(element, "key_hint").replace(shortcut, "") || (element.getAttribute("aria-label") ?? "");

/** Labels match whole, so "Auto-Run in Sandbox" is never "Run". @param {string} label */
export function typeOfLabel(label) {
  const text = label.toLowerCase();
  const fits = (/** @type {string} */ known) => (known.endsWith("*") ? text.startsWith(known.slice(0, -1)) : text === known);
  return Object.keys(settings.labels).find((type) => settings.labels[type].some((known) => fits(known.toLowerCase())));
}

/** @param {Element} element */
export const enabled = (element) => !is(element, "disabled") && !is(above(element, "button controls"), "disabled") && !is(element.parentElement, "disabled");

/**
 * The buttons in a card. An id covers the card, what it says and the label, so it dies if any of them changes.
 * @param {Maybe} card
 * @param {(element: Element) => string} ownerOf the identity of a button's card, or "" to leave the button out
 * @returns {Button[]}
 */
export function buttonsIn(card, ownerOf) {
  const found = all(card, "button resume_link").filter((element) => element !== card && !above(element, "not_button") && shown(element));
  const innermost = found.filter((element, i) => !element.contains(found[i + 1] ?? null));
  return innermost.slice(0, settings.limits.list).flatMap((element) => {
    const [owner, label] = [ownerOf(element), labelOf(element)];
    if (!owner || !label) return [];
    const known = is(element, "resume_link") ? "retry" : (typeOfLabel(label) ?? ["allow", "skip", "run"].find((key) => is(element, key)));
    return { id: digest(owner, label), label, type: !known || known === "stop" ? "other" : known, element };
  });
}

/** @type {(button: Button) => Action} */
export const actionOf = ({ id, label, type }) => ({ id, label, type });

/** @param {Element} element */
function centreOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Sends an element the events of a click. Unlike a pointer, they cannot land on anything else. @param {Element} element */
export function click(element) {
  const { x, y } = centreOf(element);
  const init = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x, clientY: y, pointerType: "mouse", isPrimary: true, detail: 1 };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    element.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, { ...init, buttons: type.endsWith("down") ? 1 : 0 }));
  }
}

/** Where a real pointer would hit the element, or null if something covers it. @param {Element} element */
export function pointOn(element) {
  element.scrollIntoView({ block: "nearest" });
  const point = centreOf(element);
  return element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
}
