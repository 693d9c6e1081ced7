// Views describe the page, and draw changes only what differs. So scroll positions, selections,
// open folds and half-typed text stay as they are. A string is always text, never markup.

/** @typedef {Record<string, any>} Props Attributes and on… handlers; `key` names an element, and `mounted` gets it once it is in the page. */
/** @typedef {{tag: string, props: Props, children: (Part | string)[]}} Part */
/** @typedef {Part | string | false | 0 | null | undefined | Children} Child */
/** @typedef {{length: number, [index: number]: Child}} Children */

/**
 * Describes an element, such as h("p.faint", {}, "Text").
 * @param {string} selector @param {Props} [props] @param {Child[]} children @returns {Part}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ");
  return { tag: tag || "div", props: { ...props, class: className || undefined }, children: flatten(children) };
}

/** @type {(children: any[]) => (Part | string)[]} */
const flatten = (children) => children.flat(Infinity).filter(Boolean);

/** @type {WeakMap<Node, Part | string>} */
const drawn = new WeakMap();

/** @type {(part: Part | string | undefined) => string} */
const identity = (part) => (typeof part === "object" ? `${part.tag} ${part.props.key ?? part.props.class?.split(" ")[0]}` : "#text");

/** @param {Element} parent @param {Child[]} children */
export function draw(parent, ...children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    if (!drawn.has(node)) continue;
    const name = identity(drawn.get(node));
    if (!spare.get(name)?.push(node)) spare.set(name, [node]);
  }
  const pairs = flatten(children).map((part) => ({ part, node: spare.get(identity(part))?.pop() ?? create(part) }));
  for (const node of [...spare.values()].flat()) node.remove(); // first, so that those which stay need not move
  let next = parent.firstChild;
  for (const { part, node } of pairs) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    revise(node, part);
  }
}

/** @param {Part | string} part @returns {ChildNode} */
function create(part) {
  if (typeof part === "string") return new Text();
  return ["svg", "path"].includes(part.tag) ? document.createElementNS("http://www.w3.org/2000/svg", part.tag) : document.createElement(part.tag);
}

/** @param {any} node @param {Part | string} part */
function revise(node, part) {
  const before = /** @type {Part | undefined} */ (drawn.get(node));
  if (before === part) return;
  drawn.set(node, part);
  if (typeof part === "string") {
    if (part.startsWith(node.data)) node.appendData(part.slice(node.length)); // which keeps a selection
    else node.data = part;
    return;
  }
  for (const name of Object.keys({ ...before?.props, ...part.props })) {
    if (name !== "key" && name !== "mounted" && part.props[name] !== before?.props[name]) assign(node, name, part.props[name]);
  }
  draw(node, part.children);
  if (!before) part.props.mounted?.(node);
}

/** @param {any} element @param {string} name @param {unknown} value */
function assign(element, name, value) {
  // What a handler returns is dropped, since false would cancel the event.
  if (name.startsWith("on")) element[name] = typeof value === "function" ? (/** @type {Event} */ event) => void value(event) : null;
  else if (value === undefined || value === null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}
