// Requests to the server.
import { save } from "./saved.js";
import { app, redraw, serverName } from "./store.js";

/** The server has answered, and says no. Any other error means that no answer came. */
export class Refusal extends Error {
  code = "";
}

/** An address at its start keeps its case. @param {string} text */
export const sentence = (text) => (/^\S*\//.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1)) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? sentence(error.message) : `${serverName()} does not answer.`);

/** @param {string} token @param {boolean} [revoked] whether the computer has taken the last one back */
export function setToken(token, revoked = false) {
  save("token", token);
  save("revoked", revoked ? "yes" : "");
  redraw({ token, revoked, state: null, connection: "connecting" });
  if (!token) dispatchEvent(new Event("unpaired"));
}

/** @param {string} path @param {RequestInit} [init] */
export async function request(path, init = {}) {
  const { token } = app;
  const pairing = path === "pair" && init.method === "POST";
  const headers = { ...init.headers, ...(token && !app.team && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(20_000), ...init, headers });
  if (response.ok) return response;
  const { error } = await response.json(); // a tunnel's own error page is not JSON, and so is no answer
  if (response.status === 401 && !pairing && token && token === app.token) setToken("", true);
  throw Object.assign(new Refusal(error.message), { code: error.code });
}

/** @param {string} path @param {number} [timeout] in milliseconds */
export const get = async (path, timeout = 20_000) => (await request(path, { signal: AbortSignal.timeout(timeout) })).json();

/** @param {string} path @param {object} [body] @param {number} [timeout] in milliseconds */
export async function post(path, body = {}, timeout = 20_000) {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await request(path, { ...init, signal: AbortSignal.timeout(timeout) })).json();
}
