// Finds elements by the keys of selectors.yaml. Go joins all files of this folder into one scope,
// so a top-level name may be used only once, and an import takes one line.

/** @typedef {{selectors: Record<string, string[]>, labels: Record<string, string[]>, limits: Record<string, number>}} Settings */

/** @type {Settings} */
export const settings = { selectors: {}, labels: {}, limits: {} };

/** @type {Map<string, string>} */
const joined = new Map();

/** @param {string} keys one key, or several with spaces between them */
export function css(keys) {
  let selector = joined.get(keys);
  if (!selector) joined.set(keys, (selector = keys.split(" ").flatMap((key) => settings.selectors[key]).join(",") || ":not(*)"));
  return selector;
}

/** @typedef {Element | null | undefined} Maybe */

/** @type {(element: Maybe, keys: string) => boolean} */
export const is = (element, keys) => Boolean(element?.matches(css(keys)));

/** @type {(element: Maybe, keys: string) => Element | undefined} */
export const above = (element, keys) => element?.closest(css(keys)) ?? undefined;

/** The first match, which may be the element itself. @type {(element: Maybe, keys: string) => Element | undefined} */
export const one = (element, keys) => (is(element, keys) ? element : element?.querySelector(css(keys))) ?? undefined;

/** @type {(element: Maybe, keys: string) => Element[]} */
export const all = (element, keys) => (element ? [...(is(element, keys) ? [element] : []), ...element.querySelectorAll(css(keys))] : []);

/** @param {Element[]} elements in the page's order */
export function outermost(elements) {
  /** @type {Element[]} */
  const kept = [];
  for (const element of elements) if (!kept.at(-1)?.contains(element)) kept.push(element);
  return kept;
}

/**
 * Whether an element is laid out. That holds in a covered window too.
 * @param {Element} element
 * @returns {boolean}
 */
export function shown(element) {
  if (element.checkVisibility({ checkVisibilityCSS: true })) return true;
  return getComputedStyle(element).display === "contents" && element.parentElement !== null && shown(element.parentElement);
}

/** An attribute of the element or of the first thing in it that has one. @type {(element: Maybe, name: string) => string} */
export const attribute = (element, name) => element?.getAttribute(name) ?? element?.querySelector(`[${name}]`)?.getAttribute(name) ?? "";

/** An opaque name for some facts, the same on every read. @param {...string} facts */
export function digest(...facts) {
  const text = facts.join("\0");
  let [a, b] = [17, 5381];
  for (let i = 0; i < text.length; i++) {
    a = Math.imul(a ^ text.charCodeAt(i), 16777619);
    b = Math.imul(b, 33) + text.charCodeAt(i);
  }
  return (a >>> 0).toString(36) + (b >>> 0).toString(36);
}

/** @type {WeakMap<Element, string>} */
const elementNames = new WeakMap();

/** A name for an element that has none. @param {Element} element */
export function nameOf(element) {
  let name = elementNames.get(element);
  if (!name) elementNames.set(element, (name = Math.random().toString(36).slice(2)));
  return name;
}
