// A modal sheet. The browser's dialog holds the focus, and gives it back.
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { redraw } from "./store.js";

/** @type {{title: string, content: () => import("./dom.js").Child} | null} */
let open = null;

/** @param {string} title @param {() => import("./dom.js").Child} content */
export function openSheet(title, content) {
  open = { title, content };
  redraw();
}

export const closeSheet = () => document.querySelector("dialog")?.close();

function closed() {
  open = null;
  redraw();
}

export const sheet = () =>
  open && h("dialog.sheet",
    {
      "aria-label": open.title,
      mounted: (/** @type {HTMLDialogElement} */ dialog) => dialog.showModal(),
      onclose: closed,
      onclick: (/** @type {Event} */ event) => event.target === event.currentTarget && closeSheet(),
    },
    h("header", {}, h("h2", {}, open.title), h("button.round", { "aria-label": "Close", onclick: closeSheet }, icon("close"))),
    h(".sheet-body", {}, open.content()));

/** Asks before something that cannot be undone. @param {string} title @param {string} text @param {string} yes @param {() => unknown} act @param {string} [no] */
export const confirmFirst = (title, text, yes, act, no = "Cancel") =>
  openSheet(title, () => [
    h("p.faint", {}, text),
    h(".buttons", {}, h("button", { onclick: closeSheet }, no), h("button.danger", { onclick: () => (closeSheet(), act()) }, yes)),
  ]);
