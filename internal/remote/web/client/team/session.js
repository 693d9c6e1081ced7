// Signing in with GitHub, and out again.
import { Refusal, explain, get, request } from "../api.js";
import { h } from "../dom.js";
import { fail, failureAt } from "../failures.js";
import { forgetAll, load, save } from "../saved.js";
import { openSheet } from "../sheet.js";
import { app, redraw } from "../store.js";

/** @type {Record<string, string>} */
const refusals = {
  not_member: "Your GitHub account is not on this team's list. Ask whoever runs the server to add it.",
  declined: "You did not allow this on GitHub, so you are not signed in.",
  expired: "That sign-in took too long, or began in another browser. Try again.",
  expiring_token: "This server's app on GitHub gives tokens that expire. Ask whoever runs the server to turn that off.",
  failed: "The sign-in has failed. Try again, or tell whoever runs the server: its log says why.",
};

let problem = "";

export async function readSession() {
  const refused = new URLSearchParams(location.hash.slice(1)).get("refused");
  if (refused !== null) history.replaceState(null, "", "/");
  problem = refused !== null && Object.hasOwn(refusals, refused) ? refusals[refused] : "";
  try {
    const { login } = await get("session");
    if (load("address") && !location.hash) location.hash = load("address");
    if (load("member") !== login) forgetAll(); // such as another member's half-typed task
    save("address", "");
    save("member", login);
    redraw({ token: login, connection: "live", state: { channel: "cloud", agentStatus: "", messages: [], pendingApprovals: [], can: [], clients: 0, hasCloud: true } });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "unauthorized")) problem = explain(error);
    redraw();
  }
}

const toGitHub = { href: "/auth/github", onclick: () => save("address", location.hash) };

export const signInView = () =>
  h("main.pairing", {},
    h("form", {},
      h("img", { src: "/icon.svg", alt: "", width: 56, height: 56 }),
      h("h1", {}, "autocursor"),
      h("p.faint", {}, "Give a task to a cloud agent, and follow it until its pull request's checks pass."),
      (problem || app.revoked) && h("p.strip.warn", { role: "alert" }, problem || "Your session has ended."),
      h("a.button.primary", toGitHub, "Sign in with GitHub")));

/** @param {string} query */
async function signOut(query) {
  try {
    await request(`session${query}`, { method: "DELETE" });
    forgetAll();
    location.replace("/"); // so that nothing of the member's stays in the page
  } catch (error) {
    fail("sign out", `You are still signed in. ${explain(error)}`);
  }
}

const openAccount = () =>
  openSheet(`Signed in as ${app.token}`, () => [
    h("p.faint", {}, "Your runs go on when you sign out."),
    h(".buttons", {}, h("button", { onclick: () => signOut("") }, "Sign out"), h("button", { onclick: () => signOut("?everywhere") }, "Sign out on all devices")),
    failureAt("sign out"),
    h("a.button", toGitHub, "Sign in again"),
  ]);

export const accountButton = () => h("button.small.account.cut", { onclick: openAccount }, app.token);
