import { expect } from "vitest";
import { annotated, eventsAbout, withTtl } from "../support/custom-resources.ts";
import { test } from "../support/fixtures.ts";
import { configMap, persistentVolumeClaim } from "../support/objects.ts";

const KYVERNO = "cleanup.kyverno.io/ttl";
const TWIN = "k8s-ttl-controller.twin.sh/ttl";
const REFRESHED = "k8s-ttl-controller.twin.sh/refreshed-at";
const KEEP = { "kubesweep.dev/keep": "true" };

const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();

test("takes what has expired in every spelling, and keeps the rest", async ({ namespace, kubesweep }) => {
  const expired = [
    withTtl("own-ttl", "0s"),
    annotated("own-date", { "kubesweep.dev/expires": "2020-01-31T12:00:00+02:00" }),
    annotated("janitor-ttl", { "janitor/ttl": "1ms" }),
    annotated("janitor-date", { "janitor/expires": "2020-01-31T12:00" }),
    configMap("kyverno-ttl", { [KYVERNO]: "0s" }),
    configMap("kyverno-day", { [KYVERNO]: "2020-01-31" }),
    configMap("kyverno-time", { [KYVERNO]: "2020-01-31T120000Z" }),
    annotated("twin", { [TWIN]: "0s", [REFRESHED]: "2020-01-31T12:00:00Z" }),
  ];
  const bad = [
    ...["10ay", "10", "-1h", ""].map((value, index) => withTtl(`bad-${index}`, value)),
    annotated("bad-date", { "kubesweep.dev/expires": "2020-02-30" }),
    annotated("bad-beside-good", { "kubesweep.dev/ttl": "0s", "janitor/ttl": "soon" }),
  ];
  const alive = [
    configMap("no-ttl"),
    withTtl("month", "30d"),
    withTtl("century", "5200w"),
    withTtl("marked", "0s", KEEP),
    annotated("janitor-zero", { "janitor/ttl": "0" }),
    annotated("janitor-forever", { "janitor/ttl": "forever", "kubesweep.dev/ttl": "0s" }),
    annotated("twin-refreshed", { [TWIN]: "0s", [REFRESHED]: inHours(1) }),
    annotated("latest-wins", { "kubesweep.dev/ttl": "0s" }, { [KYVERNO]: "2999-01-01" }),
    annotated("no-zone-is-utc", { "kubesweep.dev/expires": inHours(2).slice(0, 16) }),
  ];
  await namespace.createMany([...expired, ...bad, ...alive]);

  const args = ["expired", "--kinds", "cm", "-o", "json", "--yes"];
  const env = { TZ: "Pacific/Kiritimati" };
  const { code, stdout } = await kubesweep(args, { env });

  expect(code).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual(namesOf([...bad, ...alive]));
  const reported = JSON.parse(stdout).objects.filter(({ reason }) => reason === "bad-ttl");
  expect(reported.map(({ name }) => name).sort()).toEqual(namesOf(bad));
});

test("a default TTL needs a narrow scope, and yields to an object's own", async ({ namespace, kubesweep }) => {
  await namespace.createMany([configMap("plain"), withTtl("own", "1h"), annotated("never", { "janitor/ttl": "0" })]);
  const args = ["expired", "--yes", "--default-ttl"];

  expect((await kubesweep([...args, "0s"])).code).toBe(2);
  expect((await kubesweep([...args, "1h", "--kinds", "cm"])).code).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual(["never", "own", "plain"]);

  expect((await kubesweep([...args, "0s", "--kinds", "cm"])).code).toBe(0);
  expect(await namespace.names("ConfigMap")).toEqual(["never", "own"]);
});

test("warns once of what is about to go, and not in a dry run", async ({ namespace, kubesweep }) => {
  await namespace.createMany([withTtl("soon", "1h"), withTtl("later", "3h"), withTtl("marked", "1h", KEEP)]);
  const args = ["expired", "--kinds", "cm", "--warn-before", "2h"];

  await kubesweep([...args, "--dry-run"]);
  expect(await namespace.names("v1/Event")).toEqual([]);

  await kubesweep([...args, "--yes"]);
  await kubesweep([...args, "--yes"]);
  expect(await eventsAbout(namespace, "soon")).toMatchObject([{ type: "Warning", reason: "ExpiringSoon" }]);
  expect(await namespace.names("v1/Event")).toHaveLength(1);
  expect(await namespace.names("ConfigMap")).toEqual(["later", "marked", "soon"]);
});

test("an expired Namespace stays while it holds a marked claim", async ({ cluster, kubesweep }) => {
  const metadata = { annotations: { "kubesweep.dev/expires": "2020-01-01" } };
  const [holder, empty] = [await cluster.createNamespace(metadata), await cluster.createNamespace(metadata)];
  await holder.create(persistentVolumeClaim("data", KEEP));

  const { stdout } = await kubesweep([
    "expired",
    "--kinds",
    "ns",
    "-n",
    holder.name,
    "-n",
    empty.name,
    "--yes",
    "-o",
    "json",
  ]);

  const namespaces = JSON.parse(stdout).objects.filter(({ kind }) => kind === "Namespace");
  const outcomes = Object.fromEntries(namespaces.map((o) => [o.name, `${o.outcome} ${o.reason}`]));
  expect(outcomes).toEqual({ [holder.name]: "kept holds-kept", [empty.name]: "deleted expired" });
  expect((await cluster.get("Namespace", holder.name)).status.phase).toBe("Active");
});
