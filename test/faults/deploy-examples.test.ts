import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect } from "vitest";
import { ROOT, remote, test } from "../e2e/deploy/release.ts";
import { configMap } from "../support/objects.ts";
import type { Json } from "../testbed/api.ts";

const EXAMPLES = join(ROOT, "deploy/examples");

test("on the chart's default rights, every example runs to its end and deletes nothing", async ({
  cluster,
  namespace,
  release,
}) => {
  await release.deploy({ tenants: { namespaces: [namespace.name] } });
  const { api } = await release.startAll();
  await namespace.create(
    configMap("expired", {}, { metadata: { annotations: { "kubesweep.dev/expires": "2020-01-01" } } }),
  );

  const statuses: Record<string, () => Promise<Json>> = {};
  for (const file of readdirSync(EXAMPLES)) {
    const { metadata, spec, ...type } = load(readFileSync(join(EXAMPLES, file), "utf8")) as Json;
    const client = metadata.namespace ? namespace : cluster;
    // Without a trigger, it runs at once.
    const once = { ...spec, schedule: undefined, timeZone: undefined, every: undefined };
    await client.create({ ...type, metadata: { name: metadata.name }, spec: once });
    statuses[metadata.name] = async () => (await client.get(type.kind, metadata.name)).status;
  }
  for (const [name, status] of Object.entries(statuses)) {
    await expect
      .poll(status, { message: name })
      .toMatchObject({ conditions: [{ status: "True" }], lastRun: { state: "done", gaps: 0, counts: { deleted: 0 } } });
  }
  // Not by its status: it watches, so its last run may be a later one over some other namespace.
  const runs = JSON.parse((await remote(api, "runs", "-o", "json")).stdout);
  expect(runs.filter(({ policy, counts }) => policy === "expired" && counts.planned > 0)).not.toEqual([]);
  expect(await namespace.names("ConfigMap")).toEqual(["expired"]);
});
