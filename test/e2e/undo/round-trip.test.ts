import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { installCrds } from "../../support/custom-resources.ts";
import * as make from "../../support/objects.ts";
import type { Json } from "../../testbed/api.ts";
import { uniqueName } from "../../testbed/identities.ts";
import { json, KEEP_UNTIL, OLD, outcomesOf, test } from "./fixtures.ts";

/** What a restore promises to bring back: all but the status, and what the server stamps on each new object. */
function content({ metadata, status: _, ...rest }: Json): Json {
  const { [KEEP_UNTIL]: _mark, "deployment.kubernetes.io/revision": _rev, ...annotations } = metadata.annotations ?? {};
  const kept = { ...rest, name: metadata.name, labels: metadata.labels, annotations };
  return JSON.parse(JSON.stringify(kept).replaceAll(metadata.uid, "its own uid"));
}

test("restores equal content, on which the next server-side apply has no conflict", async ({
  namespace,
  kubesweep,
  kubectl,
  sweep,
}) => {
  const declared = (version: string) => {
    const labels = { ...OLD, version };
    return [
      make.configMap("settings", labels, { data: { version }, binaryData: { blob: "AP8=" } }),
      make.secret("login", labels),
      make.deployment("web", labels, { spec: { replicas: Number(version) - 1 } }),
      make.job("migrate", labels, { spec: { suspend: true } }),
      make.service("plain", labels),
      make.service("headless", labels, { spec: { clusterIP: "None" } }),
      make.service("exposed", labels, { spec: { type: "NodePort" } }),
      make.pod("solo", labels),
      make.persistentVolumeClaim("data", labels),
    ];
  };
  const apply = (version: string) =>
    kubectl(["apply", "--server-side", "-f", "-"], {
      input: JSON.stringify({ apiVersion: "v1", kind: "List", items: declared(version) }),
    });
  const read = () => Promise.all(declared("1").map(({ kind, metadata }) => namespace.get(kind, metadata.name)));
  expect(await apply("1")).toMatchObject({ code: 0 });
  await expect.poll(() => namespace.names("ReplicaSet")).toHaveLength(1);
  const before = await read();

  const id = await sweep(["--kinds", "*,pvc"]);
  await expect.poll(async () => (await read()).filter(Boolean)).toEqual([]);
  const { counts, objects } = await json(kubesweep, ["restore", id, "--yes"]);

  expect(counts).toMatchObject({ restored: before.length + 1, failed: 0 });
  expect(objects.filter(({ kind }) => kind === "ReplicaSet")).toHaveLength(1);
  expect((await read()).map(content)).toEqual(before.map(content));
  expect(objects.find(({ kind }) => kind === "Job").message).toBe("it runs again");
  expect(await apply("2")).toMatchObject({ code: 0, stderr: "" });
  expect((await namespace.get("ConfigMap", "settings")).data.version).toBe("2");
});

test("leaves out what the server filled in and would refuse", async ({ cluster, namespace, kubesweep, sweep }) => {
  await namespace.create(make.pod("debugged", OLD));
  await cluster.api.call("PATCH", `${await namespace.path("Pod", "debugged")}/ephemeralcontainers`, {
    headers: { "content-type": "application/merge-patch+json" },
    body: { spec: { ephemeralContainers: [{ name: "shell", image: "busybox" }] } },
  });
  const bound = { "pv.kubernetes.io/bind-completed": "yes" };
  await namespace.create(
    make.persistentVolumeClaim("data", OLD, { metadata: { annotations: bound }, spec: { volumeName: "disk" } }),
  );
  await namespace.create(make.serviceAccount("robot", OLD));
  await namespace.create({
    ...make.secret("token", OLD, { metadata: { annotations: { "kubernetes.io/service-account.name": "robot" } } }),
    type: "kubernetes.io/service-account-token",
    stringData: undefined,
  });
  const token = async () => (await namespace.get("Secret", "token"))?.data?.token;
  await expect.poll(token).toBeDefined();
  const oldToken = await token();

  const id = await sweep(["--kinds", "pod,pvc,sa,secret"]);
  await expect.poll(() => namespace.names("PersistentVolumeClaim")).toEqual([]);
  expect((await json(kubesweep, ["restore", id, "--yes"])).counts.restored).toBe(4);

  expect((await namespace.get("Pod", "debugged")).spec.ephemeralContainers).toBeUndefined();
  const claim = await namespace.get("PersistentVolumeClaim", "data");
  expect([claim.spec.volumeName, Object.keys(claim.metadata.annotations)]).toEqual([undefined, [KEEP_UNTIL]]);
  await expect.poll(token).toBeDefined();
  expect(await token()).not.toBe(oldToken);
  const { annotations } = (await namespace.get("Secret", "token")).metadata;
  expect(annotations["kubernetes.io/service-account.uid"]).toBe(
    (await namespace.get("ServiceAccount", "robot")).metadata.uid,
  );
});

