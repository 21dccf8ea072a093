import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { expect } from "vitest";
import { test } from "../../support/fixtures.ts";
import type { Json } from "../../testbed/api.ts";
import { succeed } from "../../testbed/process.ts";
import { applyCrds, CHART, ROOT } from "./release.ts";

const DEPLOY = join(ROOT, "deploy");
const EXAMPLES = join(DEPLOY, "examples");

const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const filesIn = (folder: string) => Object.fromEntries(readdirSync(folder).map((name) => [name, read(folder, name)]));

test("the chart's CRDs and the JSON Schema are what `npm run generate` writes", async ({ home }) => {
  await succeed(process.execPath, ["--import", "tsx", "scripts/generate.ts", home], { cwd: ROOT });
  expect(filesIn(join(CHART, "crds"))).toEqual(filesIn(join(home, "chart/crds")));
  expect(read(DEPLOY, "policy.schema.json")).toBe(read(home, "policy.schema.json"));
});

test("the chart's appVersion is the package's version", () => {
  expect(load(read(CHART, "Chart.yaml"))).toMatchObject({ appVersion: JSON.parse(read(ROOT, "package.json")).version });
});

test("the JSON Schema accepts every example, and finds a misspelt field", () => {
  const isValid = new Ajv().compile(JSON.parse(read(DEPLOY, "policy.schema.json")));
  for (const [name, text] of Object.entries(filesIn(EXAMPLES))) {
    const policy = load(text) as Json;
    expect(isValid(policy), name).toBe(true);
    expect(isValid({ ...policy, spec: { ...policy.spec, olderthan: "1h" } }), name).toBe(false);
  }
});

test("the CRDs accept every example, and each only reports", async ({ kubectl }) => {
  await applyCrds(kubectl);
  const admit = () =>
    kubectl(["create", "--dry-run=server", "--validate=strict", "-f", EXAMPLES, "-o", "jsonpath={.spec.action} "]);
  // Until the CRDs are served.
  await expect.poll(admit).toMatchObject({ code: 0, stdout: "report ".repeat(readdirSync(EXAMPLES).length) });
});
