import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../testbed/api.ts";
import { scratchFolder } from "../testbed/scratch.ts";
import type { Bench, Route } from "./bench.ts";
import { peakMb } from "./measure.ts";

export interface Timed {
  seconds: number;
  peakMb?: number;
  report: Json;
}

/** One way in which users call kubesweep. The queue's peak is the service's, and the library's time is its call's. */
export interface Interface {
  run(spec: Json): Promise<Timed>;
  restore(id: string): Promise<{ seconds: number; peakMb?: number }>;
  /** Any other command, against the same runs. */
  command(args: string[]): Promise<{ seconds: number; peakMb?: number }>;
  close(): Promise<unknown>;
}

export const INTERFACES = ["cli", "queue", "library"];

const scratch = scratchFolder();

export function scratchFile(name: string, text: string): string {
  writeFileSync(join(scratch.path, name), text);
  return join(scratch.path, name);
}

const LIBRARY_CALL = `
const [library, method, file] = process.argv.slice(1);
const kubesweep = (await import(library)).connect();
const argument = JSON.parse((await import("node:fs")).readFileSync(file, "utf8"));
const began = performance.now();
const { id, counts } = await kubesweep[method](argument);
console.log(JSON.stringify({ id, counts, seconds: (performance.now() - began) / 1000 }));
await kubesweep.close();`;

export async function openInterface(bench: Bench, route: Route, name: string): Promise<Interface> {
  const redis = name === "queue" ? await bench.redis() : undefined;
  const service = redis && (await bench.service(route, ["serve", "--redis", redis.url, "--qps", "0"]));
  const command = async (args: string[]) => {
    const timing = await bench.kubesweep(route, [...args, ...(service ? ["--remote", service.url] : [])]);
    return { ...timing, peakMb: service ? peakMb(service.process.pid) : timing.peakMb };
  };
  async function call(method: string, argument: Json): Promise<Timed> {
    const file = scratchFile("argument.json", JSON.stringify(argument));
    const args = ["--input-type=module", "-e", LIBRARY_CALL, join(await bench.dist(), "library.js"), method, file];
    const { stdout, peakMb } = await bench.time(route, process.execPath, args);
    const report = JSON.parse(stdout);
    return { seconds: report.seconds, peakMb, report };
  }
  return {
    command,
    async run(spec) {
      if (name === "library") return call("run", spec);
      const policy = scratchFile("policy.json", JSON.stringify(spec));
      const { stdout, ...timing } = await command(["run", "-f", policy, "-o", "json"]);
      return { ...timing, report: JSON.parse(stdout) };
    },
    restore: (id) => (name === "library" ? call("restore", id) : command(["restore", id, "--yes"])),
    close: () => Promise.all([service?.process.kill(), redis?.kill()]),
  };
}
