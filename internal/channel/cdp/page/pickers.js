// Reads the tabs, the mode, the model and the menus that change them.
import { above, all, attribute, digest, is, one, outermost, settings, shown } from "./dom.js";
import { field, line, words } from "./text.js";
import { live } from "./transcript.js";
/** @import {Chat} from "./chat.js" */

/** The ids of chats whose tabs carry none, learnt while each was open. @type {Map<string, string>} */
const learntIds = new Map();

/** @param {Chat} chat */
export function readTabs(chat) {
  const strip = live(document.body, "tab");
  const elements = outermost(strip.length ? strip : live(document.body, "sidebar_tab")).slice(0, settings.limits.list);
  const titles = elements.map((element) => field(element, "tab_title") || attribute(element, "aria-label").split(", Chat Editors")[0] || line(element));
  const names = titles.map((title, i) => `tab-${digest(title, String(titles.slice(0, i).filter((other) => other === title).length))}`);
  for (const name of learntIds.keys()) if (!names.includes(name)) learntIds.delete(name);
  return elements.flatMap((element, i) => {
    if (/^(Automations|Customize)$/.test(titles[i])) return [];
    const own = ["data-resource-name", "data-composer-id", "data-sidebar-file-drop-agent-id"].map((name) => attribute(element, name)).find(Boolean);
    const isActive = own && chat.id === own ? true : is(element, "tab_active");
    if (isActive && chat.id) learntIds.set(names[i], chat.id);
    else if (learntIds.get(names[i]) === chat.id) learntIds.delete(names[i]);
    const status = one(element, "tab_running") ? "running" : attribute(element, "data-variant");
    return { element, name: names[i], shownAs: { composerId: own ?? learntIds.get(names[i]) ?? names[i], title: titles[i], isActive, status } };
  });
}

/** @type {Record<string, string | undefined>} */
const modeIds = { agent: "agent", plan: "plan", debug: "debug", multitask: "multitask", ask: "chat" };

/** The control that opens a menu. A plan's card has a model picker of its own. @type {(chat: Chat, keys: string) => Element | undefined} */
export const pickerOf = (chat, keys) => chat.find(keys).findLast((element) => !above(element, "row"));

/** @type {(picker: Element | undefined) => string} */
export const pickerLabel = (picker) => field(picker, "picker_label") || line(picker, "key_hint");

/** @param {Chat} chat */
export function readMode(chat) {
  const picker = pickerOf(chat, "mode");
  const label = pickerLabel(picker);
  if (picker) return picker.getAttribute("data-mode") ?? modeIds[label.toLowerCase()] ?? label;
  if (!chat.box || !pickerOf(chat, "mode_menu")) return "";
  // The Agents window shows a chip for every mode but the usual one.
  const chips = [...chat.box.querySelectorAll("span, div, button")].filter((chip) => !chip.childElementCount && !chat.composer?.contains(chip));
  return attribute(chat.box, "data-mode") || (chips.map((chip) => modeIds[line(chip).toLowerCase()]).find(Boolean) ?? "agent");
}

/** The entries of the open menus. @param {string} kind mode or model */
export function menuItems(kind) {
  const items = outermost(live(document.body, "menu")).flatMap((menu) => outermost(all(menu, "menu_item").filter(shown)).map((item) => ({ menu, item })));
  return items.slice(0, settings.limits.list).flatMap(({ menu, item }) => {
    const label = words(item, "button key_hint");
    const holder = item.closest("[id]");
    const id = holder && holder !== menu && menu.contains(holder) && !/^(_r_|:r|base-ui-|radix-)/.test(holder.id) ? holder.id : "";
    const mode = id.includes("composer-mode-") ? id.split("-").pop() : modeIds[label.toLowerCase()];
    const model = /^model-item-(.+)/.exec(attribute(item, "data-testid"))?.[1] ?? (id || label);
    if (!label || (kind === "mode" ? !mode : /^MAX Mode|^Add Models?$/i.test(label))) return [];
    return { element: one(item.lastElementChild, "menu_item") ?? item, id: (kind === "mode" && mode) || model, label, submenu: kind === "model" && /^Model\b/.test(label) };
  });
}