test("a Service gives up only the addresses that another has taken", async ({ namespace, kubesweep, sweep }) => {
  const exposed = async (name: string, spec: Json, labels = OLD) =>
    (await namespace.create(make.service(name, labels, { spec: { type: "NodePort", ...spec } }))).spec;
  // From the low ends of their ranges, where the server picks no new address, so that none lands on a saved one.
  const at = (n: number) => ({ clusterIP: `198.18.0.${n}`, ports: [{ port: 80, nodePort: 30_000 + n }] });
  const balanced = { ...at(12), type: "LoadBalancer", externalTrafficPolicy: "Local", healthCheckNodePort: 30_013 };
  const [ip, port, health] = [
    await exposed("ip", at(10)),
    await exposed("port", at(11)),
    await exposed("health", balanced),
  ];
  const id = await sweep(["--kinds", "svc"]);
  const ports = [
    { name: "a", port: 80, nodePort: port.ports[0].nodePort },
    { name: "b", port: 81, nodePort: health.healthCheckNodePort },
  ];
  await exposed("squatter", { clusterIP: ip.clusterIP, ports }, { app: "new" });

  const { objects } = await json(kubesweep, ["restore", id, "--yes"]);

  expect(objects.map(({ message }) => message)).toEqual(
    ["health check port", "cluster IP", "node port"].map((what) => `its ${what} was taken, so it has a new one`),
  );
  expect((await namespace.get("Service", "ip")).spec.ports).toEqual(ip.ports);
  expect((await namespace.get("Service", "port")).spec.clusterIP).toBe(port.clusterIP);
});

