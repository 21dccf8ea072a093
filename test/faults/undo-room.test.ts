import { existsSync } from "node:fs";
import { expect } from "vitest";
import { backupFile, bulky } from "../e2e/undo/fixtures.ts";
import { gateAfter } from "../e2e/undo/gate.ts";
import { inBothPlaces, type Place, policyNamed, test, testOnQueues } from "../e2e/undo/places.ts";
import { installCrds, sweepPolicy } from "../support/custom-resources.ts";
import { followRuns } from "../support/decision/interfaces.ts";
import { logOf } from "../support/installation.ts";
import { secret } from "../support/objects.ts";
import { TOKEN } from "../support/services.ts";
import type { Json } from "../testbed/api.ts";
import type { Namespace } from "../testbed/cluster.ts";
import { uniqueName } from "../testbed/identities.ts";

/** A bulky object takes a hundredth of this room, so the counts below are percentages. */
const ROOM = { limitKi: 1000 };
const REFUSED = { state: "failed", stop: { reason: "backup" }, backedUp: false, counts: { deleted: 0 } };

async function fill(namespace: Namespace, place: Place, policy: string, count: number): Promise<Json> {
  await namespace.createMany(bulky(uniqueName(policy), count, { app: policy }));
  return place.collect(policy);
}

async function expectRestorable({ library }: Pick<Place, "library">, ...runs: Json[]): Promise<void> {
  for (const { id, counts } of runs) {
    expect(await library.get(id)).toMatchObject({ state: "done", backedUp: true });
    expect((await library.restore(id, { dryRun: true })).counts).toMatchObject({ planned: counts.deleted, failed: 0 });
  }
}

