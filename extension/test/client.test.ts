import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Client, stateFolder } from "../src/client";

async function announced(t: TestContext, { service = "autocursor", pid = process.pid }, answer = (r: ServerResponse): unknown => r.end("{}")) {
  const tokens: string[] = [];
  const server = createServer((request, response) => {
    if (request.headers.authorization) tokens.push(request.headers.authorization);
    if (request.url === "/health") response.end(JSON.stringify({ ok: true, service }));
    else answer(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const folder = mkdtempSync(join(tmpdir(), "autocursor-"));
  t.after(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  mkdirSync(join(folder, "serve"));
  writeFileSync(join(folder, "serve/token"), "SECRET");
  writeFileSync(join(folder, "serve/server.json"), JSON.stringify({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, pid }));
  return { client: new Client(folder), tokens };
}

test("the token goes to no other program, and to no heir of a dead server's port", async (t) => {
  for (const other of [{ service: "a blog" }, { pid: spawnSync(process.execPath, ["--version"]).pid }]) {
    const { client, tokens } = await announced(t, other);
    await assert.rejects(client.command("stop_run"), /No server is running/);
    assert.deepEqual(tokens, []);
  }
});

test("a refusal keeps the server's words", async (t) => {
  const { client, tokens } = await announced(t, {}, (r) => r.writeHead(409).end('{"error":{"message":"no such run is live"}}'));
  await assert.rejects(client.command("stop_run"), /no such run is live/);
  assert.deepEqual(tokens, ["Bearer SECRET"]);
});

test("patches add up, and a broken line ends the following", async (t) => {
  const events = ['event: state\ndata: {"channel":"cdp","clients":1}', ": alive", 'event: patch\ndata: {"messages":{}}', 'event: patch\ndata: {"set":{"clients":2}}'];
  let line: ServerResponse;
  const { client } = await announced(t, {}, (r) => (line = r).write(events.join("\n\n") + "\n\n"));
  const seen: object[] = [];
  await assert.rejects(client.follow(false, new AbortController().signal, (state) => seen.push(state) === 2 && line.destroy()));
  assert.deepEqual(seen, [{ channel: "cdp", clients: 1 }, { channel: "cdp", clients: 2 }]);
});

test("the state folder is the program's", () => {
  assert.equal(stateFolder("linux", { HOME: "/h", XDG_STATE_HOME: "relative" }), "/h/.local/state/autocursor");
  assert.equal(stateFolder("darwin", { HOME: "/h" }), "/h/Library/Application Support/autocursor/state");
  assert.equal(stateFolder("darwin", { HOME: "/h", XDG_STATE_HOME: "/s" }), "/s/autocursor");
  assert.equal(stateFolder("win32", { LOCALAPPDATA: "C:\\Local" }), "C:\\Local\\autocursor");
  assert.equal(stateFolder("linux", {}), undefined);
});
