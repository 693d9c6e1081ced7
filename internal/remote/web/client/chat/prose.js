// The only place where a string is read as markup. The server has sanitised it; still, it is parsed
// where nothing runs or loads, and only known elements and attributes are carried over.
import { h } from "../dom.js";
import { codeCard } from "./code.js";

/** @import {CodeBlock} from "../types.js" */

const tags = new Set("p br hr div span blockquote code kbd strong b em i del s sub sup ul ol li thead tbody tr th td".split(" "));

/** @param {string} html @param {CodeBlock[]} [blocks] what the channel knows about the code in it */
export function prose(html, blocks = []) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const listings = /** @type {Element[]} */ ([...template.content.querySelectorAll("pre")]);

  /** @param {Node} node @returns {import("../dom.js").Child} */
  function carry(node) {
    if (!(node instanceof Element)) return node instanceof Text && node.data;
    const tag = node.localName;
    if (tag === "pre") return codeCard(listings.length === blocks.length ? blocks[listings.indexOf(node)] : blockIn(node));
    const [children, href] = [[...node.childNodes].map(carry), node.getAttribute("href") ?? ""];
    if (tag === "a" && /^(https?|mailto):/i.test(href)) return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
    if (tag === "table") return h(".wide", { tabindex: 0 }, h("table", {}, children));
    if (/^h[1-6]$/.test(tag)) return h("h3", {}, children);
    return tags.has(tag) ? h(tag, { start: node.getAttribute("start"), align: node.getAttribute("align") }, children) : children;
  }
  return h(".prose", {}, [...template.content.childNodes].map(carry));
}

/** @param {Element} pre @returns {CodeBlock} */
const blockIn = (pre) => ({ code: (pre.textContent ?? "").replace(/\n$/, ""), language: pre.querySelector("code")?.className.replace("language-", "") });
