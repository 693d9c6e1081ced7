// Reads each kind of message. The fields are those of cursor.Message.
import { all, is, one, outermost, settings } from "./dom.js";
import { clip, codeLine, codeLines, codeOf, field, isCodeBlock, languageOf, line, markupOf, plain, prose, topOf, words } from "./text.js";

/** @typedef {{type: string, id?: string, text?: string, command?: string, [field: string]: unknown}} Message */

/** @type {(element: Element, keys: string) => Element[]} */
const listed = (element, keys) => outermost(all(element, keys)).slice(0, settings.limits.list);

/** @type {(element: Element) => Message} */
export function readPrompt(element) {
  if (one(element, "plan_run")) {
    const [, done, total] = /(\d+)\D+(\d+)/.exec(field(element, "plan_progress")) ?? [];
    const progress = total ? { todosCompleted: Number(done.slice(0, 6)), todosTotal: Number(total.slice(0, 6)) } : {};
    return { type: "plan", title: field(element, "plan_title"), ...readTodos(element), ...progress };
  }
  const body = one(element, "prompt_text") ?? element;
  const quote = body.querySelector("blockquote");
  return {
    type: "human",
    text: clip(plain(body, (inner) => (inner === quote || is(inner, "button error") ? "" : undefined)).trim()),
    mentions: listed(body, "mention").map((m) => ({ name: m.getAttribute("data-mention-name"), mentionType: m.getAttribute("data-typeahead-type") })),
    quoted: quote && { text: clip(plain(quote).trim()) },
  };
}

/** @type {(element: Element) => Message | undefined} */
export function readReply(element) {
  const text = clip(prose(element));
  const blocks = outermost([...element.querySelectorAll("pre, div")].filter(isCodeBlock)).slice(0, settings.limits.list);
  return text ? { type: "assistant", text, codeBlocks: blocks.map(readCode), html: markupOf(element) } : undefined;
}

/** @param {Element} block */
function readCode(block) {
  const about = { filename: field(block, "filename"), language: languageOf(block) };
  const diffLines = readDiff(block).slice(0, settings.limits.diff);
  if (!diffLines.length) return { blockKind: "code", ...about, code: clip(codeOf(block)) };
  return { blockKind: "diff", ...about, diffLines, code: clip(diffLines.flatMap(({ kind, text }) => (kind === "rem" ? [] : text)).join("\n")) };
}

/** @param {Element} block */
function readDiff(block) {
  const textOf = (/** @type {Element} */ row) => clip(codeLine(row), settings.limits.line);
  const rows = all(block, "diff_line");
  const kinds = /** @type {Record<string, string>} */ ({ added: "add", removed: "rem" });
  if (rows.length) return rows.map((row) => ({ kind: kinds[row.getAttribute("data-type") ?? ""] ?? "ctx", text: textOf(one(row, "diff_text") ?? row) }));
  // Monaco marks a changed line with an overlay at the same height.
  const side = (/** @type {string} */ name) => {
    const editor = block.querySelector(`.monaco-diff-editor .editor.${name}`);
    const marked = (/** @type {string} */ mark) => new Set([...(editor?.querySelectorAll(`.view-overlays .${mark}`) ?? [])].map(topOf));
    const [added, removed] = [marked("line-insert"), marked("line-delete")];
    return codeLines(editor).map((row) => ({ top: topOf(row), kind: added.has(topOf(row)) ? "add" : removed.has(topOf(row)) ? "rem" : "ctx", text: textOf(row) }));
  };
  return [...side("original").filter(({ kind }) => kind === "rem"), ...side("modified")].sort((a, b) => a.top - b.top).map(({ kind, text }) => ({ kind, text }));
}

/** @type {(element: Element) => Message} */
export function readThought(element) {
  const header = one(element, "thought_header") ?? element;
  const [, action = "", rest = ""] = /^(\S+) ?(.*)/.exec(words(one(header, "thought_summary") ?? header, "reply thought_text")) ?? [];
  const duration = /^(?:for )?(\d[\d.]* ?(?:ms|s|m|sec|min)(?:onds?|utes?)?(?: \d+ ?s\w*)?|briefly)$/.exec(rest)?.[1];
  const thoughtKind = /^Th(ought|inking)/.test(action) ? "thinking_step" : "step_summary";
  return { type: "thought", action, duration, detail: duration ? "" : rest, thoughtKind, text: clip(prose(one(element, "reply"))) };
}

/** @type {(element: Element) => Message} */
export function readCommand(element) {
  const tokens = all(element, "command_token");
  const source = one(element, "command_text");
  const command = source || !tokens.length ? codeOf(source) : tokens.map(codeLine).join("");
  return {
    type: "run_command",
    command: clip(command.trim().replace(/^\$\s+/, "")),
    description: field(element, "command_description"),
    candidates: field(element, "command_candidates"),
    summaryText: clip(codeOf(one(element, "command_output"))),
  };
}

/** @type {(element: Element) => Message} */
export function readEdit(element) {
  const counts = all(element, "edit_counts").map((count) => words(count)).join(" ");
  const count = (/** @type {RegExp} */ sign) => Number(sign.exec(counts)?.[1] ?? 0);
  const [filename, block] = [field(element, "filename"), readCode(element)];
  return {
    type: "tool",
    action: /^Delet/.test(line(element)) && !filename.startsWith("Delet") ? "Delete" : "Edit",
    details: filename,
    filename,
    additions: count(/\+ ?(\d{1,9})/),
    deletions: count(/[-−] ?(\d{1,9})/),
    summaryText: /\d/.test(counts) ? "" : counts,
    blocked: field(element, "edit_blocked"),
    diffBlock: one(element, "code_line diff_line") && block,
  };
}

/** @type {(element: Element) => Message} */
export function readTool(element) {
  if (one(element, "tool_action")) return { type: "tool", action: field(element, "tool_action"), details: field(element, "tool_details") };
  const [action, ...details] = words(element).split(" ");
  return { type: "tool", action, details: details.join(" ") };
}

/** @param {Element} element */
function readTodos(element) {
  const todos = listed(element, "todo").map((item) => {
    const classes = [item, ...item.querySelectorAll("[class]")].map((part) => part.getAttribute("class")).join(" ");
    return { text: line(one(item, "todo_text") ?? item), status: /completed/.test(classes) ? "completed" : /in[-_]progress/.test(classes) ? "in_progress" : "pending" };
  });
  const todosMoreCount = Number(/\d{1,6}/.exec(field(element, "plan_more"))?.[0] ?? 0);
  return { todos, todosMoreCount, todosTotal: todos.length + todosMoreCount, todosCompleted: todos.filter(({ status }) => status === "completed").length };
}

/** @type {(element: Element) => Message} */
export const readTodoList = (element) => ({ type: "todo_list", title: field(element, "todo_title"), ...readTodos(element) });

/** @type {(element: Element) => Message} */
export function readPlan(element) {
  const body = one(element, "plan_text") ?? one(element, "reply");
  const names = { label: field(element, "plan_label"), title: field(element, "plan_title"), model: field(element, "model") };
  return { type: "plan", ...names, description: clip(prose(body)), descriptionHtml: markupOf(body), ...readTodos(element) };
}

/** @type {(element: Element) => Message | undefined} */
export const readLoading = (element) => (line(element) ? { type: "loading", text: line(element) } : undefined);
