// Starting a run. What was typed stays, also through a reload, until the agent has the task: Cursor may still refuse it.
import { Refusal, get } from "./api.js";
import { isUnderWay, sendCommand, showFailure, slot } from "./commands.js";
import { h } from "./dom.js";
import { pathOf } from "./runs/records.js";
import { load, loadJSON, save } from "./saved.js";
import { app, liveRun, redraw } from "./store.js";
import { failureOf, submitted } from "./widgets.js";

/** @import {Command} from "./types.js" */

const pollPause = 500;

/** The runs that have started and not yet sent their task, by the slot of their command. @type {Map<string, string>} */
const starting = new Map();

/** @param {Command} command */
export const isLaunching = (command) => isUnderWay(command) || starting.has(slot(command));

/** Whether a run gets its task to the agent. If not, the user is told. @param {Command} command @param {string} run @param {() => unknown} [again] */
export async function delivers(command, run, again) {
  starting.set(slot(command), run);
  redraw();
  try {
    for (; app.token; await new Promise((resolve) => setTimeout(resolve, pollPause))) {
      const { delivered, error } = await get(`${pathOf(run)}/launch`).catch((failure) => (failure instanceof Refusal ? { error: failure } : {}));
      if (error && liveRun()?.name === run) continue; // the form is hidden until the state has the run's end too
      if (error && error.code !== "cancelled") showFailure(command, Object.assign(new Refusal(error.message), { code: error.code }), { again });
      if (error || delivered) return Boolean(delivered);
    }
    return false;
  } finally {
    starting.delete(slot(command));
    redraw();
  }
}

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);

/**
 * The props of a form that starts a run.
 * @param {string} kind @param {(values: FormData) => Omit<Command, "kind">} read @param {(form: HTMLFormElement) => void} launched
 */
export function launchProps(kind, read, launched) {
  const keep = (/** @type {HTMLFormElement} */ form) => save(`form.${kind}`, JSON.stringify(Object.fromEntries(new FormData(form))));

  /** @param {HTMLFormElement} form @param {string} run */
  async function follow(form, run) {
    save(`launch.${kind}`, run);
    const task = new FormData(form).get("task");
    const delivered = await delivers({ kind }, run, () => form.requestSubmit());
    save(`launch.${kind}`, "");
    if (!delivered || new FormData(form).get("task") !== task) return; // the next task may be half typed
    save(`form.${kind}`, "");
    launched(form);
  }

  return {
    oninput: (/** @type {{currentTarget: HTMLFormElement}} */ { currentTarget }) => keep(currentTarget),
    onsubmit: submitted(async (values, form) => {
      keep(form);
      const result = !isLaunching({ kind }) && (await sendCommand({ kind, ...read(values) }));
      if (result && result.run) await follow(form, result.run);
    }),
    mounted(/** @type {HTMLFormElement} */ form) {
      const values = loadJSON(`form.${kind}`) ?? {};
      for (const field of fieldsOf(form).filter(({ name }) => values[name])) {
        if (field.type === "checkbox") field.checked = true;
        else if (field instanceof HTMLSelectElement) field.dataset.wanted = values[field.name]; // its options come later
        else field.value = values[field.name];
      }
      if (load(`launch.${kind}`) && !isLaunching({ kind })) void follow(form, load(`launch.${kind}`));
    },
  };
}

/** How a launch stands, for under its button. @param {string} kind */
export function launchState(kind) {
  const run = starting.get(slot({ kind }));
  return run ? h("small.aside-note", { key: "starting", role: "status" }, "Starting. The task stays here until the agent has it. ", h("a", { href: app.team ? `#cloud/${run}` : `#${pathOf(run)}` }, "Watch")) : failureOf({ kind });
}
