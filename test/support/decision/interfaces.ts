import { join } from "node:path";
import { inject, onTestFinished, vi } from "vitest";
import type { Json } from "../../testbed/api.ts";
import { homeVariables } from "../home.ts";
import type { Service } from "../services.ts";

/** The built library, in this process, with the test's HOME. It is closed when the test ends. */
export async function connectLibrary(home: string, kubeconfig: string): Promise<Json> {
  for (const [name, value] of Object.entries(homeVariables(home))) vi.stubEnv(name, value);
  const { connect } = await import(join(inject("dist"), "library.js"));
  const client = connect({ kubeconfig });
  onTestFinished(async () => {
    await client.close();
    vi.unstubAllEnvs();
  });
  return client;
}

/** Arguments for `sh` that run the CLI at a terminal, through util-linux's script. */
export function atTerminal(args: string): string[] {
  const command = `'${process.execPath}' '${join(inject("dist"), "kubesweep.js")}' ${args}`;
  return ["-c", 'script -qec "$0" /dev/null; exit $?', command];
}

/**
 * Returns a function that gives the reports of all the runs that it has ever seen on a service, oldest first. A service
 * keeps only the latest runs of a policy, so call it at every poll.
 */
export function followRuns(service: Service): () => Promise<Json[]> {
  const seen = new Map<string, Json>();
  return async () => {
    const { body: listed } = await service.api("GET", "/runs");
    for (const { id } of listed.toReversed()) {
      if (seen.get(id)?.finishedAt) continue;
      const { status, body } = await service.api("GET", `/runs/${id}?limit=10000`);
      if (status === 200) seen.set(id, body);
    }
    // A run that found nothing is dropped as it ends.
    const isKnown = ({ id, finishedAt }) => finishedAt || listed.some((run) => run.id === id);
    return [...seen.values()].filter(isKnown);
  };
}
