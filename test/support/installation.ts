import { expect } from "vitest";
import type { Json } from "../testbed/api.ts";
import type { RecordedRequest } from "../testbed/exchange.ts";
import { until } from "../testbed/poll.ts";
import { configMap } from "./objects.ts";
import { test as base, type Service } from "./services.ts";

/** Labelled ConfigMaps in the test's namespace, beside live ones. */
export interface Garbage {
  seed(count: number): Promise<void>;
  /** A policy that deletes it, with backups. */
  policy(spec?: Json, name?: string): Json;
  left(): Promise<string[]>;
  /** Those that have reached the proxy. */
  deletes(): RecordedRequest[];
  /** Resolves once the proxy has seen a fifth of the deletes. */
  midway(): Promise<void>;
  /** All of it is gone, every live object is there, and the counts are exact. */
  expectCollected(report: Json, options?: { goneAtMost?: number }): Promise<void>;
}

/** The API, and workers in processes of their own that reach the cluster through the proxy. */
export interface Installation {
  service: Service;
  startWorker(...flags: string[]): Promise<Service>;
  /** Resolves with the run's id. */
  submit(policy: Json, headers?: Record<string, string>): Promise<string>;
  /** Waits for the run to be in this state, and returns its report. */
  reportWhen(id: string, state: string): Promise<Json>;
}

export const LARGE = 2000;
/** A worker has three batches of a hundred in hand, and records each when it ends. */
export const IN_HAND = 300;

const LIVE = Array.from({ length: 20 }, (_, index) => `live-${index}`).sort();
const PATIENCE_MS = 120_000;

export function logOf({ process }: Service): Json[] {
  return process.stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export const test = base.extend<{ garbage: Garbage; installation: Installation }>({
  garbage: async ({ namespace, proxy }, use) => {
    let seeded = 0;
    const deletes = () => proxy.requests({ method: "DELETE" });
    await use({
      deletes,
      async seed(count) {
        seeded = count;
        const garbage = Array.from({ length: count }, (_, index) =>
          configMap(`garbage-${index}`, { app: "old", note: "a-label" }, { data: { key: "a-body" } }),
        );
        await namespace.createMany([...LIVE.map((name) => configMap(name)), ...garbage]);
      },
      policy: (spec, name = "old") => ({
        apiVersion: "kubesweep.dev/v1alpha1",
        kind: "ClusterSweepPolicy",
        metadata: { name },
        spec: {
          rule: "select",
          namespaces: [namespace.name],
          kinds: ["ConfigMap"],
          selector: "app=old",
          action: "delete",
          ...spec,
        },
      }),
      left: () => namespace.names("ConfigMap", "app=old"),
      midway: async () =>
        void (await until("deleting to be under way", () => deletes().length >= seeded / 5, PATIENCE_MS)),
      async expectCollected({ state, stop, counts, backedUp }, { goneAtMost = 0 } = {}) {
        expect({ state, stop, backedUp }).toEqual({ state: "done", backedUp: true });
        expect(counts).toMatchObject({
          planned: seeded,
          deleted: seeded - counts.gone,
          gone: counts.gone,
          kept: 0,
          failed: 0,
        });
        expect(counts.gone).toBeLessThanOrEqual(goneAtMost);
        expect(await namespace.names("ConfigMap", "!kubesweep.dev/keep")).toEqual(LIVE);
      },
    });
  },

  installation: async ({ startService, proxy }, use) => {
    const service = await startService(["api"]);
    await use({
      service,
      startWorker: (...flags) =>
        startService(["worker", ...flags], {
          kubeconfig: proxy.kubeconfig(),
          env: { KUBESWEEP_BACKUP_KEY: "the-backup-key-of-this-installation" },
        }),
      async submit(policy, headers) {
        const { status, body } = await service.api("POST", "/runs", policy, headers);
        expect(status, JSON.stringify(body)).toBe(202);
        return body.id;
      },
      async reportWhen(id, state) {
        let report: Json;
        const hasArrived = async () => {
          report = (await service.api("GET", `/runs/${id}?limit=0`)).body;
          return report.state === state || report.finishedAt;
        };
        await until(`run ${id} to be ${state}`, hasArrived, PATIENCE_MS);
        expect(report).toMatchObject({ state });
        return report;
      },
    });
  },
});
