import { expect, onTestFinished } from "vitest";
import { clusterPolicy, sweepPolicy, withTtl } from "../../support/custom-resources.ts";
import { outputOf } from "../../support/decision/charts.ts";
import { expectFates, holdWithFinalizer, naming } from "../../support/decision/fates.ts";
import { annotatedWith, KEEP, OLD, ownedBy } from "../../support/decision/objects.ts";
import { configMap, deployment, secret } from "../../support/objects.ts";
import { test as base } from "../../support/watching.ts";
import type { Json } from "../../testbed/api.ts";

const HOUR_MS = 3_600_000;
const EXPIRING = { rule: "expired", action: "delete" };

const test = base.extend<{ explain(...args: string[]): Promise<{ answer: Json; text: string }> }>({
  explain: ({ kubesweep }, use) =>
    use(async (...args) => {
      const [json, text] = await Promise.all(
        [["-o", "json"], []].map((format) => outputOf(kubesweep(["explain", ...args, ...format]))),
      );
      return { answer: JSON.parse(json), text };
    }),
});

const claimBy = ({ claims }: Json, policy: string) => claims.find(({ by }) => by.endsWith(`Policy/${policy}`));

test("explain says that an owner stays, or that a dependent goes, as the run then has it", async ({
  namespace,
  explain,
  startService,
}) => {
  for (const [name, labels] of Object.entries({ held: KEEP, dead: {} })) {
    await namespace.create(secret(name, labels, ownedBy(await namespace.create(deployment(name, OLD)))));
  }
  const spec = { rule: "select", selector: "app=old", kinds: ["deployments"], watch: true, action: "delete" };
  await namespace.create(sweepPolicy("old", spec));
  const policy = `${namespace.name}/old`;

  const [owner, dependent] = await Promise.all([explain("deploy/held"), explain("secret/dead")]);
  await startService(["serve"]);

  expect(claimBy(owner.answer, policy)).toMatchObject({
    verdict: "keeps",
    reason: "holds-kept",
    message: naming("Secret/", "held"),
  });
  expect(owner.text).not.toContain("deletes it");
  expect(claimBy(dependent.answer, policy)).toMatchObject({
    verdict: "takes",
    with: { group: "apps", kind: "Deployment", name: "dead" },
  });
  expect(dependent.text).toContain("goes with Deployment/dead");
  await expectFates(namespace, { live: ["Deployment/held", "Secret/held"], gone: ["Deployment/dead", "Secret/dead"] });
});

test("explain says that an object goes with its Namespace, and when, unless a marker holds that", async ({
  cluster,
  explain,
}) => {
  const { metadata } = annotatedWith({ "kubesweep.dev/ttl": "1h" });
  const [expiring, held] = await Promise.all([1, 2].map(() => cluster.createNamespace(metadata)));
  await Promise.all([expiring.create(configMap("cart")), held.createMany([configMap("cart"), secret("marked", KEEP)])]);
  const namespaces = [expiring.name, held.name];
  await cluster.create(clusterPolicy("previews", { ...EXPIRING, kinds: ["Namespace"], namespaces, watch: true }));

  const [goes, stays] = await Promise.all(namespaces.map((name) => explain("cm/cart", "-n", name)));

  const { creationTimestamp, uid } = (await cluster.get("Namespace", expiring.name)).metadata;
  expect(claimBy(goes.answer, "previews")).toMatchObject({
    verdict: "takes",
    at: new Date(Date.parse(creationTimestamp) + HOUR_MS).toISOString(),
    with: { group: "", kind: "Namespace", name: expiring.name, uid },
  });
  expect(goes.text).toContain(`Namespace/${expiring.name}`);
  expect(stays.answer.claims.filter(({ verdict }) => verdict === "takes")).toEqual([]);
});

test("explain gives the time of the scheduled run that takes an object, not that of its expiry", async ({
  namespace,
  explain,
}) => {
  const tonight = new Date((Math.floor(Date.now() / HOUR_MS) + 6) * HOUR_MS);
  const schedule = `0 ${tonight.getUTCHours()} * * *`;
  await namespace.createMany([
    withTtl("past", "0s"),
    withTtl("soon", "10m"),
    withTtl("tomorrow", "12h"),
    sweepPolicy("nightly", { ...EXPIRING, kinds: ["cm"], schedule }),
  ]);

  const answers = await Promise.all(["past", "soon", "tomorrow"].map((name) => explain(`cm/${name}`)));

  expect(answers.map(({ answer }) => claimBy(answer, `${namespace.name}/nightly`))).toMatchObject(
    [0, 0, 24].map((hours) => ({ verdict: "takes", at: new Date(+tonight + hours * HOUR_MS).toISOString() })),
  );
  expect(answers[1].text).toMatch(/nightly deletes it in [56]h/);
});

test("explain says what blocks a terminating object, and does not call it live", async ({ namespace, explain }) => {
  await namespace.createMany([configMap("held"), configMap("live")]);
  onTestFinished(await holdWithFinalizer(namespace, "ConfigMap", "held", "example.com/drain"));
  await namespace.delete("ConfigMap", "held");

  const [held, live] = await Promise.all([explain("cm/held"), explain("cm/live")]);

  const { deletionTimestamp } = (await namespace.get("ConfigMap", "held")).metadata;
  expect(held.text).not.toContain("is live");
  expect(held.text).toContain("example.com/drain");
  expect(held.answer.terminating).toMatchObject({ message: naming("example.com/drain") });
  expect(Date.parse(held.answer.terminating.since)).toBe(Date.parse(deletionTimestamp));
  expect(live.answer).not.toHaveProperty("terminating");
});
