import { fileURLToPath } from "node:url";
import { expect, inject } from "vitest";
import { test as base } from "../../support/fixtures.ts";
import type { Json } from "../../testbed/api.ts";
import type { Namespace } from "../../testbed/cluster.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { until } from "../../testbed/poll.ts";
import type { Outcome } from "../../testbed/process.ts";
import { type Kubelet, kubelet, secretData } from "./kubelet.ts";
import { type Machine, machine, type Running } from "./machine.ts";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const CHART = `${ROOT}deploy/chart`;
export const SERVICES = ["watcher", "worker", "api"] as const;

type Component = (typeof SERVICES)[number] | "redis";

/** One release of the chart, in a namespace of its own that admits only restricted pods. */
export interface Release {
  name: string;
  namespace: Namespace;
  /** Installs or upgrades it, and resolves with Helm's output, which ends with the chart's notes. */
  deploy(values?: Json, options?: { chart?: string; flags?: string[] }): Promise<string>;
  uninstall(): Promise<unknown>;
  keys(): Promise<Record<string, string>>;
  /** A pod that the real controllers made, and so one that passed admission. */
  pod(component: Component): Promise<Json>;
  start(component: Component): Promise<Running>;
  /** The bundled Redis and the three services. */
  startAll(): Promise<Record<Component, Running>>;
}

export const test = base.extend<{ machine: Machine; kubelet: Kubelet; release: Release }>({
  machine: async ({ spawn, home }, use) => use(await machine(spawn, home, inject("dist"))),
  kubelet: ({ cluster, machine, home }, use) => use(kubelet(cluster, machine, home)),

  release: async ({ cluster, helm, kubectl, kubelet }, use) => {
    // The cluster is shared, and Helm 4 refuses to install over CRDs that someone else wrote differently.
    await applyCrds(kubectl);
    const name = uniqueName("sweep");
    const namespace = await cluster.createNamespace({ labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
    const succeed = async (args: string[], input?: string) => {
      const { code, stdout, stderr } = await helm([...args, "--namespace", namespace.name], { input: input ?? "" });
      expect(code, stderr).toBe(0);
      return stdout;
    };
    const release: Release = {
      name,
      namespace,
      deploy: (values = {}, { chart = CHART, flags = [] } = {}) =>
        succeed(
          ["upgrade", "--install", name, chart, "--skip-crds", ...flags, "--values", "-"],
          JSON.stringify(values),
        ),
      uninstall: () => succeed(["uninstall", name, "--ignore-not-found"]),
      keys: async () => secretData(await namespace.get("Secret", `${name}-keys`)),
      pod: (component) =>
        until(`a pod of ${component}`, async () => {
          return (await namespace.list("Pod", `app.kubernetes.io/component=${component}`))[0];
        }),
      start: async (component) => kubelet.startPod(await release.pod(component)),
      async startAll() {
        const redis = await release.start("redis");
        const [watcher, worker, api] = await Promise.all(SERVICES.map(release.start));
        return { redis, watcher, worker, api };
      },
    };
    await use(release);
    // Its cluster roles add to edit and view, which later tests must not see.
    await release.uninstall();
  },
});

/** As before an upgrade. */
export async function applyCrds(kubectl: (args: string[]) => Promise<Outcome>): Promise<void> {
  const { code, stderr } = await kubectl(["apply", "--server-side", "--force-conflicts", "-f", `${CHART}/crds`]);
  expect(code, stderr).toBe(0);
}

/** Runs the CLI in the API's container, which has the token, as `kubectl exec` would. */
export function remote(api: Running, ...args: string[]): Promise<Outcome> {
  return api.exec(["kubesweep", ...args, "--remote", "http://localhost:8080"]);
}
