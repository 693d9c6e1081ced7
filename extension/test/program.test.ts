import assert from "node:assert/strict";
import { test } from "node:test";
import { ask } from "../src/program";

test("a command that fails is told in the program's words", async () => {
  const fails = 'console.error("A warning\\nautocursor: no server is running"); process.exit(1)';
  await assert.rejects(ask({ path: process.execPath, flags: [] }, "-e", fails), { message: "no server is running" });
});
