import assert from "node:assert/strict";
import { test } from "node:test";
import { answersTo } from "../src/state";

test("no is the first answer, and a run is offered only what it takes", () => {
  const approval = { id: "a", description: "", actions: ["run", "allow", "skip"].map((type) => ({ id: type, label: type, type })) };
  const offered = (duringRun: boolean) => answersTo(approval, duringRun).map(({ id }) => id);
  assert.deepEqual(offered(false), ["skip", "allow", "run"]);
  assert.deepEqual(offered(true), ["skip", "run"]);
});
