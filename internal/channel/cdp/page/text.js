// Turns elements into bounded text.
import { all, attribute, is, one, settings } from "./dom.js";
/** @import {Maybe} from "./dom.js" */

const blockTag = /^(DIV|P|LI|UL|OL|PRE|SECTION|BLOCKQUOTE|H[1-6]|TR|TABLE|HR)$/;
const silentTag = /^(STYLE|SCRIPT|svg|TEXTAREA|TEMPLATE)$/;

/** What is left of one read's allowance of text. Past it, older messages are cut short. */
export const allowance = { left: 0 };

/** Keeps the start, which holds a prompt's marker, and the end, which holds a reply's summary. @type {(text: string, limit?: number) => string} */
export function clip(text, limit = settings.limits.text) {
  if (allowance.left <= 0) limit = Math.min(limit, settings.limits.line);
  const kept = text.length <= limit ? text : `${text.slice(0, limit / 4)}\n[… ${text.length - limit} characters left out …]\n${text.slice((-limit * 3) / 4)}`;
  allowance.left -= kept.length;
  return kept;
}

/** Markup is given whole or not at all. @type {(element: Maybe) => string} */
export function markupOf(element) {
  const html = allowance.left > 0 ? (element?.innerHTML ?? "") : "";
  return html.length <= settings.limits.html ? clip(html) : "";
}

/** @type {(node: Node | null) => boolean} */
const atEdge = (node) => !node || blockTag.test(node.nodeName);

/**
 * An element's text with its line breaks. Unlike innerText it needs no layout.
 * @param {Maybe} root
 * @param {(element: Element) => string | undefined} [special] the text of elements that are read in another way
 */
export function plain(root, special) {
  /** @type {string[]} */
  const parts = [];
  const add = (/** @type {string} */ text) => text && parts.push(text);
  const endLine = () => parts.at(-1)?.endsWith("\n") === false && parts.push("\n");
  /** @param {Node} node */
  function visit(node) {
    if (node instanceof Text) {
      const indentation = /^\s*$/.test(node.data) && node.data.includes("\n") && (atEdge(node.previousSibling) || atEdge(node.nextSibling));
      if (!indentation) add(node.data);
    }
    if (!(node instanceof HTMLElement) || silentTag.test(node.tagName) || (node !== root && (node.hidden || node.style.display === "none"))) return;
    const block = blockTag.test(node.tagName);
    if (block) endLine();
    const text = node.tagName === "BR" ? "\n" : special?.(node);
    if (text === undefined) node.childNodes.forEach(visit);
    else add(text);
    if (block) endLine();
    else if (/^T[DH]$/.test(node.tagName)) add("\t");
  }
  if (root) visit(root);
  return parts.join("").replaceAll("\u00a0", " ");
}

/** @param {string} text */
export const squeeze = (text) => text.replace(/\s+/g, " ").trim().slice(0, settings.limits.line);

/** An element's text on one line. @type {(element: Maybe, without?: string) => string} */
export const line = (element, without) => squeeze(plain(element, (inner) => (without && inner !== element && is(inner, without) ? " " : undefined)));

/** Like line, for words that are set apart by style alone. @type {(element: Maybe, without?: string) => string} */
export function words(element, without = "button") {
  return squeeze(plain(element, (inner) => (inner !== element && is(inner, without) ? " " : inner.childElementCount ? undefined : ` ${inner.textContent} `)));
}

/** Where Monaco has placed a line or its mark. @param {Element} element */
export const topOf = (element) => parseFloat(/** @type {HTMLElement | null} */ (element.closest("[style*='top']"))?.style.top ?? "") || 0;

/** @type {(element: Element) => string} */
export const codeLine = (element) => (element.textContent ?? "").replaceAll("\u00a0", " ");

/** @type {(element: Maybe) => Element[]} */
export const codeLines = (element) => all(element, "code_line").sort((a, b) => topOf(a) - topOf(b));

/** The text of code, be it drawn by Monaco, by lines or plainly. @param {Maybe} element */
export function codeOf(element) {
  const lines = codeLines(element);
  if (lines.length) return lines.map(codeLine).join("\n");
  const pre = element?.matches("pre") ? element : element?.querySelector("pre");
  return (pre ? codeLine(pre) : plain(element)).trimEnd();
}

/** @param {Element} block */
export const languageOf = (block) =>
  squeeze(attribute(block, "data-language") || attribute(block, "data-mode-id") || (/language-(\S+)/.exec(block.querySelector("code")?.className ?? "")?.[1] ?? ""));

/** @param {Element} element */
export const isCodeBlock = (element) => element.tagName === "PRE" || is(element, "code_block");

/**
 * A reply as light Markdown: code keeps its marks, which tell a command from prose.
 * @param {Maybe} root
 * @returns {string}
 */
export function prose(root) {
  return plain(root, (element) => {
    const source = element.getAttribute("data-markdown-raw");
    if (source !== null) return source.replace(/^\n/, "");
    if (isCodeBlock(element)) return `\`\`\`${languageOf(element)}\n${codeOf(element)}\n\`\`\``;
    if (element.tagName === "CODE") return `\`${element.textContent}\``;
    if (element.tagName === "LI" && element !== root) return `- ${prose(element)}`;
    return undefined;
  }).trim();
}

/** The text of the first match in an element. @type {(element: Maybe, keys: string) => string} */
export const field = (element, keys) => line(one(element, keys));
