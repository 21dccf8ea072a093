import { expect } from "vitest";
import { conditionalTtl, eventsAbout, target } from "../../support/custom-resources.ts";
import { ofRelease, outputOf, writeChart } from "../../support/decision/charts.ts";
import { defineKind } from "../../support/decision/custom-kinds.ts";
import { expectFates, naming } from "../../support/decision/fates.ts";
import { annotatedWith, KEEP, mounting, ownedBy } from "../../support/decision/objects.ts";
import { configMap, pod, secret } from "../../support/objects.ts";
import { test } from "../../support/watching.ts";
import type { Namespace } from "../../testbed/cluster.ts";

/** A step that waits is tried again within 30 s. */
const NEXT_TRY = { timeout: 45_000 };

const uninstalling = (release: string) => conditionalTtl(release, { ttl: "0s", helm: { release, delete: true } });
const recordOf = (release: string) => `Secret/sh.helm.release.v1.${release}.v1`;

/** Waits for the first thing that the release step says. */
async function releaseEvents(namespace: Namespace, name: string) {
  const events = async () => (await eventsAbout(namespace, name)).filter(({ reason }) => reason.startsWith("Helm"));
  await expect.poll(events).not.toEqual([]);
  return events();
}

const blockedBy = (...words: string[]) => [{ reason: "HelmUninstallBlocked", message: naming(...words) }];

test("a release is not uninstalled while another release has taken over one of its objects", async ({
  namespace,
  home,
  helm,
  installRelease,
  startService,
}) => {
  await outputOf(helm(["install", "shop", await writeChart(home, "shop", [configMap("own"), configMap("shared")])]));
  await namespace.patch("ConfigMap", "shared", annotatedWith(ofRelease("blog", namespace.name)));
  await outputOf(helm(["install", "blog", await writeChart(home, "blog", [configMap("shared")])]));
  await installRelease("dead");
  await namespace.createMany([uninstalling("shop"), uninstalling("dead")]);
  await startService(["serve"]);

  const events = await releaseEvents(namespace, "shop");

  await expectFates(namespace, {
    live: ["ConfigMap/shared", "ConfigMap/own", recordOf("shop")],
    gone: ["ConfigMap/dead", "ConditionalTTL/dead"],
  });
  expect(events).toMatchObject(blockedBy("ConfigMap/", "shared", "blog"));

  await outputOf(helm(["uninstall", "blog"]));
  await expect.poll(() => namespace.names("ConditionalTTL"), NEXT_TRY).toEqual([]);
  await expectFates(namespace, { gone: ["ConfigMap/own", recordOf("shop")] });
});

test("a release is not uninstalled while one of its objects, or a dependent of one, is marked", async ({
  namespace,
  installRelease,
  startService,
}) => {
  await Promise.all(["shop", "blog"].map(installRelease));
  await namespace.patch("ConfigMap", "shop", { metadata: { labels: KEEP } });
  await namespace.create(secret("dependent", KEEP, ownedBy(await namespace.get("ConfigMap", "blog"))));
  await namespace.createMany([uninstalling("shop"), uninstalling("blog")]);
  await startService(["serve"]);

  const [ofShop, ofBlog] = await Promise.all(["shop", "blog"].map((name) => releaseEvents(namespace, name)));

  const objects = ["ConfigMap/shop", "ConfigMap/blog", "Secret/dependent", recordOf("shop"), recordOf("blog")];
  await expectFates(namespace, { live: objects });
  expect(ofShop).toMatchObject(blockedBy("ConfigMap/", "marked"));
  expect(ofBlog).toMatchObject(blockedBy("Secret/", "dependent", "marked"));

  const unmarked = { metadata: { labels: { "kubesweep.dev/keep": null } } };
  await Promise.all([namespace.patch("ConfigMap", "shop", unmarked), namespace.patch("Secret", "dependent", unmarked)]);
  await expect.poll(() => namespace.names("ConditionalTTL"), NEXT_TRY).toEqual([]);
  await expectFates(namespace, { gone: objects });
});

test("a release that lists a kind which is no longer served says so, and goes once the kind is back", async ({
  cluster,
  namespace,
  home,
  helm,
  startService,
}) => {
  const gadget = await defineKind(cluster, "Gadget");
  await outputOf(helm(["install", "shop", await writeChart(home, "shop", [configMap("own"), gadget.build("gizmo")])]));
  await gadget.remove();
  await namespace.create(uninstalling("shop"));
  await startService(["serve"]);

  expect(await releaseEvents(namespace, "shop")).toMatchObject(blockedBy("Gadget", "gizmo"));
  await expectFates(namespace, { live: ["ConfigMap/own", recordOf("shop")] });

  await gadget.install();
  await expect.poll(() => namespace.names("ConditionalTTL"), NEXT_TRY).toEqual([]);
  await expectFates(namespace, { gone: ["ConfigMap/own", recordOf("shop")] });
});

test("a release is saved before Helm deletes any of it, and its Event says how to bring it back", async ({
  namespace,
  proxy,
  redis,
  installRelease,
  startService,
}) => {
  await installRelease("shop");
  await namespace.patch("ConfigMap", "shop", { data: { edited: "after the install" } });
  let backups: string[];
  const noteBackups = async () => {
    backups = await redis.client.keys("*:backup:*");
  };
  proxy.intercept({ method: "DELETE", path: "/configmaps/shop" }, noteBackups, { times: 1 });
  await namespace.create(uninstalling("shop"));
  const service = await startService(["serve"], { kubeconfig: proxy.kubeconfig() });

  const [event] = await releaseEvents(namespace, "shop");

  await expectFates(namespace, { gone: ["ConfigMap/shop", recordOf("shop"), "ConditionalTTL/shop"] });
  expect(event).toMatchObject({ reason: "HelmReleaseUninstalled", message: naming("kubesweep restore ") });
  const [, id] = /kubesweep restore (\w+)/.exec(event.message);
  expect(backups).toContainEqual(expect.stringContaining(id));
  expect(await service.kubesweep(["restore", id, "--yes"])).toMatchObject({ code: 0 });
  expect((await namespace.get("ConfigMap", "shop"))?.data).toEqual({ key: "value", edited: "after the install" });
});

test("a target stays if a dependent of it is marked, and goes even if it is in use", async ({
  namespace,
  startService,
}) => {
  const [held, dead] = await Promise.all(["held", "dead"].map((name) => namespace.create(configMap(name))));
  const middle = await namespace.create(secret("middle", {}, ownedBy(held)));
  await namespace.createMany([
    secret("marked", KEEP, ownedBy(middle)),
    secret("of-dead", {}, ownedBy(dead)),
    pod("api", {}, mounting("ConfigMap/dead", "Secret/of-dead")),
  ]);
  await namespace.create(conditionalTtl("preview", { ttl: "0s", targets: [target("held"), target("dead")] }));
  await startService(["serve"]);

  await expectFates(namespace, {
    live: ["ConfigMap/held", "Secret/middle", "Secret/marked"],
    gone: ["ConditionalTTL/preview", "ConfigMap/dead", "Secret/of-dead"],
  });
  expect(await eventsAbout(namespace, "preview", "TargetKept")).toMatchObject([{ message: naming("held", "marked") }]);
});
