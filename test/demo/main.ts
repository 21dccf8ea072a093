// `npm run demo`: collects a throwaway cluster's garbage through the queues. `-- --keep` leaves it all running.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { conditionalTtlCrd } from "@kubesweep/conditional-ttl";
import { policyCrds, shellWord } from "@kubesweep/policy";
import { buildProduct } from "../support/build.ts";
import { homeVariables } from "../support/home.ts";
import { startCluster } from "../testbed/cluster.ts";
import { reservePort } from "../testbed/ports.ts";
import { start, succeed } from "../testbed/process.ts";
import { program } from "../testbed/programs.ts";
import { startRedis } from "../testbed/redis.ts";
import { scratchFolder } from "../testbed/scratch.ts";
import { addPolicies, BILLING_MANIFEST, fillWithGarbage } from "./garbage.ts";

const { keep } = parseArgs({ options: { keep: { type: "boolean" } } }).values;

console.log("Starting a throwaway API server and Redis on loopback…");
const [cluster, redis, build] = await Promise.all([startCluster({ controllers: true }), startRedis(), buildProduct()]);
await Promise.all([...policyCrds(), conditionalTtlCrd()].map(cluster.applyCrd));
await fillWithGarbage(cluster);

const home = scratchFolder();
const cli = join(build.path, "kubesweep.js");
const address = `127.0.0.1:${await reservePort()}`;
const remote = `http://${address}`;
const access = { KUBECONFIG: cluster.kubeconfig({ name: "demo" }), KUBESWEEP_TOKEN: randomUUID() };
const env = { ...homeVariables(home.path), ...access, TERM: process.env.TERM };
const service = start(process.execPath, [cli, "serve", "--redis", redis.url, "--listen", address], { env });
await service.until("kubesweep to be ready", () => fetch(`${remote}/readyz`).catch(() => false));
writeFileSync(join(home.path, "billing.yaml"), BILLING_MANIFEST.map((object) => JSON.stringify(object)).join("\n"));

async function show(comment: string, ...args: string[]) {
  console.log(`\n# ${comment}\n$ kubesweep ${args.map(shellWord).join(" ")}`);
  const [code] = await once(
    spawn(process.execPath, [cli, ...args, "--remote", remote], { env, cwd: home.path, stdio: "inherit" }),
    "exit",
  );
  if (code !== 0) throw new Error(`That command ended with ${code}.\n${service.stdout.slice(-3000)}`);
}

await show("Old generations of an app", "select", "-n", "shop", "-l", "app=shop,generation<7", "--yes");
const [firstRun] = (await succeed(process.execPath, [cli, "runs", "-o", "name", "--remote", remote], { env })).split(
  "\n",
);
await show(
  "What a deploy no longer declares",
  "prune",
  "-f",
  "billing.yaml",
  "-n",
  "billing",
  "-l",
  "app=billing",
  "--yes",
);
await show("Dead pods", "pods", "-A", "--yes");
await show("Leases of nodes that are gone", "leases", "--yes");
await show("Expired previews", "expired", "-n", "preview-*", "--kinds", "namespace", "--yes");
await show("Where did that go?", "explain", "cm/cart-v6", "-n", "shop");
await show("Bring it back", "restore", firstRun, "ConfigMap/cart-v6", "--yes");

if (keep) {
  await addPolicies(cluster);
  const tools = await program("kubectl").then(
    (path) => `\n  export PATH=${shellWord(dirname(path))}:$PATH`,
    () => "",
  );
  console.log(`
Dashboard: ${remote}/#token=${access.KUBESWEEP_TOKEN}

To play in another terminal:
  export KUBECONFIG=${shellWord(access.KUBECONFIG)} KUBESWEEP_TOKEN=${access.KUBESWEEP_TOKEN}${tools}
  alias kubesweep=${shellWord(`node ${shellWord(cli)}`)}
  kubesweep runs --remote ${remote}

Ctrl-C stops it and removes everything.`);
  await once(process, "SIGINT");
} else {
  console.log("\nAll of that went through the queues. `npm run demo -- --keep` leaves it running, with a dashboard.");
}
await service.kill();
await Promise.all([cluster.stop(), redis.stop(), build.remove(), home.remove()]);