test("helm upgrades a release whose objects were restored", async ({ namespace, kubesweep, helm, home, sweep }) => {
  await mkdir(join(home, "chart/templates"), { recursive: true });
  await writeFile(join(home, "chart/Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");
  const objects = [
    make.configMap("settings", OLD, { data: { tag: "{{ .Values.tag }}" } }),
    make.service("web", OLD),
    make.deployment("web", OLD, {
      spec: { replicas: 0, template: { spec: { containers: [{ name: "main", image: "app:{{ .Values.tag }}" }] } } },
    }),
  ];
  for (const object of objects)
    await writeFile(join(home, `chart/templates/${object.kind}.yaml`), JSON.stringify(object));
  expect(await helm(["install", "shop", "./chart", "--set", "tag=a"])).toMatchObject({ code: 0 });

  await expect.poll(() => namespace.names("ReplicaSet")).toHaveLength(1);
  expect((await json(kubesweep, ["restore", await sweep(), "--yes"])).counts.restored).toBe(4);

  expect(await helm(["upgrade", "shop", "./chart", "--set", "tag=b"])).toMatchObject({ code: 0 });
  expect((await namespace.get("ConfigMap", "settings")).data).toMatchObject({ tag: "b" });
  expect((await namespace.get("Deployment", "web")).spec.template.spec.containers[0].image).toBe("app:b");
});

test("children point at their restored owner, keep a live one and lose a dead one", async ({
  namespace,
  kubesweep,
  sweep,
}) => {
  const ownedBy = (...owners: Json[]) => ({ metadata: { ownerReferences: owners.map((o) => make.ownerReference(o)) } });
  const parent = await namespace.create(make.service("parent", OLD));
  const [live, doomed] = [await namespace.create(make.secret("live")), await namespace.create(make.secret("doomed"))];
  const child = await namespace.create(make.configMap("child", OLD, ownedBy(parent)));
  await namespace.create(make.serviceAccount("grandchild", OLD, ownedBy(child)));
  await namespace.create(make.configMap("shared", OLD, ownedBy(live, doomed)));
  const id = await sweep();
  await namespace.recreate("Secret", "doomed");

  expect((await json(kubesweep, ["restore", id, "--yes"])).counts.restored).toBe(4);

  const metadata = async (kind: string, name: string) => (await namespace.get(kind, name)).metadata;
  const owners = async (kind: string, name: string) =>
    (await metadata(kind, name)).ownerReferences.map(({ uid }) => uid);
  expect(await owners("ConfigMap", "child")).toEqual([(await metadata("Service", "parent")).uid]);
  expect(await owners("ServiceAccount", "grandchild")).toEqual([(await metadata("ConfigMap", "child")).uid]);
  expect(await owners("ConfigMap", "shared")).toEqual([live.metadata.uid]);
});

test("a child gets its owner, which was still being deleted, from a second restore", async ({
  namespace,
  kubesweep,
  sweep,
}) => {
  const parent = await namespace.create(make.secret("parent", OLD, { metadata: { finalizers: ["example.com/slow"] } }));
  await namespace.create(
    make.configMap("child", OLD, { metadata: { ownerReferences: [make.ownerReference(parent)] } }),
  );
  const id = await sweep();

  const { objects } = await json(kubesweep, ["restore", id, "--yes"], { code: 1 });
  expect(objects.map(({ message }) => message)).toEqual([
    "its owner did not come back, so it has none until you restore it again",
    "still being deleted; restore it once it is gone",
  ]);
  await namespace.patch("Secret", "parent", { metadata: { finalizers: null } });
  await json(kubesweep, ["restore", id, "--yes"]);

  const { ownerReferences } = (await namespace.get("ConfigMap", "child")).metadata;
  expect(ownerReferences).toEqual([make.ownerReference(await namespace.get("Secret", "parent"))]);
});

test("restores a CRD before its objects, and a Namespace before its contents", async ({ cluster, kubesweep }) => {
  const name = uniqueName("undo");
  const labels = { batch: name };
  const crd = make.crd(`${name}.example.com`, "Widget", { labels });
  const widget = make.builder(`${name}.example.com/v1`, "Widget")("one", labels, { spec: { size: 3 } });
  await cluster.applyCrd(crd);
  const preview = await cluster.createNamespace({ name, labels });
  await preview.createMany([widget, make.configMap("settings", labels)]);
  const kinds = `ns,crd,cm,widgets.${name}.example.com`;
  const { id } = await json(kubesweep, ["select", "-A", "-l", `batch=${name}`, "--kinds", kinds, "--yes"]);
  await expect.poll(() => cluster.get("Namespace", name), { timeout: 60_000 }).toBeUndefined();
  await expect.poll(() => cluster.get("CustomResourceDefinition", crd.metadata.name)).toBeUndefined();

  const plannedFor = async (object: string) =>
    Object.keys(outcomesOf(await json(kubesweep, ["restore", id, object, "--dry-run"]))).sort();
  expect(await plannedFor("widgets/one")).toEqual([
    `CustomResourceDefinition/${crd.metadata.name}`,
    `Namespace/${name}`,
    "Widget/one",
  ]);
  expect((await json(kubesweep, ["restore", id, "--yes"])).counts.restored).toBe(4);

  expect((await preview.get(`${widget.apiVersion}/Widget`, "one")).spec).toEqual({ size: 3 });
  expect(await preview.names("ConfigMap", `batch=${name}`)).toEqual(["settings"]);
  await cluster.deleteCrd(crd.metadata.name);
});

test("the watching policy that took an object leaves it alone once restored", async ({
  cluster,
  namespace,
  startService,
}) => {
  await installCrds(cluster);
  const service = await startService(["serve"]);
  await namespace.create({
    apiVersion: "kubesweep.dev/v1alpha1",
    kind: "SweepPolicy",
    metadata: { name: "old" },
    spec: { rule: "select", kinds: ["cm"], selector: "app=old", watch: true, action: "delete" },
  });
  const names = () => namespace.names("ConfigMap", "app=old");
  await namespace.create(make.configMap("wanted", OLD));
  await expect.poll(names).toEqual([]);
  const ask = async () => (await service.api("GET", `/explain?kind=cm&name=wanted&namespace=${namespace.name}`)).body;
  await expect.poll(async () => (await ask()).deletion?.undo).toBeDefined();
  const { runId, undo } = (await ask()).deletion;
  await service.api("GET", `/runs/${runId}?wait=30s`);

  expect(await service.kubesweep([...undo.split(" ").slice(1), "--yes"])).toMatchObject({ code: 0 });

  // The run that takes this one has seen the other.
  await namespace.create(make.configMap("later", OLD));
  await expect.poll(names).toEqual(["wanted"]);
  const { claims, guard } = await ask();
  const claim = claims.find(({ by }) => by === `SweepPolicy/${namespace.name}/old`);
  expect((Date.parse(claim.at) - Date.now()) / 3_600_000).toBeCloseTo(24, 0);
  expect(guard.reason).toBe("keep-marker");
  await namespace.delete("SweepPolicy", "old");
});
