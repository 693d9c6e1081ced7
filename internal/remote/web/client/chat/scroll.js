// Keeps the chat at its end while the reader is there, and otherwise keeps what is being read still.
import { redraw } from "../store.js";

/** @type {HTMLElement | undefined} */
let scroller;
let following = true;
let lastTop = 0;

export const isFollowing = () => following;

/** @param {HTMLElement} element */
export function watchScrolling(element) {
  [scroller, following, lastTop] = [element, true, 0];
  element.addEventListener("scroll", noteScrolling);
  new ResizeObserver(() => following && toEnd()).observe(element);
}

// Only a move upwards leaves the end: the chat also grows, and the keyboard shrinks it.
function noteScrolling() {
  if (!scroller) return;
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const now = scrollHeight - scrollTop - clientHeight < 32 || (following && scrollTop >= lastTop);
  if (now !== following) redraw();
  [following, lastTop] = [now, scrollTop];
}

function toEnd() {
  if (!scroller) return;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}

export function showLatest() {
  following = true;
  toEnd();
  redraw();
}

/** Safari has no scroll anchoring of its own. @param {() => void} change */
export function keepingPlace(change) {
  noteScrolling();
  const top = scroller?.getBoundingClientRect().top ?? 0;
  const anchor = following ? undefined : [...(scroller?.querySelectorAll(".message") ?? [])].find((m) => m.getBoundingClientRect().bottom > top);
  const before = anchor?.getBoundingClientRect().top ?? 0;
  change();
  if (following) toEnd();
  const moved = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
  if (scroller && Math.abs(moved) >= 1) scroller.scrollTop += moved;
}
