import { expect } from "vitest";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, keptFor, naming, rowOf } from "../../support/decision/fates.ts";
import { OLD, ownedBy, PRUNE, webhook } from "../../support/decision/objects.ts";
import { configMap, job, secret, service } from "../../support/objects.ts";
import { manifest, test } from "../../support/runners.ts";
import type { Json } from "../../testbed/api.ts";
import type { Cluster } from "../../testbed/cluster.ts";
import type { FaultProxy } from "../../testbed/fault-proxy.ts";

const numbered = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`, OLD));
const refsOf = (objects: Json[]) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);

test("the Service of a webhook that left the manifest stays as long as its configuration, which is named", async ({
  runner,
  cluster,
  namespace,
}) => {
  const labels = { release: namespace.name };
  const hook = `${namespace.name}-hook`;
  await cluster.create(webhook(hook, { namespace: namespace.name, name: "hook" }, { labels }));
  await namespace.createMany([configMap("wanted", labels), service("hook", labels), service("dead", labels)]);
  const prune = (wanted: Json[], ...flags: string[]) =>
    runner.sweep(["prune", "-f", "-", "-l", `release=${namespace.name}`, "--yes", ...flags], manifest(...wanted));
  const dropped = ["Service/hook", `ValidatingWebhookConfiguration/${hook}`];

  const { code, report } = await prune([configMap("wanted")]);

  await expectFates(namespace, { live: dropped, gone: ["Service/dead"] });
  expect(code).toBe(0);
  expect(rowOf(report, "Service/hook")).toMatchObject(keptFor("in-use", dropped[1]));
  expect(report.notes).toContainEqual(naming(hook, "--cluster-scoped"));

  const empty = await prune([configMap("wanted"), service("hook")]);
  expect(empty).toMatchObject({ code: 0, report: { counts: { planned: 0 } } });
  expect(empty.report.notes).toContainEqual(naming(hook));

  await prune([configMap("wanted")], "--cluster-scoped");
  await expectFates(namespace, { live: ["ConfigMap/wanted"], gone: dropped });
});

test("an object that a wanted generateName made stays", async ({ runner, namespace }) => {
  const generated = (build: typeof job, generateName: string) => build(undefined, OLD, { metadata: { generateName } });
  const [wanted, otherPrefix, otherKind] = refsOf(
    await Promise.all(
      [generated(job, "migrate-"), generated(job, "seed-"), generated(secret, "migrate-")].map(namespace.create),
    ),
  );
  await namespace.create(configMap("wanted", OLD));

  const { code, outcomes } = await runner.sweep(PRUNE, manifest(configMap("wanted"), generated(job, "migrate-")));

  await expectFates(namespace, { live: [wanted], gone: [otherPrefix, otherKind] });
  expect([code, outcomes[wanted]]).toEqual([0, "kept: wanted"]);
});

test("what a wanted object owns stays, even where the owner is not its controller", async ({ runner, namespace }) => {
  const wanted = await namespace.create(configMap("wanted", OLD));
  const unrelated = await namespace.create(configMap("unrelated"));
  await namespace.createMany([secret("of-wanted", OLD, ownedBy(wanted)), secret("dead", OLD, ownedBy(unrelated))]);

  const { outcomes } = await runner.sweep(PRUNE, manifest(configMap("wanted")));

  await expectFates(namespace, { live: ["Secret/of-wanted"], gone: ["Secret/dead"] });
  expect(outcomes).toEqual({ "Secret/of-wanted": "kept: controlled", "Secret/dead": "deleted" });
});

test("after an apply that failed, prune stops; with only some of the manifest missing, it runs", async ({
  runner,
  namespace,
}) => {
  const [previous, next] = [numbered("previous", 3), numbered("next", 3)];
  expect((await runner.sweep(PRUNE, manifest(...next))).code, "an empty plan is no cause to stop").toBe(0);
  await namespace.createMany(previous);

  const stopped = await runner.sweep(PRUNE, manifest(...next));

  await expectFates(namespace, { live: refsOf(previous) });
  expect(stopped).toMatchObject({ code: 3, report: { stop: { reason: "nothing-live" } } });
  const allowed = ["prune", "-f", "-", "-l", "app=old", "--allow-empty", "--dry-run"];
  expect(await runner.sweep(allowed, manifest(...next))).toMatchObject({ code: 0, report: { counts: { planned: 3 } } });

  await namespace.create(next[0]);
  expect((await runner.sweep(PRUNE, manifest(...next))).code).toBe(0);
  await expectFates(namespace, { live: ["ConfigMap/next-0"], gone: refsOf(previous) });
});

test("one file of eleven stops prune, unless --max-share allows it", async ({ runner, namespace }) => {
  const [passed, ...forgotten] = numbered("file", 11);
  await namespace.createMany([passed, ...forgotten]);

  const stopped = await runner.sweep(PRUNE, manifest(passed));

  await expectFates(namespace, { live: refsOf([passed, ...forgotten]) });
  expect(stopped).toMatchObject({ code: 3, report: { stop: { reason: "max-share" } } });

  expect((await runner.sweep([...PRUNE, "--max-share", "95"], manifest(passed))).code).toBe(0);
  await expectFates(namespace, { live: refsOf([passed]), gone: refsOf(forgotten) });
});

/** Serves the objects of one group under another as well, each with another UID and the same resourceVersion. */
function mirror(cluster: Cluster, proxy: FaultProxy, real: string, alias: string): void {
  const translate = (value: Json, from: string, to: string) =>
    JSON.parse(JSON.stringify(value).replaceAll(from, to), (key, field) =>
      key === "uid" ? [...field].reverse().join("") : field,
    );
  proxy.intercept(
    ({ path }) => path.startsWith(`/apis/${alias}/v1/`),
    async ({ request: { method, path, query, headers, body }, respond }) => {
      const answer = await cluster.api.request(method, `${path.replace(alias, real)}?${new URLSearchParams(query)}`, {
        headers: { accept: headers.accept },
        body: body && translate(body, alias, real),
      });
      respond(answer.status, translate(answer.body, real, alias));
    },
  );
}

test("a wanted object is not deleted through a second API group that serves it under another UID", async ({
  runner,
  cluster,
  namespace,
  proxy,
}) => {
  const [real, alias, unrelated] = await Promise.all([1, 2, 3].map(() => defineKind(cluster, "NetworkSet")));
  mirror(cluster, proxy, real.group, alias.group);
  for (const object of [real.build("office", OLD), real.build("dead", OLD), unrelated.build("office", OLD)]) {
    await namespace.apply(object);
  }

  const { code, report } = await runner.sweep(PRUNE, manifest(real.build("office")));

  await expectFates(namespace, {
    live: [`${real.kind}/office`],
    gone: [`${real.kind}/dead`, `${unrelated.kind}/office`],
  });
  expect(code).toBe(0);
  expect(report.objects.filter(({ outcome }) => outcome === "kept")).toMatchObject([
    { group: alias.group, name: "office", reason: "wanted" },
  ]);
});
