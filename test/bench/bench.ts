import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { buildProduct } from "../support/build.ts";
import { homeVariables } from "../support/home.ts";
import { type Cluster, startCluster } from "../testbed/cluster.ts";
import { startDelayProxy } from "../testbed/delay-proxy.ts";
import { reservePort } from "../testbed/ports.ts";
import { type Process, type ProcessOptions, start } from "../testbed/process.ts";
import { type RedisServer, startRedis } from "../testbed/redis.ts";
import { type Scratch, scratchFolder } from "../testbed/scratch.ts";
import { type Timing, timeProcess } from "./measure.ts";
import { alternate, type Contenders, type Figures } from "./rounds.ts";

export interface Settings {
  rounds: number;
  /** Multiplies every size, for a quick look. */
  scale: number;
  only?: string[];
  /** Runs Kubernetes' controllers, which take their share of the machine. */
  controllers?: boolean;
}

/** A way to the API server, as the user outside `system:masters`. */
export interface Route {
  name: string;
  url: string;
  kubeconfig: string;
}

export interface Service {
  url: string;
  process: Process;
}

/** What a scenario works with. All that it starts is stopped when the scenario ends. */
export interface Bench {
  /** Fresh for each scenario, with no controllers unless the scenario exports `controllers`. */
  cluster: Cluster;
  /** The value of KUBESWEEP_TOKEN in every process. */
  token: string;
  size(full: number): number;
  route(roundTripMs: number): Promise<Route>;
  /** A new, empty one at each call. */
  redis(): Promise<RedisServer>;
  /** The folder that holds `kubesweep.js` and `library.js`. */
  dist(): Promise<string>;
  /** Times a whole process that must succeed. */
  time(route: Route, program: string, args: string[], options?: ProcessOptions): Promise<Timing>;
  kubesweep(route: Route, args: string[], options?: ProcessOptions): Promise<Timing>;
  /** Starts `serve`, `worker`, `watcher` or `api` with `--listen` added, and resolves once it is ready. */
  service(route: Route, args: string[]): Promise<Service>;
  /** Medians by contender. One that `--only` leaves out has no entry. */
  compare(contenders: Contenders): Promise<Record<string, Figures>>;
}

let build: Promise<Scratch> | undefined;

async function dist() {
  build ??= buildProduct();
  return (await build).path;
}

export async function withBench<T>(settings: Settings, scenario: (bench: Bench) => Promise<T>): Promise<T> {
  const cluster = await startCluster({ controllers: settings.controllers });
  const home = scratchFolder();
  const stops: (() => Promise<unknown>)[] = [cluster.stop, home.remove];
  const owned = <Server extends { stop(): Promise<unknown> }>(server: Server) => {
    stops.push(server.stop);
    return server;
  };
  const token = randomUUID();
  const cli = async () => join(await dist(), "kubesweep.js");
  const optionsFor = (route: Route, options: ProcessOptions = {}) => ({
    ...options,
    env: { ...homeVariables(home.path), KUBECONFIG: route.kubeconfig, KUBESWEEP_TOKEN: token, ...options.env },
  });

  const bench: Bench = {
    cluster,
    token,
    dist,
    size: (full) => Math.max(1, Math.round(full * settings.scale)),
    async route(roundTripMs) {
      const { url } = roundTripMs ? owned(await startDelayProxy(cluster.url, roundTripMs)) : cluster;
      return {
        name: roundTripMs ? `${roundTripMs} ms` : "loopback",
        url,
        kubeconfig: cluster.kubeconfig({ server: url }),
      };
    },
    redis: async () => owned(await startRedis()),
    time: (route, program, args, options) => timeProcess(program, args, optionsFor(route, options)),
    kubesweep: async (route, args, options) => bench.time(route, process.execPath, [await cli(), ...args], options),
    async service(route, args) {
      const address = `127.0.0.1:${await reservePort()}`;
      const url = `http://${address}`;
      const child = start(process.execPath, [await cli(), ...args, "--listen", address], optionsFor(route));
      stops.push(() => child.kill());
      await child.until(`${args[0]} to be ready`, () =>
        fetch(`${url}/readyz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      );
      return { url, process: child };
    },
    compare(contenders) {
      const chosen = Object.entries(contenders).filter(([name]) => settings.only?.includes(name) ?? true);
      return alternate(Object.fromEntries(chosen), settings.rounds);
    },
  };

  try {
    return await scenario(bench);
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
