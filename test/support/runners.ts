import { join } from "node:path";
import { describe, inject, vi } from "vitest";
import type { Json } from "../testbed/api.ts";
import type { Context } from "../testbed/kubeconfig.ts";
import { homeVariables } from "./home.ts";
import { TOKEN, test as withServices } from "./services.ts";

export interface Swept {
  code: number | null;
  stderr: string;
  report: Json;
  /** `outcome` of each object, or `kept: reason`, by `Kind/name`. */
  outcomes: Record<string, string>;
  /** The same without what cascades, in which controllers choose the names and the moment. */
  direct: Record<string, string>;
}

/** One of the two runners, reaching the cluster through the test's proxy. */
export interface Runner {
  /** Runs the CLI with `-o json`, in the test's namespace unless `args` say where. */
  sweep(args: string[], input?: string): Promise<Swept>;
  /** Plans through the library, and holds the run until `approve` is called. */
  plan(spec: Json): Promise<{ report: Json; approve(): Promise<Record<string, string>> }>;
}

export function outcomesOf(report: Json): Record<string, string> {
  const lines = (report?.objects ?? []).map(({ kind, name, outcome, reason }) => [
    `${kind}/${name}`,
    outcome === "kept" ? `kept: ${reason}` : outcome,
  ]);
  return Object.fromEntries(lines);
}

export function directOf(outcomes: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(outcomes).filter(([, outcome]) => outcome !== "cascaded"));
}

/** A manifest of objects. JSON is YAML. */
export function manifest(...objects: Json[]): string {
  return objects.map((object) => JSON.stringify(object)).join("\n---\n");
}

interface RunnerFixtures {
  runner: Runner;
  /** With other kubeconfig contexts, or flags that both the CLI and `serve` take. */
  startRunner(options?: { contexts?: Context | Context[]; flags?: string[] }): Promise<Runner>;
}

function testOn(queued: boolean) {
  return withServices.extend<RunnerFixtures>({
    startRunner: async ({ proxy, namespace, home, kubesweep, startService }, use) => {
      const clients: Json[] = [];
      await use(async ({ contexts, flags = [] } = {}) => {
        const kubeconfig = proxy.kubeconfig(contexts);
        const service = queued && (await startService(["serve", ...flags], { kubeconfig }));
        return {
          async sweep(args, input = "") {
            const saysWhere = ["-n", "-A", "--spec", "leases", "run"].some((word) => args.includes(word));
            const all = [...args, ...(saysWhere ? [] : ["-n", namespace.name]), "-o", "json"];
            const { code, stdout, stderr } = await (service
              ? service.kubesweep(all, { input })
              : kubesweep([...all, ...flags], { kubeconfig, input }));
            const report = stdout && JSON.parse(stdout);
            return { code, stderr, report, outcomes: outcomesOf(report), direct: directOf(outcomesOf(report)) };
          },
          async plan(spec) {
            for (const [name, value] of Object.entries(homeVariables(home))) vi.stubEnv(name, value);
            const { connect } = await import(join(inject("dist"), "library.js"));
            const client = connect(service ? { remote: service.url, token: TOKEN } : { kubeconfig });
            clients.push(client);
            const report = await client.run({ namespaces: [namespace.name], ...spec, action: "approve" });
            const approve = async () => {
              await client.approve(report.id);
              return outcomesOf(await client.get(report.id, { waitMs: 60_000 }));
            };
            return { report, approve };
          },
        };
      });
      await Promise.all(clients.map((client) => client.close()));
      vi.unstubAllEnvs();
    },
    runner: async ({ startRunner }, use) => use(await startRunner()),
  });
}

/** For what the engine decides alike wherever it runs. */
export const test = testOn(false);

/** Declares the same tests for the in-process runner and for the queues. */
export function onBothRunners(declare: (test: ReturnType<typeof testOn>) => void): void {
  describe("in process", () => declare(test));
  describe("through the queues", () => declare(testOn(true)));
}
