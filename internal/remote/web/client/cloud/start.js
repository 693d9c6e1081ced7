// The form that launches a run in the cloud. Its lists only suggest: a name that is typed is checked at the launch.
import { h } from "../dom.js";
import { isLaunching, launchProps, launchState } from "../launch.js";
import { showNotice } from "../notices.js";
import { Reading } from "../reading.js";
import { settingsFold, settingsOf } from "../runs/start.js";
import { app, redraw } from "../store.js";
import { field, verbatim } from "../widgets.js";
import { shortRepository } from "../words.js";
import { gauges, whyFull } from "./capacity.js";
import { openedPage, overview } from "./records.js";

/** @type {Reading<{id: string, displayName: string}[]>} */
export const models = new Reading();
/** @type {Reading<{repositories: {url: string, allowed: boolean}[]}>} */
const repositories = new Reading();
/** @type {Reading<{name: string}[]>} */
export const branches = new Reading();

let repository = "";

export function refreshChoices() {
  const shown = Boolean(app.state?.hasCloud) && openedPage() === "new";
  models.want(shown && "cloud/models");
  repositories.want(shown && "cloud/repositories");
  branches.want(shown && repository !== "" && `cloud/branches?${new URLSearchParams({ repository })}`);
}

/** @param {{target: HTMLInputElement}} event */
function chooseRepository({ target }) {
  repository = target.value.trim();
  redraw();
}

const kind = "start_cloud_run";

/** @param {FormData} values */
function read(values) {
  const value = (/** @type {string} */ name) => String(values.get(name)).trim();
  return { ...settingsOf(values), repository: value("repository"), branch: value("branch"), model: value("model"), pullRequest: values.has("pull") };
}

/** All but the task stays, for the next launch. @param {HTMLFormElement} form */
export function launched(form) {
  /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea")).value = "";
  if (openedPage() === "new") location.hash = "cloud";
  else showNotice("The cloud run has started.");
}

/** Picks the model that was chosen before a reload. @param {HTMLOptionElement} option */
export function pickIfWanted(option) {
  if (option.parentElement?.dataset.wanted === option.value) option.selected = true;
}

/** @param {string} id @param {string[]} values */
const suggestions = (id, values) => h("datalist", { id, key: id }, [...new Set(values)].map((value) => h("option", { key: value, value })));

const knownRepositories = () => [
  ...(overview.value?.agents.map((agent) => agent.repository) ?? []),
  ...(repositories.value?.repositories.filter(({ allowed }) => allowed).map(({ url }) => url) ?? []),
].map(shortRepository);

export const taskField = () => field("Task", h("textarea", { name: "task", rows: 3, required: true, placeholder: "What should the agent get done?" }));

export const modelField = () =>
  field("Model", h("select", { name: "model" },
    h("option", { value: "" }, "Default"), models.value?.map(({ id, displayName }) => h("option", { key: id, value: id, mounted: pickIfWanted }, displayName || id))));

/** The end of the form: what is left of the caps, and the button. */
export function launchControls() {
  const [capacity, busy] = [overview.value?.capacity, isLaunching({ kind })];
  return [
    capacity && gauges(capacity),
    h("button.primary", { "aria-busy": busy, disabled: !busy && Boolean(capacity && whyFull(capacity)) }, "Launch"),
    launchState(kind),
    h("small.aside-note", {}, "Cursor charges for each launch and each round."),
  ];
}

export function launchForm() {
  const names = (repository && branches.value?.map(({ name }) => name)) || [];
  return h("form.card.stack.start.launch", { "aria-label": "New cloud run", ...launchProps(kind, read, launched) },
    taskField(),
    field("Repository", h("input", { ...verbatim, name: "repository", list: "repositories", placeholder: "owner/name, or the folder's remote", onchange: chooseRepository }), repositories.problem),
    h(".pair", {},
      field("Branch", h("input", { ...verbatim, name: "branch", list: "branches", placeholder: "The usual one" })),
      modelField()),
    [repository && branches.problem, models.problem].map((problem) => problem && h("small", {}, problem)),
    h("label.spread", {}, h("b", {}, "Open a pull request"), h("input.switch", { type: "checkbox", role: "switch", name: "pull" })),
    settingsFold("The server's own"),
    launchControls(),
    suggestions("repositories", knownRepositories()),
    suggestions("branches", names));
}
