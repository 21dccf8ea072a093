import { rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { describe, inject, vi } from "vitest";
import { homeVariables } from "../../support/home.ts";
import { type Service, TOKEN } from "../../support/services.ts";
import type { Json } from "../../testbed/api.ts";
import { backupFile, test as base, type Cli, runsFolder } from "./fixtures.ts";

export const DAY_MS = 86_400_000;

export const redisKey = (...parts: string[]) => ["{kubesweep}", ...parts].join(":");

/** Where runs and backups are kept: this machine's folders, or a service's Redis. It reaches the cluster by the proxy. */
export interface Place {
  library: Json;
  cli: Cli;
  service?: Service;
  /** Runs a policy of this name over what is labelled `app=NAME` in the test's namespace, and returns its report. */
  collect(name: string, spec?: Json, options?: Json): Promise<Json>;
  /** Makes a run's backup this many days old. */
  age(id: string, days: number): Promise<void>;
  /** Removes a run's record, and leaves its backup. */
  forget(id: string): Promise<void>;
}

interface Fixtures {
  /** The built library, in this process, with the test's HOME. */
  connect(options: Json): Promise<Json>;
  openPlace(options?: { limitKi?: number; env?: Record<string, string> }): Promise<Place>;
  place: Place;
}

/** Makes a child process's clock run this far ahead. */
export function clockAhead(ms: number): Record<string, string> {
  const source = `const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length ? given : [Real.now() + ${ms}])); }
      static now() { return Real.now() + ${ms}; }
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(source)}` };
}

export function policyNamed(name: string, namespace: string, spec: Json = {}): Json {
  const scope = { namespaces: [namespace], kinds: ["ConfigMap", "Secret"], selector: `app=${name}` };
  return {
    apiVersion: "kubesweep.dev/v1alpha1",
    kind: "ClusterSweepPolicy",
    metadata: { name },
    spec: { rule: "select", ...scope, action: "delete", ...spec },
  };
}

async function ageInRedis(client: Redis, id: string, savedAt: number): Promise<void> {
  const line = await client.hget(redisKey("backup-ledger"), id);
  if (!line) throw new Error(`The ledger has no backup of run ${id}`);
  const entry = { ...JSON.parse(line), savedAt };
  await client
    .multi()
    .hset(redisKey("backup-ledger"), id, JSON.stringify(entry))
    .zadd(redisKey("backups-by-age"), savedAt, id)
    .zadd(redisKey("backups-of", entry.holder), savedAt, id)
    .exec();
}

async function forgetInRedis(client: Redis, id: string): Promise<void> {
  await client.del(["run", "tasks", "claims", "entries", "counts", "data"].map((part) => redisKey(part, id)));
  for (const index of await client.keys(redisKey("runs*"))) await client.zrem(index, id);
}

function testIn(where: "files" | "Redis") {
  return base.extend<Fixtures>({
    connect: async ({ home }, use) => {
      for (const [name, value] of Object.entries(homeVariables(home))) vi.stubEnv(name, value);
      const clients: Json[] = [];
      await use(async (options) => {
        clients.push((await import(join(inject("dist"), "library.js"))).connect(options));
        return clients.at(-1);
      });
      await Promise.all(clients.map((client) => client.close()));
      vi.unstubAllEnvs();
    },

    openPlace: ({ connect, home, kubesweep, namespace, proxy, redis, startService }, use) =>
      use(async ({ limitKi, env } = {}) => {
        const kubeconfig = proxy.kubeconfig();
        const flags = limitKi ? ["--backup-limit", `${limitKi}Ki`] : [];
        const service =
          where === "Redis" ? await startService(["serve", "--qps", "0", ...flags], { kubeconfig, env }) : undefined;
        const library = await connect(
          service ? { remote: service.url, token: TOKEN } : { kubeconfig, backupLimitBytes: limitKi && limitKi * 1024 },
        );
        return {
          library,
          service,
          cli: service?.kubesweep ?? ((args) => kubesweep([...args, ...flags], { kubeconfig, env })),
          collect: (name, spec, options) => library.run(policyNamed(name, namespace.name, spec), options),
          age(id, days) {
            const then = new Date(Date.now() - days * DAY_MS);
            return service ? ageInRedis(redis.client, id, then.getTime()) : utimes(backupFile(home, id), then, then);
          },
          forget: (id) =>
            service ? forgetInRedis(redis.client, id) : rm(join(runsFolder(home), id), { recursive: true }),
        };
      }),
    place: async ({ openPlace }, use) => use(await openPlace()),
  });
}

export const test = testIn("files");
export const testOnQueues = testIn("Redis");

/** Declares the same tests for the in-process runner and for the queues. */
export function inBothPlaces(declare: (test: ReturnType<typeof testIn>) => void): void {
  describe("in process", () => declare(test));
  describe("through the queues", () => declare(testOnQueues));
}
