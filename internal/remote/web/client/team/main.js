// The web client of a team's server starts here.
import { agentList } from "../cloud/list.js";
import { refreshCloud } from "../cloud/records.js";
import { cloudPages } from "../cloud/view.js";
import { draw, h } from "../dom.js";
import { revealFailures } from "../failures.js";
import { dismiss, notices } from "../notices.js";
import { closeSheet, sheet } from "../sheet.js";
import { app, onRedraw, redraw } from "../store.js";
import { followRun, runPage } from "./run.js";
import { accountButton, readSession, signInView } from "./session.js";
import { launchForm, refreshChoices } from "./start.js";

const memberView = () =>
  h(".shell", {},
    h("main", {}, h("section.view.cloud.current", {}, cloudPages({ name: "Your runs", list: agentList({}), form: launchForm(), one: runPage, controls: accountButton() }))));

onRedraw(() => draw(document.body, app.token ? memberView() : signInView(), sheet(), notices()));
onRedraw(revealFailures);
onRedraw(refreshCloud);
onRedraw(refreshChoices);
onRedraw(followRun);
addEventListener("hashchange", () => (dismiss(), closeSheet()));
addEventListener("unpaired", closeSheet);
document.addEventListener("visibilitychange", () => redraw());

document.body.replaceChildren();
document.body.className = "team";
Object.assign(app, { team: true, view: "cloud" });
readSession();
