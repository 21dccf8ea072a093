import { onPath, program } from "../../testbed/programs.ts";
import type { Bench, Route } from "../bench.ts";
import { floor } from "../floor.ts";
import { peakMb } from "../measure.ts";
import type { Contenders } from "../rounds.ts";
import { type Garbage, seedGarbage } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "deleting labelled ConfigMaps";

/** kubectl deletes one object at a time, and by default waits for each at five a second. */
const SIZES = { kubectl: 400, "kubectl-no-wait": 1_000 };
const FULL_SIZE = 10_000;

const PERCENT_OF_FLOOR = { cli: 80, "cli-no-backup": 85, queue: 70, "queue-no-backup": 75 };

export async function run(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const roundTripMs of [0, 10]) {
    const route = await bench.route(roundTripMs);
    const results = await bench.compare(await contenders(bench, route));
    for (const [contender, { rate, peakMb }] of Object.entries(results)) {
      const name = `${route.name}, ${contender}`;
      const note = `${sizeFor(bench, contender)} objects${peakMb ? `, peak ${Math.round(peakMb)} MB` : ""}`;
      rows.push({ name, value: rate, unit: "objects/s", note });
      const atLeast = PERCENT_OF_FLOOR[contender];
      if (atLeast) rows.push({ name, value: (100 * rate) / results.floor?.rate, unit: "% of the floor", atLeast });
    }
    for (const rival of ["kubectl", "kubectl-no-wait", "kapp"]) {
      const value = results.cli?.rate / results[rival]?.rate;
      rows.push({ name: `${route.name}, cli`, value, unit: `× ${rival}` });
    }
  }
  return rows;
}

const sizeFor = (bench: Bench, contender: string) => bench.size(SIZES[contender] ?? FULL_SIZE);

async function contenders(bench: Bench, route: Route): Promise<Contenders> {
  const kubectl = await program("kubectl");
  const scope = ({ namespace, selector }: Garbage) => ["-n", namespace.name, "-l", selector];
  const select = (garbage: Garbage, ...flags: string[]) =>
    bench.kubesweep(route, ["select", ...scope(garbage), "--yes", ...flags]);

  async function throughQueue(garbage: Garbage, ...flags: string[]) {
    const redis = await bench.redis();
    const service = await bench.service(route, ["serve", "--redis", redis.url, "--qps", "0"]);
    const { seconds } = await select(garbage, "--remote", service.url, ...flags);
    const peak = peakMb(service.process.pid);
    await service.process.kill();
    await redis.kill();
    return { seconds, peakMb: peak };
  }

  const ways: Record<string, (garbage: Garbage) => Promise<{ seconds: number; peakMb?: number }>> = {
    floor: (garbage) => floor(bench.cluster, route, garbage),
    cli: select,
    "cli-no-backup": (garbage) => select(garbage, "--no-backup"),
    queue: throughQueue,
    "queue-no-backup": (garbage) => throughQueue(garbage, "--no-backup"),
    kubectl: (garbage) => bench.time(route, kubectl, ["delete", "configmaps", ...scope(garbage)]),
    "kubectl-no-wait": (garbage) =>
      bench.time(route, kubectl, ["delete", "configmaps", ...scope(garbage), "--wait=false"]),
  };
  if (onPath("kapp")) {
    ways.kapp = ({ namespace, selector }) =>
      bench.time(route, "kapp", ["delete", "-n", namespace.name, "-a", `label:${selector}`, "--yes"]);
  }

  const measured = (name: string) => async () => {
    const count = sizeFor(bench, name);
    const garbage = await seedGarbage(bench.cluster, count);
    const { seconds, peakMb } = await ways[name](garbage);
    await garbage.checkCollected();
    return { rate: count / seconds, peakMb };
  };
  return Object.fromEntries(Object.keys(ways).map((name) => [name, measured(name)]));
}
