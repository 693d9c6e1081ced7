// One element of the chat. The buttons of a card that waits are in the tray, by the composer.
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { fold, lineCounts } from "../widgets.js";
import { codeLines } from "./code.js";
import { plan, todoList } from "./plan.js";
import { prose } from "./prose.js";

/** @import {Message} from "../types.js" */
/** @import {Child, Part} from "../dom.js" */

const marker = /^\s*\[run \d+ round (\d+) try \d+\]\s*/;
const longPrompt = 400;

/** @param {Message} m */
function prompt({ text = "", quoted, mentions }) {
  const [body, round] = [text.replace(marker, ""), Number(marker.exec(text)?.[1])];
  const words = h("p.text", {}, body);
  return h(".bubble", {},
    round > 1 && h("span.eyebrow", {}, `Round ${round}`),
    quoted && h("blockquote.text", {}, quoted.text),
    body.length > longPrompt ? fold({}, h("span.opening", {}, body.split("\n")[0]), words) : words,
    mentions && h("small", {}, mentions.map(({ name }) => `@${name}`).join(" ")));
}

/** @param {Message} m */
function thought(m) {
  const head = h("span.cut", {}, [m.action || "Thought", m.duration, m.detail].filter(Boolean).join(" "));
  return m.text ? fold({ class: "aside" }, head, h("p.text", {}, m.text)) : h(".aside", {}, head);
}

/** @param {Message} m */
const spinner = (m) => m.status === "loading" && h("span.dot.busy", { role: "img", "aria-label": "under way" });

/** @param {Message} m */
function tool(m) {
  const body = [m.diffBlock && codeLines(m.diffBlock), m.summaryText && h("p.text.faint", {}, m.summaryText)].filter(Boolean);
  if (!m.filename && !body.length && !m.blocked) return h(".aside", {}, h("span.cut", {}, h("b", {}, m.action), " ", m.details), spinner(m));
  const head = [icon("file"), h("span.cut", {}, h("span.faint", {}, m.action), " ", m.filename || m.details), spinner(m), lineCounts(m.additions, m.deletions)];
  const short = (m.diffBlock?.diffLines?.length ?? 0) <= 12;
  return [body.length ? fold({ class: "tool", open: short }, head, body) : h(".tool", {}, h(".head", {}, head)), m.blocked && h("p.problem", {}, m.blocked)];
}

/** @param {Message} m */
const command = (m) =>
  h(".tool", {},
    h(".head", {}, icon("terminal"), h("span.cut.faint", {}, m.description?.replace(/:$/, "") || "Command"), spinner(m)),
    h("pre.command", {}, m.command),
    m.summaryText && h("pre.output", { tabindex: 0 }, m.summaryText));

/** @type {Record<string, (m: Message) => Child>} */
const kinds = {
  human: prompt,
  assistant: (m) => (m.html ? prose(m.html, m.codeBlocks) : h("p.text", {}, m.text)),
  run_command: command,
  todo_list: todoList,
  thought,
  tool,
  plan,
};

/** A message that a patch has left alone is not described again. @type {WeakMap<Message, Part>} */
const described = new WeakMap();

/** @param {Message} m */
export function message(m) {
  const part = described.get(m) ?? h(".message", { key: m.id, "data-type": m.type }, kinds[m.type]?.(m) ?? h(".aside", {}, m.text));
  if (m.type !== "plan") described.set(m, part); // a plan's buttons change by themselves
  return part;
}
