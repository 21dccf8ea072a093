import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { isListening, reservePort } from "../../testbed/ports.ts";
import type { Process, ProcessOptions } from "../../testbed/process.ts";
import { program } from "../../testbed/programs.ts";

type Spawn = (program: string, args: string[], options: ProcessOptions & { kubeconfig: null }) => Process;

export interface Container {
  command: string[];
  env: Record<string, string>;
  /** Folders or files of this machine, by where the container expects them. */
  mounts: Record<string, string>;
}

export interface Running {
  process: Process;
  url: string;
  /** Runs another command in the same container, as a probe does. */
  exec(command: string[]): Process["exited"];
}

export interface Machine {
  redisPort: number;
  run(container: Container): Promise<Running>;
}

/**
 * Runs containers' commands as processes, since there is no container engine. It changes only what isolation would
 * have provided: mounted paths, and addresses, which all become loopback.
 */
export async function machine(spawn: Spawn, home: string, dist: string): Promise<Machine> {
  const bin = join(home, "bin");
  mkdirSync(bin);
  symlinkSync(join(dist, "kubesweep.js"), join(bin, "kubesweep"));
  const programs = [process.execPath, await program("helm"), await program("redis-server")];
  const PATH = [bin, ...programs.map((path) => dirname(path)), process.env.PATH].join(":");
  const redisPort = await reservePort();

  async function run({ command, env, mounts }: Container): Promise<Running> {
    const port = await reservePort();
    const translate = (text: string) =>
      text
        .replace(/(?<=^|@)[\w.-]*redis[\w.-]*:6379$/, `127.0.0.1:${redisPort}`)
        .replace(/(?<=^| )6379$/, `${redisPort}`)
        .replace(/(0\.0\.0\.0|127\.0\.0\.1|localhost):8080/, `127.0.0.1:${port}`)
        .replace(/(?<=^| )\/[\w./-]+$/, (path) => {
          const mount = Object.keys(mounts).find((at) => `${path}/`.startsWith(`${at}/`));
          return mount ? mounts[mount] + path.slice(mount.length) : path;
        });
    const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, translate(value)]));
    const launch = ([name, ...args]: string[]) =>
      spawn(name, args.map(translate), { kubeconfig: null, env: { PATH, ...variables } });
    const isRedis = command.includes("--port 6379");
    const started = launch(isRedis ? [...command, "--bind 127.0.0.1"] : command);
    if (isRedis) await started.until("Redis to listen", () => isListening(redisPort));
    return { process: started, url: `http://127.0.0.1:${port}`, exec: (other) => launch(other).exited };
  }

  return { redisPort, run };
}

export function answers(url: string): Promise<boolean> {
  return fetch(url).then(
    ({ ok }) => ok,
    () => false,
  );
}
