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
  await writeFile(
    join(copy.path, "packages/engine/src/wrong.ts"),
    imports.map((name) => `import "${name}";\n`).join(""),
  );

  const { code, stderr } = await run(process.execPath, ["scripts/check-imports.js", copy.path]);

  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([
    'packages/engine/src/wrong.ts: "@kubesweep/queue" points the wrong way',
    'packages/engine/src/wrong.ts: "bullmq" is not a dependency of its workspace',
    'packages/engine/src/wrong.ts: "../../queue/src/redis.ts" leaves its workspace',
  ]);
});
