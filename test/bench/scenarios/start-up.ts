import { join } from "node:path";
import type { Bench } from "../bench.ts";
import { scratchFile } from "../interfaces.ts";
import { seedGarbage } from "../seed.ts";
import type { Row } from "../table.ts";

export const title = "starting, and doing nothing";

/** Each is over in a moment, so a round is the mean of several. */
const REPEATS = 10;

const WARM_CALLS = `
const [library, namespace] = process.argv.slice(1);
const kubesweep = (await import(library)).connect();
const call = () => kubesweep.run({ rule: "select", namespaces: [namespace], selector: "app=absent", action: "delete" });
await call();
const began = performance.now();
for (let calls = 0; calls < ${REPEATS}; calls++) if ((await call()).state !== "done") process.exit(1);
console.log((performance.now() - began) / ${REPEATS});
await kubesweep.close();`;

export async function run(bench: Bench): Promise<Row[]> {
  const route = await bench.route(0);
  const { namespace } = await seedGarbage(bench.cluster, 10);
  const addon = scratchFile(
    "addon.yaml",
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}}",
  );
  const repeated = (once: () => Promise<{ seconds: number }>) => async () => {
    let total = 0;
    for (let repeat = 0; repeat < REPEATS; repeat++) total += (await once()).seconds;
    return { ms: (1000 * total) / REPEATS };
  };
  const library = join(await bench.dist(), "library.js");
  const { node, warm, ...commands } = await bench.compare({
    node: repeated(() => bench.time(route, process.execPath, [scratchFile("empty.js", "")])),
    "--help": repeated(() => bench.kubesweep(route, ["--help"])),
    "prune-spec": repeated(() => bench.kubesweep(route, ["prune-spec", "-f", addon, "--addon", "coredns"])),
    crds: repeated(() => bench.kubesweep(route, ["crds"])),
    "select, nothing found": repeated(() =>
      bench.kubesweep(route, ["select", "-n", namespace.name, "-l", "app=absent", "--yes"]),
    ),
    async warm() {
      const { stdout } = await bench.time(route, process.execPath, [
        "--input-type=module",
        "-e",
        WARM_CALLS,
        library,
        namespace.name,
      ]);
      return { ms: Number(stdout) };
    },
  });
  return [
    { name: "bare node", value: node?.ms, unit: "ms" },
    ...Object.entries(commands).map(([name, { ms }]) => ({
      name,
      value: ms / node?.ms,
      unit: "× bare node",
      atMost: name === "--help" || name === "prune-spec" ? 3 : undefined,
      note: `${Math.round(ms)} ms`,
    })),
    { name: "warm library call, nothing found", value: warm?.ms, unit: "ms", atMost: 100 },
  ];
}
