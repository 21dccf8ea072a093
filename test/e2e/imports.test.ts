import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../testbed/process.ts";
import { scratchFolder } from "../testbed/scratch.ts";

test("the lint refuses imports that point the wrong way", async ({ onTestFinished }) => {
  const copy = scratchFolder();
  onTestFinished(copy.remove);
  const filter = (path: string) => !path.includes("node_modules");
  for (const path of ["package.json", "packages", "services"])
    await cp(path, join(copy.path, path), { recursive: true, filter });
  const imports = ["@kubesweep/queue", "bullmq", "../../queue/src/redis.ts", "@kubesweep/kube", "node:fs"];
  await writeFile(join(copy.path, "packages/run/src/wrong.ts"), imports.map((name) => `import "${name}";\n`).join(""));

  await writeFile(join(copy.path, "packages/run/src/model/upward.ts"), 'import type {} from "../host.ts";\n');

  const { code, stderr } = await run(process.execPath, ["scripts/check-imports.js", copy.path]);

  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([
    'packages/run/src/wrong.ts: "@kubesweep/queue" points the wrong way',
    'packages/run/src/wrong.ts: "bullmq" is not a dependency of its workspace',
    'packages/run/src/wrong.ts: "../../queue/src/redis.ts" leaves its workspace',
    expect.stringMatching(/run\/src\/host.ts imports .*run\/src\/model.*: a circle/),
  ]);
});
