// The form that launches a member's run, on one of their own repositories.
import { openedPage } from "../cloud/records.js";
import { branches, launchControls, launched, modelField, models, pickIfWanted, taskField } from "../cloud/start.js";
import { h } from "../dom.js";
import { launchProps } from "../launch.js";
import { Reading } from "../reading.js";
import { redraw } from "../store.js";
import { field } from "../widgets.js";
import { shortRepository } from "../words.js";

/** @typedef {{url: string, connected?: boolean}} Repository */

/** @type {Reading<{repositories: Repository[], pending?: boolean}>} */
const repositories = new Reading();

/** @returns {HTMLSelectElement | null} */
const chooser = () => document.querySelector("select[name=repository]");
let chosen = "";

export function refreshChoices() {
  const shown = openedPage() === "new";
  if (chosen !== (chooser()?.value ?? "")) redraw();
  chosen = chooser()?.value ?? "";
  models.want(shown && "cloud/models");
  repositories.want(shown && "cloud/repositories");
  branches.want(shown && chosen !== "" && `cloud/branches?${new URLSearchParams({ repository: chosen })}`);
  if (shown && repositories.value?.pending && !repositories.busy && !repositories.problem) void repositories.again(); // the server waits a little each time
}

/** @param {FormData} values */
function read(values) {
  const value = (/** @type {string} */ name) => String(values.get(name) ?? "").trim();
  return { text: value("task"), repository: value("repository"), branch: value("branch"), model: value("model"), maxRounds: Number(value("rounds")) };
}

/** @param {boolean | undefined} connected */
const markOf = (connected) => (connected === undefined ? "" : connected ? " · connected to Cursor" : " · not connected");

/** @param {Repository[] | undefined} all */
function hint(all) {
  if (all?.length === 0) return "You can push to no repository that this server allows. If one belongs to an organization, that may have to approve this server's OAuth app.";
  return all?.find(({ url }) => url === chosen)?.connected === false ? "Cursor is likely to refuse it until its GitHub App is given access to this repository." : "";
}

function repositoryField() {
  const all = repositories.value?.repositories;
  return field("Repository",
    h("select", { name: "repository", required: true, onchange: () => redraw() },
      h("option", { value: "" }, all ? "Choose one" : repositories.problem ? "They cannot be listed" : "Reading your repositories…"),
      all?.map(({ url, connected }) => h("option", { key: url, value: url, mounted: pickIfWanted }, shortRepository(url) + markOf(connected)))),
    repositories.problem || hint(all));
}

/** The default branch comes first. */
const branchField = () =>
  field("Branch", h("select", { name: "branch" },
    (chosen && branches.value?.map(({ name }) => h("option", { key: `${chosen} ${name}`, value: name, mounted: pickIfWanted }, name))) || h("option", { value: "" }, "Default")));

export const launchForm = () =>
  h("form.card.stack.start.launch", { "aria-label": "New cloud run", ...launchProps("start_cloud_run", read, launched) },
    taskField(),
    repositoryField(),
    h(".pair", {}, branchField(), modelField()),
    [chosen && branches.problem, models.problem].map((problem) => problem && h("small", {}, problem)),
    field("Most rounds", h("input", { name: "rounds", type: "number", min: 1, max: 50, inputmode: "numeric", placeholder: "5" })),
    h("small", {}, "The agent opens a pull request. The run is done once its checks on GitHub pass and a review agrees, so the repository must have checks."),
    launchControls());
