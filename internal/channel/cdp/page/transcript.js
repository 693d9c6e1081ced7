// Keeps the rows of the open chat, and reads again only those that have changed.
import { above, all, css, is, outermost, settings, shown } from "./dom.js";
import { readRow } from "./row.js";
/** @import {Row} from "./row.js" */

/** @typedef {{element: Element, index: number, row?: Row, serial: number, sent: boolean}} Entry */

/** How many children at the end of a long list are searched for signs such as an error. */
const liveChildren = 8;

export const transcript = {
  /** @type {Element | undefined} */
  root: undefined,
  chat: "",
  /** @type {Entry[]} */
  entries: [],
  /** @type {Map<Element, Entry>} */
  byElement: new Map(),
  /** @type {Set<Element>} */
  added: new Set(),
  /** @type {Set<Entry>} */
  removed: new Set(),
  /** The first entry that Go has not seen as it is now. */
  from: 0,
  serial: 0,
};

export function forgetRows() {
  Object.assign(transcript, { root: undefined, entries: [], byElement: new Map(), added: new Set(), removed: new Set(), from: 0 });
}

/** @param {Element | null} element */
function entryAround(element) {
  for (; element; element = element.parentElement) {
    const entry = transcript.byElement.get(element);
    if (entry) return entry;
  }
  return undefined;
}

/** @param {MutationRecord} record */
export function noteChange({ target, addedNodes, removedNodes, type }) {
  const element = target instanceof Element ? target : target.parentElement;
  if (!element || !transcript.root?.contains(element)) return;
  const entry = entryAround(element);
  if (entry) {
    entry.row = undefined;
    transcript.from = Math.min(transcript.from, entry.index);
    return;
  }
  const rowsIn = (/** @type {NodeList} */ nodes) => [...nodes].flatMap((node) => (node instanceof Element ? all(node, "row") : []));
  if (type === "attributes" && element.matches(css("row"))) transcript.added.add(element);
  for (const row of rowsIn(addedNodes)) transcript.added.add(row);
  for (const row of rowsIn(removedNodes)) {
    const gone = transcript.byElement.get(row);
    if (gone) transcript.removed.add(gone);
  }
}

/** Puts these rows after the first so many. @type {(keep: number, rows: Element[]) => void} */
function setRows(keep, rows) {
  const { entries, byElement, removed } = transcript;
  const old = new Map(entries.splice(keep).map((entry) => [entry.element, entry]));
  for (const element of old.keys()) byElement.delete(element);
  for (const element of rows) {
    const known = old.get(element);
    // A row that was out of the page may have changed unseen.
    const entry = known && !removed.has(known) ? known : { element, index: 0, serial: 0, sent: false };
    entry.index = entries.push(entry) - 1;
    byElement.set(element, entry);
  }
  transcript.from = Math.min(transcript.from, keep);
}

/** @type {(a: Element, b: Element) => boolean} */
const precedes = (a, b) => a.compareDocumentPosition(b) === Node.DOCUMENT_POSITION_FOLLOWING;

/** Follows the rows that came and went. A change at the end, which is the usual one, needs no search. @param {Element} root */
function placeRows(root) {
  const { entries, added, removed } = transcript;
  const keep = entries.length - removed.size;
  const fresh = [...added].filter((row) => root.contains(row) && !above(row.parentElement, "row"));
  const atEnd = [...removed].every(({ index }) => index >= keep) && fresh.every((row, i) => keep > 0 && precedes(fresh[i - 1] ?? entries[keep - 1].element, row));
  if (transcript.root === root && atEnd && keep + fresh.length <= settings.limits.rows) setRows(keep, fresh);
  else setRows(0, outermost(all(root, "row")).filter((row) => !above(row, "never") && (root !== document.body || shown(row))).slice(-settings.limits.rows));
  added.clear();
  removed.clear();
}

/** A virtual list places its rows by their numbers, so their order in the page need not be the chat's. */
function sortRows() {
  const rows = transcript.entries.map(({ element }) => element);
  if (!rows.every((row) => is(row, "virtual_row") && row.hasAttribute("data-index"))) return;
  const gap = (/** @type {Element} */ a, /** @type {Element} */ b, /** @type {string} */ name) => parseInt(a.getAttribute(name) ?? "") - parseInt(b.getAttribute(name) ?? "");
  const sorted = [...rows].sort((a, b) => gap(a, b, "data-pair-index") || gap(a, b, "data-index"));
  if (sorted.some((row, i) => row !== rows[i])) setRows(0, sorted);
}

/**
 * Brings the rows up to date, the newest first, since they have first claim on the allowance of text.
 * @param {Element} root
 * @param {string} chat
 */
export function refreshRows(root, chat) {
  if (transcript.root !== root || transcript.chat !== chat) forgetRows();
  placeRows(root);
  sortRows();
  Object.assign(transcript, { root, chat });
  for (const entry of transcript.entries.slice(transcript.from).reverse()) {
    if (!entry.row) Object.assign(entry, { row: readRow(entry.element, chat), serial: ++transcript.serial, sent: false });
  }
}

/** The rows from the first changed one on. Those that Go has are named and not sent. @param {boolean} whole */
export function takeRows(whole) {
  const from = whole ? 0 : transcript.from;
  const rows = transcript.entries.slice(from).map((entry) => {
    const known = entry.sent && !whole;
    entry.sent = true;
    return known ? { serial: entry.serial } : { serial: entry.serial, place: entry.row?.place, messages: entry.row?.parts.map(({ message }) => message) };
  });
  transcript.from = transcript.entries.length;
  return { from, rows };
}

/** The entries from the last prompt on. */
export function lastTurn() {
  const { entries } = transcript;
  return entries.slice(Math.max(0, entries.findLastIndex(({ row }) => row?.parts[0]?.message.type === "human")));
}

/** The element that holds all rows of a long chat, whose older part need not be searched. */
function longList() {
  const { entries } = transcript;
  const last = entries.at(-1)?.element;
  if (entries.length <= 2 * liveChildren || !last?.isConnected || !entries[0].element.isConnected) return undefined;
  let list = entries[0].element.parentElement;
  while (list && !list.contains(last)) list = list.parentElement;
  return list ?? undefined;
}

/**
 * Like all, but leaves out the older rows of a long chat, so that its cost does not grow with the chat.
 * @param {Element} root
 * @param {string} keys
 */
export function live(root, keys) {
  const list = longList();
  /** @type {(element: Element) => Element[]} */
  function search(element) {
    if (!list || !element.contains(list)) return all(element, keys);
    const children = [];
    for (let child = element.lastElementChild; child && (element !== list || children.length < liveChildren); child = child.previousElementSibling) children.unshift(child);
    return [...(element.matches(css(keys)) ? [element] : []), ...children.flatMap(search)];
  }
  return search(root).filter((element) => !above(element, "never") && shown(element));
}
