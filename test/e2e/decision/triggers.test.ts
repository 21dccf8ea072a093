import { expect } from "vitest";
import { eventsAbout, statusOf, sweepPolicy } from "../../support/custom-resources.ts";
import { expectFates } from "../../support/decision/fates.ts";
import { followRuns } from "../../support/decision/interfaces.ts";
import { annotatedWith, KEEP, mounting, OLD, ownedBy } from "../../support/decision/objects.ts";
import { configMap, deployment, pod, secret } from "../../support/objects.ts";
import { outcomesOf } from "../../support/runners.ts";
import { test } from "../../support/watching.ts";
import type { Namespace } from "../../testbed/cluster.ts";

const SELECTING = { rule: "select", selector: "app=old", kinds: ["deployments", "secrets"], action: "delete" };
const FATES = { live: ["Deployment/held", "Secret/held"], gone: ["Deployment/dead", "Secret/dead"] };

/** Two Deployments that own a Secret each, of which one is marked. They get their label last, the dead one after all. */
async function createOwners(namespace: Namespace): Promise<void> {
  for (const [name, labels] of Object.entries({ held: { ...OLD, ...KEEP }, dead: {} })) {
    await namespace.create(secret(name, labels, ownedBy(await namespace.create(deployment(name)))));
    await namespace.patch("Deployment", name, { metadata: { labels: OLD } });
  }
}

test.for([
  { when: "once", trigger: {}, isFirst: false },
  { when: "at an interval", trigger: { every: "1s" }, isFirst: true },
  { when: "under a watch that begins after them", trigger: { watch: true }, isFirst: false },
  { when: "under a watch that began before them", trigger: { watch: true }, isFirst: true },
])(
  "an owner and its marked Secret both stay when a policy runs $when",
  async ({ trigger, isFirst }, { namespace, startService }) => {
    if (!isFirst) await createOwners(namespace);
    await namespace.create(sweepPolicy("old", { ...SELECTING, ...trigger }));
    const reports = followRuns(await startService(["serve"]));
    await expect.poll(() => statusOf(namespace, "SweepPolicy", "old")).toHaveProperty("lastRun");
    if (isFirst) await createOwners(namespace);

    const runThatSwept = async () =>
      (await reports()).find((report) => report.finishedAt && outcomesOf(report)["Deployment/dead"] === "deleted");
    await expect.poll(runThatSwept).toBeDefined();

    await expectFates(namespace, FATES);
    expect(outcomesOf(await runThatSwept())).toMatchObject({
      "Deployment/held": "kept: holds-kept",
      "Secret/dead": "cascaded",
    });
  },
);

test.for(["a command", "a watch"])(
  "%s warns only of what will really go",
  async (how, { namespace, kubesweep, startService }) => {
    const inAnHour = annotatedWith({ "kubesweep.dev/ttl": "1h" });
    const holder = await namespace.create(configMap("holds-marked", OLD, inAnHour));
    await namespace.createMany([
      secret("marked", KEEP, ownedBy(holder)),
      configMap("mounted-by-default", OLD),
      configMap("mounted-own-ttl", OLD, inAnHour),
      configMap("dead", OLD),
      pod("api", {}, mounting("ConfigMap/mounted-by-default", "ConfigMap/mounted-own-ttl")),
    ]);

    if (how === "a command") {
      const flags = ["-l", "app=old", "--kinds", "cm", "--default-ttl", "1h", "--warn-before", "2h", "--yes"];
      expect((await kubesweep(["expired", ...flags])).code).toBe(0);
    } else {
      const expiring = { rule: "expired", kinds: ["cm"], defaultTtl: "1h", warnBefore: "2h", watch: true };
      await namespace.create(sweepPolicy("ttl", { ...SELECTING, ...expiring }));
      await startService(["serve"]);
      await expect.poll(() => statusOf(namespace, "SweepPolicy", "ttl")).toMatchObject({ lastRun: { state: "done" } });
    }

    const warned = async () => {
      const names = await namespace.names("ConfigMap", "app=old");
      const events = await Promise.all(names.map((name) => eventsAbout(namespace, name, "ExpiringSoon")));
      return names.filter((_, index) => events[index].length > 0);
    };
    await expect.poll(warned).toEqual(expect.arrayContaining(["dead", "mounted-own-ttl"]));
    expect(await warned()).toEqual(["dead", "mounted-own-ttl"]);
  },
);
