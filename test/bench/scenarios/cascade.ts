import assert from "node:assert/strict";
import { deployment } from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import type { Cluster } from "../../testbed/cluster.ts";
import { until } from "../../testbed/poll.ts";
import type { Bench } from "../bench.ts";
import { INTERFACES, openInterface } from "../interfaces.ts";
import { seedConfigMaps } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "deletes that take much with them: 1,000 Deployments, and a Namespace of 10,000 objects";
export const rounds = 1;
export const controllers = true;

const OLD = { app: "old" };
const REPLICAS = 2;
const PATIENCE_MS = 600_000;

interface Input {
  spec: Json;
  planned: number;
  /** The fewest that go with them. Controllers add a few objects of their own to a Namespace. */
  cascaded: number;
  /** True once the controllers have taken all that, and nothing else. */
  isCollected(): Promise<boolean>;
}

async function deployments(cluster: Cluster, count: number): Promise<Input> {
  const namespace = await cluster.createNamespace();
  const old = Array.from({ length: count }, (_, index) =>
    deployment(`old-${index}`, OLD, { spec: { replicas: REPLICAS } }),
  );
  await namespace.createMany([deployment("live"), ...old]);
  // A Deployment's status is the last thing that the controllers write.
  const hasSettled = ({ spec, status }) => status.updatedReplicas === spec.replicas;
  await until("the pods", async () => (await namespace.list("Deployment")).every(hasSettled), PATIENCE_MS);
  const hasOnlyLive = async (kind: string) => /^live[^,]*$/.test((await namespace.names(kind)).join());
  return {
    spec: { namespaces: [namespace.name], selector: "app=old" },
    planned: count,
    cascaded: count * (1 + REPLICAS),
    isCollected: async () => (await Promise.all(["Deployment", "ReplicaSet", "Pod"].map(hasOnlyLive))).every(Boolean),
  };
}

async function fullNamespace(cluster: Cluster, count: number): Promise<Input> {
  const namespace = await cluster.createNamespace({ labels: OLD });
  await seedConfigMaps(namespace, { count });
  return {
    spec: { namespaces: [namespace.name], kinds: ["Namespace"], selector: "app=old" },
    planned: 1,
    cascaded: count,
    isCollected: async () => !(await cluster.get("Namespace", namespace.name)),
  };
}

export async function run(bench: Bench): Promise<Row[]> {
  const route = await bench.route(0);
  const [owners, contents] = [1000, 10_000].map(bench.size);
  const inputs = {
    [`${owners} Deployments`]: () => deployments(bench.cluster, owners),
    [`a Namespace of ${contents}`]: () => fullNamespace(bench.cluster, contents),
  };

  /** Each run has a service of its own, so that the peak is that run's. */
  async function timed(name: string, { spec, planned, cascaded }: Input, action: string) {
    const way = await openInterface(bench, route, name);
    const { seconds, peakMb, report } = await way.run({ rule: "select", ...spec, action });
    await way.close();
    assert.deepEqual([report.counts.planned, report.counts.deleted], [planned, action === "delete" ? planned : 0]);
    // Release 0.1.0 has no such count, and can still be measured for comparison.
    assert.ok((report.counts.cascaded ?? cascaded) >= cascaded, `only ${report.counts.cascaded} cascaded`);
    return { [action]: seconds, [`${action} peak`]: peakMb };
  }

  const rows: Row[] = [];
  for (const [shape, seed] of Object.entries(inputs)) {
    const measure = (name: string) => async () => {
      const input = await seed();
      const figures = { ...(await timed(name, input, "report")), ...(await timed(name, input, "delete")) };
      await until("the controllers to finish", input.isCollected, PATIENCE_MS);
      return figures;
    };
    const results = await bench.compare(Object.fromEntries(INTERFACES.map((name) => [name, measure(name)])));
    for (const [name, figures] of Object.entries(results)) {
      for (const [work, action] of Object.entries({ plan: "report", delete: "delete" })) {
        rows.push(
          { name: `${shape}, ${name}, ${work}`, value: figures[action], unit: "s" },
          { name: `${shape}, ${name}, ${work}, peak`, value: figures[`${action} peak`], unit: "MB" },
        );
      }
    }
  }
  return rows;
}
