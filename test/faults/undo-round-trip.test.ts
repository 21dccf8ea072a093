import { expect } from "vitest";
import { json } from "../e2e/undo/fixtures.ts";
import {
  CUSTOM_KIND,
  contentsOf,
  generateNamespaces,
  KINDS,
  objectOf,
  populate,
} from "../e2e/undo/generated-namespaces.ts";
import { testOnQueues as test } from "../e2e/undo/places.ts";
import { outputOf, writeChart } from "../support/decision/charts.ts";
import { defineKind } from "../support/decision/custom-kinds.ts";
import { phaseOf, settle } from "../support/decision/fates.ts";
import { configMap } from "../support/objects.ts";
import { uniqueName } from "../testbed/identities.ts";

const SEED = 4;
const NAMESPACES = 4;

test("generated Namespaces come back equal, and Helm upgrades their releases", async ({
  cluster,
  namespace,
  place,
  helm,
  home,
}) => {
  const generated = generateNamespaces(SEED, NAMESPACES);
  const custom = await defineKind(cluster, CUSTOM_KIND);
  const batch = uniqueName("batch");
  const planted = generated.map(async ({ objects, chart }) => {
    const preview = await cluster.createNamespace({ labels: { batch } });
    await populate(preview, objects, custom);
    const templates = [
      configMap("version", {}, { data: { tag: "{{ .Values.tag }}" } }),
      // Helm would read generated braces as an action.
      ...chart.map((each, index) => objectOf({ ...each, text: "plain", annotations: {} }, `chart-${index}`, custom)),
    ];
    const release = ["shop", await writeChart(home, preview.name, templates), "-n", preview.name];
    await outputOf(helm(["install", ...release, "--set", "tag=a"]));
    await expect.poll(() => preview.get("ServiceAccount", "default")).toBeDefined();
    return { preview, release };
  });
  const previews = await Promise.all(planted);
  const read = () => Promise.all(previews.map(({ preview }) => contentsOf(preview, custom)));
  const before = await read();
  const sample = before.flatMap((contents) => Object.values(contents));
  expect(sample.map(({ kind }) => kind)).toEqual(expect.arrayContaining(KINDS));
  expect(sample.flatMap(({ owners = [] }) => owners).map(({ kind }) => kind)).toContain(CUSTOM_KIND);

  const { id } = await json(place.cli, ["select", "-A", "--kinds", "ns", "-l", `batch=${batch}`, "--yes"]);
  for (const { preview } of previews)
    await expect.poll(() => phaseOf(cluster, preview.name), { timeout: 90_000 }).toBe("Gone");
  const plan = await place.library.restore(id, { dryRun: true });
  const result = await place.library.restore(id);

  expect([...plan.objects, ...result.objects].filter(({ outcome }) => outcome === "failed")).toEqual([]);
  await settle(namespace);
  expect(await read()).toEqual(before);
  const upgrades = previews.map(async ({ preview, release }) => {
    await outputOf(helm(["upgrade", ...release, "--set", "tag=b"]));
    return (await preview.get("ConfigMap", "version")).data.tag;
  });
  expect(await Promise.all(upgrades)).toEqual(previews.map(() => "b"));
});
