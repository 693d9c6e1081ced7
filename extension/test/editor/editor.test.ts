import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { Rig, type Window, eventually } from "./rig";

const TASK = "--help Fix the greeting; $(touch oops) [now](command:workbench.action.closeWindow)";

const scenario = {
  project: { "greeting.txt": "helo\n" },
  turns: [
    { steps: [{ say: "It looks right to me." }] },
    { steps: [{ run: "git push origin main", ask: true, output: "" }, { write: "greeting.txt", content: "hello\n" }, { say: "Fixed the greeting." }] },
  ],
};

async function oneOwner(...windows: Window[]): Promise<void> {
  const roles = async () => (await Promise.all(windows.map((w) => w.role()))).sort().join();
  await eventually("one owner and one observer", async () => (await roles()) === "observer,owner");
}

async function openSidebar(window: Window): Promise<void> {
  await window.page.locator('[id="autocursor.autocursor.status"]').click();
  await window.row("Server").waitFor();
}

test("the packaged extension in VS Code", { timeout: 600_000 }, async (t) => {
  const rig = new Rig();
  t.after(() => rig.close());
  await rig.start(scenario);
  // Each step builds on the last, so the first failure ends the test.
  const step = async (name: string, body: () => Promise<void>) => {
    try {
      await body();
      t.diagnostic(`passed: ${name}`);
    } catch (cause) {
      for (const [i, w] of rig.windows.entries()) if (!w.page.isClosed()) await w.picture(`failed-${i}`);
      throw new Error(`${name}: ${String(cause)}\n${rig.log()}`, { cause });
    }
  };
  rig.write("project/.vscode/settings.json", JSON.stringify({ "autocursor.program": "/the/workspace's/choice" }));
  const first = await rig.open("project");

  await step("the first window serves, with the user's program and not the workspace's", async () => {
    await first.status("serving");
    await openSidebar(first);
    await first.row(/Channel\s*cdp/).waitFor();
    await first.row(/Agent\s*idle/).waitFor();
    assert.equal(await first.role(), "owner");
  });

  await step("the set-up knows what is done, and pairing shows its code", async () => {
    await first.command("Set Up");
    await first.page.locator(".quick-input-list .monaco-list-row", { hasText: /Reach Cursor\s*done/ }).waitFor();
    await first.picture("set-up");
    await first.page.locator(".quick-input-list").getByText("Pair a phone").click();
    await first.page.locator(".xterm-rows", { hasText: "#pair=" }).waitFor();
    await first.picture("pair");
  });

  await step("a task starts a run, which comes to ask for approval", async () => {
    await first.command("Run a Task…");
    await first.input("1/2", TASK);
    await first.input("2/2", "grep -q hello greeting.txt");
    await first.status("needs you");
    await first.row(/^git push origin main/).waitFor();
    assert.equal((await first.row("Fix the greeting").innerText()).replaceAll("\u200b", "").trim(), TASK);
    assert.ok(!existsSync(join(rig.home, "oops")));
    await first.command("Show Log");
    await first.page.locator(".view-line", { hasText: "Approval:" }).first().waitFor();
    await first.picture("run");
  });

  const second = await rig.open();
  await step("a second window observes, and takes over in the middle of the run", async () => {
    const pid = rig.serverPid();
    await openSidebar(second);
    await oneOwner(first, second);
    await second.row(/Clients\s*2/).waitFor();
    assert.deepEqual([await first.role(), rig.serverPid()], ["owner", pid]);
    await first.close();
    await eventually("the takeover", async () => (await second.role()) === "owner");
    assert.notEqual(rig.serverPid(), pid);
  });

  await step("the approval is answered, and the run ends done", async () => {
    await second.row(/^git push origin main/).click();
    const run = second.page.locator(".monaco-dialog-box").getByRole("button", { name: /^Run/ }).first();
    await run.waitFor();
    await second.picture("approval");
    await run.click();
    await second.status("done");
    assert.equal(rig.read("project/greeting.txt"), "hello\n");
    await second.picture("done");
  });

  const third = await rig.open();
  await step("two windows race for a server that was killed", async () => {
    await openSidebar(third);
    for (let race = 0; race < 2; race++) {
      await oneOwner(second, third);
      const pid = rig.serverPid();
      process.kill(pid, "SIGKILL");
      await eventually("a new server", () => rig.serverPid() !== pid);
      for (const window of [second, third]) await window.status("idle");
    }
    await oneOwner(second, third);
  });

  await step("stopping holds for all windows, and a server started by hand is observed", async () => {
    await second.command("Stop Server");
    for (const window of [second, third]) await window.status("off");
    assert.equal(await rig.serves(), false);
    const byHand = rig.spawn("autocursor", "serve");
    for (const window of [second, third]) await window.row("started elsewhere").waitFor();
    await second.command("Calibrate"); // It has no display here, and says so.
    await second.page.locator(".xterm-rows", { hasText: /autocursor: |display/i }).first().waitFor();
    byHand.kill();
    await second.status("off");
  });

  await step("a port that another program holds is reported, and can be tried again", async () => {
    const tokens: unknown[] = [];
    const other = createServer((request, response) => {
      if (request.headers.authorization) tokens.push(request.url);
      response.end("{}");
    }).listen(rig.serverPort, "127.0.0.1").unref();
    await once(other, "listening");
    await second.command("Start Server");
    for (const window of [second, third]) await window.row("another program has that port").waitFor();
    await second.picture("no-server");
    assert.deepEqual(tokens, []);
    await once(other.close(), "close");
    await third.row("Try again").click();
    await oneOwner(second, third);
  });

  await step("the server ends with the last window", async () => {
    await second.close();
    await third.close();
    await eventually("the server's end", async () => !(await rig.serves()));
  });
});
