import type { Json } from "../testbed/api.ts";
import { reservePort } from "../testbed/ports.ts";
import type { Process } from "../testbed/process.ts";
import { test as base, type CommandOptions } from "./fixtures.ts";

export const TOKEN = "test-token-0123456789";

export interface Service {
  url: string;
  process: Process;
  /** A request under /api/v1, with the token. */
  api(
    method: string,
    path: string,
    body?: Json,
    headers?: Record<string, string>,
  ): Promise<{ status: number; body: Json }>;
  /** Runs the CLI against this service. */
  kubesweep(args: string[], options?: CommandOptions): Process["exited"];
  spawnKubesweep(args: string[], options?: CommandOptions): Process;
}

/** `args` begins with serve, watcher, worker or api. It gets the test's Redis, and resolves once it is ready. */
export type StartService = (args: string[], options?: CommandOptions) => Promise<Service>;

export const test = base.extend<{ startService: StartService }>({
  startService: ({ redis, spawnKubesweep }, use) =>
    use(async (args, options) => {
      const address = `127.0.0.1:${await reservePort()}`;
      const url = `http://${address}`;
      const withToken = (given?: CommandOptions) => ({ ...given, env: { KUBESWEEP_TOKEN: TOKEN, ...given?.env } });
      const process = spawnKubesweep(
        [args[0], "--redis", redis.url, "--listen", address, ...args.slice(1)],
        withToken(options),
      );
      const isReady = () =>
        fetch(`${url}/readyz`).then(
          ({ ok }) => ok,
          () => false,
        );
      await process.until(`${args[0]} to be ready`, isReady);

      const spawnRemote: Service["spawnKubesweep"] = (command, given) =>
        spawnKubesweep([...command, "--remote", url], withToken({ kubeconfig: null, input: "", ...given }));
      return {
        url,
        process,
        spawnKubesweep: spawnRemote,
        kubesweep: (command, given) => spawnRemote(command, given).exited,
        async api(method, path, body, headers) {
          const response = await fetch(`${url}/api/v1${path}`, {
            method,
            headers: { authorization: `Bearer ${TOKEN}`, ...headers },
            body: typeof body === "object" ? JSON.stringify(body) : body,
          });
          const text = await response.text();
          return { status: response.status, body: text && JSON.parse(text) };
        },
      };
    }),
});
