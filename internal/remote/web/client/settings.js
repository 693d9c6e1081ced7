// The Settings view.
import { h } from "./dom.js";
import { notifying, obstacle, toggleNotifications } from "./notifications.js";
import { signOut } from "./pairing.js";
import { confirmFirst } from "./sheet.js";
import { channelOf } from "./words.js";

/** @type {(title: string, text: string, control?: import("./dom.js").Child) => import("./dom.js").Part} */
const row = (title, text, control) => h(".setting", {}, h("div", {}, h("b", {}, title), h("p.faint", {}, text)), control);

const askToSignOut = () => confirmFirst("Sign out?", "This device will need a new pairing code.", "Sign out", signOut);

/** @param {import("./types.js").State} state */
export const settingsView = (state) => [
  h("header.bar", {}, h("h1", {}, "Settings")),
  h(".scroller", {}, h(".column", {},
    h(".card.rows", {},
      row("Notifications", obstacle() || "For an approval, a question and the end of a run, while this page is open in the background.",
        !obstacle() && h("button.switch", { role: "switch", "aria-label": "Notifications", "aria-checked": String(notifying()), onclick: toggleNotifications }))),
    h(".card.rows", {},
      row("Cursor", [channelOf(state.channel).text, state.lastExtractionError].filter(Boolean).join(": ")),
      state.workspace && row("Folder", state.workspace),
      !state.hasCloud && row("Cloud runs are off", "To turn them on, put CURSOR_API_KEY in .env on the computer, and start the server again."),
      row("Watching now", state.clients > 1 ? `This device and ${state.clients - 1} more` : "Only this device")),
    h(".card.rows", {}, row("This device", `Paired with ${location.host}`, h("button", { onclick: askToSignOut }, "Sign out"))))),
];
