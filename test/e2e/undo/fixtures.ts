import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect } from "vitest";
import type { CommandOptions } from "../../support/fixtures.ts";
import { configMap } from "../../support/objects.ts";
import { test as base } from "../../support/services.ts";
import type { Json } from "../../testbed/api.ts";
import type { Outcome } from "../../testbed/process.ts";

export const OLD = { app: "old" };
export const KEEP_UNTIL = "kubesweep.dev/keep-until";

export type Cli = (args: string[], options?: CommandOptions) => Promise<Outcome>;

export const backupFolder = (home: string) => join(home, ".local/state/kubesweep/backups");
export const backupFile = (home: string, id: string) => join(backupFolder(home), `${id}.kubesweep-backup`);
export const runsFolder = (home: string) => join(home, ".local/state/kubesweep/runs");

/** ConfigMaps that take about 10 KiB each, however they are compressed. */
export function bulky(prefix: string, count: number, labels: Record<string, string> = OLD): Json[] {
  return Array.from({ length: count }, (_, index) =>
    configMap(`${prefix}-${index}`, labels, { data: { key: randomBytes(10_000).toString("base64") } }),
  );
}

export function outcomesOf({ objects }: Json): Record<string, string> {
  return Object.fromEntries(objects.map(({ kind, name, outcome }) => [`${kind}/${name}`, outcome]));
}

/** Runs a command that must end with `code`, and parses its result. */
export async function json(
  cli: Cli,
  args: string[],
  { code = 0, ...options }: CommandOptions & { code?: number } = {},
) {
  const result = await cli([...args, "-o", "json"], options);
  expect(result.code, result.stderr + result.stdout).toBe(code);
  return JSON.parse(result.stdout);
}

interface Fixtures {
  /** Deletes what is labelled OLD in the test's namespace, and returns the run's id. */
  sweep(flags?: string[], cli?: Cli): Promise<string>;
}

export const test = base.extend<Fixtures>({
  sweep: ({ kubesweep, namespace }, use) =>
    use(async (flags = [], cli = kubesweep) => {
      return (await json(cli, ["select", "-n", namespace.name, "-l", "app=old", "--yes", ...flags])).id;
    }),
});
