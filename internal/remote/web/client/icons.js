import { h } from "./dom.js";

const ring = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z";

const paths = {
  chat: "M6 4.5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3z",
  runs: "M4 11V10a4 4 0 0 1 4-4h11m-3-3 3 3-3 3M20 13v1a4 4 0 0 1-4 4H5m3 3-3-3 3-3",
  cloud: "M7 18.5a4.5 4.5 0 0 1-.7-8.95 6 6 0 0 1 11.6 1A4 4 0 0 1 17.5 18.5z",
  refresh: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5L19.5 9m0-4.5V9H15",
  out: "M8 16l9-9M9 7h8v8",
  screen: "M5 4h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 20h8m-4-4v4",
  settings: "M4 7h9m5 0h2M4 17h2m5 0h9M15.5 4.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8.5 14.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  send: "M12 19V5m-6 6 6-6 6 6",
  latest: "M12 5v14m-6-6 6 6 6-6",
  stop: "M7 7h10v10H7z",
  plus: "M12 5v14M5 12h14",
  close: "m6 6 12 12M18 6 6 18",
  check: "m5 12.5 4.5 4.5L19 7.5",
  down: "m7 10 5 5 5-5",
  back: "m14 6-6 6 6 6",
  file: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM14 3v5h5",
  terminal: "m5 7 5 5-5 5m8 1h6",
  plan: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  pending: ring,
  in_progress: `${ring}M12 7.5V12l3 2`,
  completed: `${ring}M8.5 12.3l2.4 2.4 4.6-5`,
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: paths[name] }));
