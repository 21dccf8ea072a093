import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { LARGE, test } from "../support/installation.ts";
import { configMap } from "../support/objects.ts";

/** The answers that one process can lose when its connections break. */
const IN_FLIGHT = 32;
const OUTAGE_MS = 30_000;

test("workers and the in-process CLI both outlast 30 s without the API server", async ({
  cluster,
  garbage,
  installation,
  proxy,
  spawnKubesweep,
}) => {
  const other = await cluster.createNamespace();
  const others = Array.from({ length: LARGE }, (_, index) => configMap(`other-${index}`, { app: "old" }));
  await Promise.all([garbage.seed(LARGE), other.createMany([configMap("live"), ...others])]);
  await installation.startWorker();
  // Each is held in mid-run until the other is there too.
  const holds = [/\/garbage-\d+$/, /\/other-\d+$/].map((path) => {
    proxy.intercept({ method: "DELETE", path }, () => {}, { times: LARGE / 5 });
    return proxy.intercept({ method: "DELETE", path }, ({ dropResponse, hang }) =>
      holds.every(({ hits }) => hits > 0) ? dropResponse() : hang(),
    );
  });
  const id = await installation.submit(garbage.policy());
  const cli = spawnKubesweep(["select", "-n", other.name, "-l", "app=old", "--yes", "-o", "json"], {
    kubeconfig: proxy.kubeconfig(),
  });
  await cli.until("both to be in mid-run", () => holds.every(({ hits }) => hits > 0), 60_000);
  await proxy.down();
  for (const hold of holds) hold.remove();
  await sleep(OUTAGE_MS);
  await proxy.up();

  await garbage.expectCollected(await installation.reportWhen(id, "done"), { goneAtMost: 3 * IN_FLIGHT });
  const { code, stdout, stderr } = await cli.exited;
  expect(code, stderr).toBe(0);
  const { counts } = JSON.parse(stdout);
  expect(counts).toMatchObject({ planned: LARGE, deleted: LARGE - counts.gone, gone: counts.gone, kept: 0, failed: 0 });
  expect(counts.gone).toBeLessThanOrEqual(3 * IN_FLIGHT);
  expect(await other.names("ConfigMap")).toEqual(["live"]);
});

test("a storm of 429s slows a run down and fails nothing", async ({ garbage, installation, proxy }) => {
  await garbage.seed(LARGE);
  const worker = await installation.startWorker();
  const id = await installation.submit(garbage.policy());
  await garbage.midway();
  const storm = proxy.intercept({}, ({ respond }) => respond(429, undefined, { "retry-after": "1" }), { times: 500 });

  await garbage.expectCollected(await installation.reportWhen(id, "done"));
  const throttled = proxy.requests(({ status }) => status === 429);
  expect(storm.hits).toBe(500);
  for (const { path, time } of throttled) {
    const retry = proxy.requests((request) => request.path === path && request.time > time)[0];
    expect(retry.time - time).toBeGreaterThanOrEqual(1000);
  }
  expect(await (await fetch(`${worker.url}/metrics`)).text()).toMatch(/^kubesweep_api_throttled_total 500$/m);
});
