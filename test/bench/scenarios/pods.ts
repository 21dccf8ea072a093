import assert from "node:assert/strict";
import { pod } from "../../support/objects.ts";
import { program } from "../../testbed/programs.ts";
import type { Bench } from "../bench.ts";
import { againstKubectl } from "../rival.ts";
import type { Row } from "../table.ts";

export const title = "finding 500 dead or stuck pods among 20,000";
export const rounds = 1;

const NAMESPACES = 20;
const SINCE = "2020-01-01T00:00:00Z";

/** About 7 KB with its managed fields, as a Deployment's pod with a sidecar is. */
function realisticPod(index: number, status: object) {
  const probe = { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 10 };
  const container = (name: string) => ({
    name,
    image: `shop/${name}:1.42.0`,
    ports: [{ name, containerPort: name === "app" ? 8080 : 9090 }],
    env: Array.from({ length: 6 }, (_, variable) => ({
      name: `SETTING_${variable}`,
      value: `value-${index}-${variable}`,
    })),
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    volumeMounts: [{ name: "config", mountPath: "/etc/config" }],
    livenessProbe: probe,
    readinessProbe: probe,
  });
  const names = ["app", "proxy"];
  return pod(
    `web-${index}`,
    { app: "web", "pod-template-hash": "7d9c6b5f4d" },
    {
      metadata: { namespace: `team-${index % NAMESPACES}`, annotations: { "prometheus.io/scrape": "true" } },
      spec: {
        nodeName: `node-${index % 200}`,
        terminationGracePeriodSeconds: 1,
        containers: names.map(container),
        volumes: [{ name: "config", configMap: { name: "web" } }],
      },
      status: {
        startTime: SINCE,
        conditions: ["Initialized", "Ready", "ContainersReady", "PodScheduled"].map((type) => ({
          type,
          status: "True",
          lastTransitionTime: SINCE,
        })),
        containerStatuses: names.map((name) => ({
          name,
          image: `shop/${name}:1.42.0`,
          imageID: `shop/${name}@sha256:${"ab".repeat(32)}`,
          containerID: `containerd://${"cd".repeat(32)}`,
          ready: true,
          restartCount: 0,
          state: { running: { startedAt: SINCE } },
        })),
        ...status,
      },
    },
  );
}

export async function run(bench: Bench): Promise<Row[]> {
  const { cluster } = bench;
  const [all, dead, stuck] = [20_000, 400, 100].map(bench.size);
  for (let index = 0; index < NAMESPACES; index++) await cluster.createNamespace({ name: `team-${index}` });
  function* pods() {
    for (let index = 0; index < all; index++) {
      yield realisticPod(index, index < dead ? { phase: "Failed", reason: "Evicted" } : { phase: "Running" });
    }
  }
  const created = await cluster.createMany(pods());
  for (const { namespace, name } of created.slice(-stuck)) await cluster.in(namespace).delete("Pod", name);

  const route = await bench.route(0);
  const kubectl = await program("kubectl");
  const results = await bench.compare({
    async kubectl() {
      const { seconds, peakMb } = await bench.time(route, "sh", [
        "-c",
        'exec "$0" get pods -A -o json >/dev/null',
        kubectl,
      ]);
      return { seconds, peakMb };
    },
    async cli() {
      const { seconds, peakMb, stdout } = await bench.kubesweep(route, [
        "pods",
        "-A",
        "--stuck-for",
        "0s",
        "--dry-run",
        "-o",
        "json",
      ]);
      assert.equal(JSON.parse(stdout).counts.planned, dead + stuck);
      return { seconds, peakMb };
    },
  });
  return [
    ...againstKubectl("", results, 4),
    { name: "cli, peak", value: results.cli?.peakMb, unit: "MB", atMost: 300 },
  ];
}