inBothPlaces((test) => {
  test("no backup under a day old gives way, and the last quarter is for those that hold little", async ({
    namespace,
    openPlace,
  }) => {
    const place = await openPlace(ROOM);
    const first = await fill(namespace, place, "hog", 70);

    expect(await fill(namespace, place, "hog", 10)).toMatchObject(REFUSED);
    const small: Json[] = [];
    for (const policy of ["a", "b", "c", "d"]) small.push(await fill(namespace, place, policy, 3));
    await place.age(first.id, 0.9);
    const again = await place.cli(["select", "-n", namespace.name, "--kinds", "cm", "-l", "app=hog", "--yes"]);

    expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("--backup-limit") });
    expect(again.stderr).not.toContain("Undo:");
    expect(await namespace.names("ConfigMap", "app=hog")).toHaveLength(10);
    await expectRestorable(place, first, ...small);
  });

  test("past a day, the policy that holds the most gives way first, and its run offers no undo", async ({
    namespace,
    openPlace,
  }) => {
    const place = await openPlace(ROOM);
    const runs = [
      await fill(namespace, place, "modest", 15),
      await fill(namespace, place, "hog", 25),
      await fill(namespace, place, "hog", 25),
    ];
    for (const [index, { id }] of runs.entries()) await place.age(id, 4 - index);
    const [oldest, evicted, newer] = runs;

    const newcomer = await fill(namespace, place, "newcomer", 20);

    expect(await place.library.get(evicted.id)).toMatchObject({ backedUp: false });
    await expectRestorable(place, oldest, newer, newcomer);
    const shown = await Promise.all([evicted, oldest].map(({ id }) => place.cli(["runs", id])));
    expect(shown.map(({ stderr }) => stderr.includes("Undo:"))).toEqual([false, true]);
    if (!place.service) return;
    const metrics = await fetch(`${place.service.url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(await metrics.text()).toMatch(/^kubesweep_backups_evicted_total(\{.*\})? 1$/m);
    const lines = logOf(place.service).map((line) => JSON.stringify(line));
    expect(lines.filter((line) => line.includes(evicted.id) && /evict|gave way|room/i.test(line))).toHaveLength(1);
  });

  test("a run that is too large costs no other its backup, though a tiny one overlaps it", async ({
    namespace,
    openPlace,
    proxy,
  }) => {
    const place = await openPlace(ROOM);
    const earlier = await fill(namespace, place, "earlier", 40);
    const labels = { app: "large" };
    const stringData = Object.fromEntries(bulky("key", 40).map(({ metadata, data }) => [metadata.name, data.key]));
    await namespace.createMany([...bulky("large", 70, labels), secret("last", labels, { stringData })]);
    const gate = gateAfter(proxy, { method: "GET", path: "secrets/last" }, 0);
    const { id } = await place.library.submit(policyNamed("large", namespace.name));
    await expect.poll(async () => gate.held > 0 || (await place.library.get(id)).state === "failed").toBe(true);

    const tiny = await fill(namespace, place, "tiny", 1);
    gate.open();

    expect(await place.library.get(id, { waitMs: 60_000 })).toMatchObject({ state: "failed", stop: REFUSED.stop });
    expect(await namespace.names("ConfigMap", "app=large")).toHaveLength(70);
    await expectRestorable(place, earlier, tiny);
    expect((await place.library.get(id)).backedUp).toBe(false);
  });
});

testOnQueues(
  "a tenant whose deletes are refused at every tick keeps no backup, and costs nobody theirs",
  async ({ cluster, namespace, proxy, startService, connect }) => {
    await installCrds(cluster);
    const tenant = await cluster.createNamespace();
    const rules = [{ verbs: ["get", "list", "delete"], resources: ["configmaps"] }];
    await cluster.grant({ kind: "ServiceAccount", name: "tenant", namespace: tenant.name }, rules, tenant.name);
    await tenant.createMany(bulky("refused", 30));
    await namespace.createMany(bulky("other", 30));
    proxy.intercept({ method: "DELETE", path: new RegExp(`/${tenant.name}/`) }, ({ respond }) => respond(403));
    const flags = ["--tenant-service-account", "tenant", "--backup-limit", `${ROOM.limitKi}Ki`];
    const service = await startService(["serve", ...flags], { kubeconfig: proxy.kubeconfig() });
    const library = await connect({ remote: service.url, token: TOKEN });
    const other = await library.run(policyNamed("old", namespace.name));
    const reports = followRuns(service);
    const ticks = async () => (await reports()).filter(({ id, finishedAt }) => id !== other.id && finishedAt);

    const spec = { rule: "select", kinds: ["cm"], selector: "app=old", every: "1s", action: "delete" };
    await tenant.create(sweepPolicy("refused", spec));
    await expect.poll(async () => (await ticks()).length).toBeGreaterThanOrEqual(3);

    await expectRestorable({ library }, other);
    for (const { id } of (await ticks()).slice(0, 3))
      expect(await library.get(id)).toMatchObject({ backedUp: false, counts: { deleted: 0, failed: 30 } });
  },
);

test("--backup-days sets the age at which a later run drops a backup", async ({ namespace, place, home, sweep }) => {
  const runs = [await fill(namespace, place, "older", 1), await fill(namespace, place, "younger", 1)];
  await place.age(runs[0].id, 2.1);
  await place.age(runs[1].id, 1.9);
  await namespace.createMany(bulky("later", 1));

  await sweep(["--kinds", "cm", "--backup-days", "2"], place.cli);

  expect(runs.map(({ id }) => existsSync(backupFile(home, id)))).toEqual([false, true]);
});

test("a run without --backup-days leaves a backup that was saved for longer", async ({
  namespace,
  place,
  home,
  sweep,
}) => {
  const ids: string[] = [];
  const collect = async (...flags: string[]) => {
    await namespace.createMany(bulky(uniqueName("old"), 1));
    ids.push(await sweep(["--kinds", "cm", ...flags], place.cli));
  };
  await collect("--backup-days", "30");
  await collect("--backup-days", "30");
  await collect();
  for (const [index, days] of [31, 29, 8].entries()) await place.age(ids[index], days);

  await collect();

  expect(ids.map((id) => existsSync(backupFile(home, id)))).toEqual([false, true, false, true]);
});
